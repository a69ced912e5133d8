# Carries and body values whose sizes change.

growing_carry:
  about: A carry may change its shape from trip to trip.
  rules: [loop.shape]
  origin: https://github.com/tensorflow/tensorflow/issues/3359
  program: |
    x = data(float[2])
    v = x
    for i in range(2):
        v = concat([v, 2 * v])
    dx = grad(sum(v * v), x)
  steps:
    - {feed: {x: [1, 2]}, fetch: {v: [1, 2, 2, 4, 2, 4, 4, 8], dx: [50, 100]}}

shrinking_carry:
  about: A while that halves its carry gives each trip's gradient that trip's size.
  rules: [loop.shape, loop.condition]
  program: |
    x = data(float[4])
    v = x
    while dim(v, 0) > 1:
        v = v[::2] * v[1::2]
    dx = grad(v, x)
  steps:
    - {feed: {x: [2, 3, 5, 7]}, fetch: {v: [210], dx: [105, 70, 42, 30]}}

carry_grows_from_empty:
  about: A carry may start with no elements and gain one on each trip.
  rules: [loop.shape, op.zero-size]
  program: |
    x = data(float[1])
    v, term = x[:0], x
    for i in range(3):
        v = concat([v, term])
        term = term * x
    dx = grad(sum(v * v), x)
  steps:
    - {feed: {x: [2]}, fetch: {v: [2, 4, 8], dx: [228]}}

carry_shrinks_to_empty:
  about: A carry that ends with no elements has passed on the gradient of each one that it lost.
  rules: [loop.shape, op.zero-size]
  program: |
    x = data(float[3])
    v, y = x, 0.0
    for i in range(3):
        y = y + sum(v * v)
        v = v[1:]
    dx = grad(y, x)
  steps:
    - {feed: {x: [1, 2, 3]}, fetch: {v: {shape: [0]}, dx: [2, 8, 18]}}

carry_widens_by_broadcast:
  about: A carry that the first trip broadcasts has its gradient summed on that trip alone.
  rules: [loop.shape, op.broadcast]
  program: |
    x = data(float[1])
    w = data(float[3])
    h = x
    for i in range(2):
        h = h * w
    dx, dw = grad(h, [x, w])
  steps:
    - {feed: {x: [2], w: [1, 3, 5]}, fetch: {h: [2, 18, 50], dx: [35], dw: [4, 12, 20]}}

carry_is_transposed:
  about: A carry whose axes swap on each trip keeps its size but not its shape.
  rules: [loop.shape, grad.saved-values]
  program: |
    x = data(float[1, 2])
    h = x
    for i in range(3):
        h = permute_dims(h * sum(h[0]), [1, 0])
    dx = grad(sum(h * h), x)
  steps:
    - feed: {x: [[0.5, 1.25]]}
      fetch: {h: [[2.051635742], [5.129089355]], dx: [[435.3524963, 216.473617]]}

body_value_grows_with_index:
  about: A value inside the body may change its size although no carry does.
  rules: [loop.gradient, grad.saved-values, op.dynamic-shape]
  program: |
    x = data(float[3])
    y = 0.0
    for i in range(3):
        prefix = take(x, arange(i + 1))
        y = y + sum(prefix * prefix)
    dx = grad(y, x)
  steps:
    - {feed: {x: [1, 2, 5]}, fetch: {y: 36, dx: [6, 8, 10]}}

batch_size_changes_between_steps:
  about: One executable differentiates a loop at two batch sizes.
  rules: [op.dynamic-shape, loop.gradient]
  program: |
    x = data(float[None, 2])
    w = data(float[2])
    h, i = x, 0
    while i < 2:
        h, i = h * w, i + 1
    dx, dw = grad(h, [x, w])
  steps:
    - {feed: {x: [[1, 2], [3, 4]], w: [2, 3]}, fetch: {dx: [[4, 9], [4, 9]], dw: [16, 36]}}
    - {feed: {x: [[5, -1]]}, fetch: {dx: [[4, 9]], dw: [20, -6]}}
