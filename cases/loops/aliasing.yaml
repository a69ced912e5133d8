# Carries that are outer values, or each other.

untouched_carry:
  about: A carry that the body hands back unchanged keeps its gradient.
  rules: [region.fresh-result, loop.gradient]
  origin: https://github.com/tensorflow/tensorflow/issues/1093
  program: |
    w = data(float)
    c = w
    for i in range(2):
        c = c
    dw = grad(c * c, w)
  steps:
    - {feed: {w: 3}, fetch: {dw: 6}}

swapped_carries:
  about: Carries are replaced all at once.
  rules: [loop.carries, region.fresh-result]
  program: |
    x = data(float)
    y = data(float)
    a, b = x, y
    for i in range(3):
        a, b = b, a
    dx, dy = grad(a + 10 * b, [x, y])
  steps:
    - {feed: {x: 1, y: 2}, fetch: {a: 2, b: 1, dx: 10, dy: 1}}

carries_swapped_by_while:
  about: A while that only swaps its carries swaps their gradients on odd trip counts.
  rules: [loop.carries, region.fresh-result]
  program: |
    x = data(float)
    y = data(float)
    n = data(i64)
    a, b, i = x, y, 0
    while i < n:
        a, b, i = b, a, i + 1
    dx, dy = grad(a * a + 10 * b, [x, y])
  steps:
    - {feed: {x: 2, y: 3, n: 1}, fetch: {dx: 10, dy: 6}}
    - {feed: {n: 2}, fetch: {dx: 4, dy: 10}}

carries_rotate:
  about: The backward of a rotation of three carries rotates the other way.
  rules: [loop.carries, region.fresh-result]
  program: |
    x = data(float[3])
    a, b, c = x[0], x[1], x[2]
    for i in range(2):
        a, b, c = b, c, a
    dx = grad(a + 10 * b + 100 * c, x)
  steps:
    - {feed: {x: [1, 2, 3]}, fetch: {a: 3, b: 1, c: 2, dx: [10, 100, 1]}}

carries_start_as_one_value:
  about: Two carries that start as one value part ways, and both pass it a gradient.
  rules: [region.fresh-result, loop.gradient]
  program: |
    x = data(float)
    a, b, i = x, x, 0
    while i < 2:
        a, b, i = a * 2, b * b, i + 1
    dx = grad(a + b, x)
  steps:
    - {feed: {x: 3}, fetch: {a: 12, b: 81, dx: 112}}

body_yields_one_value_twice:
  about: A value that a trip yields as two carries gets the gradients of both.
  rules: [region.fresh-result, loop.gradient]
  program: |
    x = data(float)
    y = data(float)
    a, b = x, y
    for i in range(2):
        a = a * b
        b = a
    dx, dy = grad(a + 10 * b, [x, y])
  steps:
    - {feed: {x: 2, y: 3}, fetch: {a: 36, dx: 396, dy: 264}}

while_yields_one_value_twice:
  about: Two results of a while that are one value inside can be scaled apart afterwards.
  rules: [region.fresh-result, loop.carries]
  program: |
    x = data(float[2])
    a, b, i = x, x * 2, 0
    while i < 2:
        a = a + b
        b, i = a, i + 1
    y = a * 2 + b * 3
    dx = grad(y, x)
  steps:
    - {feed: {x: [1, 2]}, fetch: {y: [30, 60], dx: 30}}

body_yields_outer_value:
  about: An outer value that the body yields as a carry gets that carry's gradient on every trip.
  rules: [region.fresh-result, region.capture]
  program: |
    x = data(float)
    w = data(float)
    factor, h = x, 1.0
    for i in range(3):
        h = h * factor
        factor = w
    dx, dw = grad(h + 100 * factor, [x, w])
  steps:
    - {feed: {x: 2, w: 3}, fetch: {h: 18, dx: 9, dw: 112}}

initial_value_is_also_captured:
  about: A value that both starts a carry and is captured stays the same on every trip.
  rules: [region.fresh-result, region.capture]
  program: |
    x = data(float)
    start = x + 1
    h, i = start, 0
    while i < 3:
        h, i = h * start, i + 1
    dx = grad(h + start, x)
  steps:
    - {feed: {x: 1}, fetch: {h: 16, dx: 33}}

carry_passes_through_while:
  about: A carry that a while reads and hands back unchanged gets the gradients of its reads and of its result.
  rules: [region.fresh-result, loop.gradient]
  program: |
    x = data(float)
    w = data(float)
    h, c, i = x, w, 0
    while i < 2:
        h, c, i = h * c, c, i + 1
    dw = grad(h + 100 * c, w)
  steps:
    - {feed: {x: 5, w: 3}, fetch: {dw: 130}}

previous_carry_is_kept:
  about: A carry that remembers another's previous value is one trip behind, backward too.
  rules: [loop.carries, region.fresh-result]
  program: |
    x = data(float)
    previous, h = x, x
    for i in range(3):
        previous = h
        h = h * x
    dx = grad(previous, x)
  steps:
    - {feed: {x: 2}, fetch: {previous: 8, h: 16, dx: 12}}

index_becomes_a_carry:
  about: The index that a trip yields as a carry is not advanced with the loop.
  rules: [loop.count, region.fresh-result]
  program: |
    x = data(float[3])
    last, y = 2, 0.0
    for i in range(3):
        y = y * 10 + x[last]
        last = i
    dx = grad(y, x)
  steps:
    - {feed: {x: [1, 2, 3]}, fetch: {y: 312, last: 2, dx: [10, 1, 100]}}

result_of_idle_loop_is_new:
  about: The result of a loop with no trips has a gradient apart from its initial value's.
  rules: [region.fresh-result, loop.zero-trips, grad.intermediate]
  program: |
    x = data(float)
    h = x
    while h < 0:
        h = h + 1
    dh, dx = grad(h * 3 + x * 10, [h, x])
  steps:
    - {feed: {x: 2}, fetch: {dh: 3, dx: 13}}

body_yields_view_of_carry:
  about: A carry that is only a transpose of another keeps its values when that one changes.
  rules: [region.fresh-result, loop.gradient]
  program: |
    x = data(float[2, 2])
    a, b = x, x * 2
    for i in range(2):
        a, b = a + b, permute_dims(a, [1, 0])
    dx = grad(b, x, seeds=[[1, 10], [100, 1000]])
  steps:
    - {feed: {x: [[1, 2], [3, 4]]}, fetch: {b: [[3, 9], [6, 12]], dx: [[3, 300], [30, 3000]]}}
