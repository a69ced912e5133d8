# Patterns that graph optimisers rewrite, in loops, where the usual rewrite is wrong.

carry_reshaped_to_its_own_shape:
  about: A carry that is reshaped with -1 on every trip keeps its elements.
  rules: [loop.carries, op.value]
  origin: https://github.com/tensorflow/tensorflow/issues/125686
  since: 2
  program: |
    x = data(float[4])
    a = reshape(x, (-1, 1))
    for i in range(5):
        a = reshape(a, (-1, 1)) + a
  steps:
    - feed: {x: [1, 2, 3, 5]}
      fetch: {a: [[32], [64], [96], [160]]}

moves_that_keep_the_shape_are_no_identity:
  about: Two transposes of a cube, and slices that are joined in another order, move a carry's elements.
  rules: [loop.carries, op.value]
  since: 2
  program: |
    x = data(float[2, 2, 2])
    a = x
    for i in range(2):
        a = permute_dims(permute_dims(a, [1, 0, 2]), [0, 2, 1])
        a = concat([a[1:], a[:1]])
  steps:
    - feed: {x: [[[1, 2], [3, 4]], [[5, 6], [7, 8]]]}
      fetch: {a: [[[4, 2], [8, 6]], [[3, 1], [7, 5]]]}

neutral_operands_still_broadcast:
  about: Adding zeros or multiplying by ones in a loop still widens the other operand.
  rules: [loop.gradient, op.broadcast]
  since: 2
  program: |
    x = data(float)
    h = x
    for i in range(2):
        h = sum(h + full([3], 0.0)) + sum(h * full([2], 1.0))
    dx = grad(h, x)
  steps:
    - {feed: {x: 2}, fetch: {h: 50, dx: 25}}

inverse_pairs_do_not_cancel:
  about: A cast to an integer and back, and the root of a square, change a carry.
  rules: [loop.carries, op.value]
  since: 2
  program: |
    x = data(float[2])
    a, b = x, x
    for i in range(2):
        a = astype(astype(a * 1.5, i32), float)
        b = sqrt(square(b)) - 4
  steps:
    - {feed: {x: [3.25, -5]}, fetch: {a: [6, -10], b: [-3.25, -3]}}

first_trip_is_not_folded_into_all:
  about: Carries that start as the constants 0 and 1 are neutral on the first trip alone.
  rules: [loop.carries]
  since: 2
  program: |
    x = data(float)
    offset, factor, y = 0.0, 1.0, x
    for i in range(3):
        y = y * factor + offset
        offset, factor = offset + 1, factor * 2
  steps:
    - {feed: {x: 3}, fetch: {y: 30}}

counter_with_stride_and_inclusive_bound:
  about: A while that counts by 3 up to a constant, inclusively, makes the last trip too.
  rules: [loop.condition, loop.carries]
  since: 2
  program: |
    x = data(float)
    k, y = 1, x
    while k <= 10:
        k = k + 3
        y = y * 2 + astype(k, float)
  steps:
    - {feed: {x: 1}, fetch: {k: 13, y: 109}}

scaled_and_transposed_matmul_in_loop:
  about: A scale, a transpose and a bias that fuse into matmul act on a carry that stands on both sides.
  rules: [loop.carries, op.value]
  since: 2
  program: |
    x = data(float[2, 2])
    h = x
    for i in range(2):
        h = (permute_dims(h, [1, 0]) * 0.5) @ x - h
  steps:
    - feed: {x: [[1, 2], [3, 5]]}
      fetch: {h: [[6.25, 11.25], [12, 20.75]]}
