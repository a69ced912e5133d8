# No trip, one trip and many.

zero_trips:
  about: A loop that never runs is the identity, backward too.
  rules: [loop.zero-trips]
  origin: https://github.com/openvinotoolkit/openvino/pull/37247
  program: |
    x = data(float[3])
    n = data(i64)
    c, i = x, 0
    while i < n:
        c, i = 2 * c, i + 1
    y = c + x
    dx = grad(y, x)
  steps:
    - {feed: {x: [1, 2, 3], n: 0}, fetch: {y: [2, 4, 6], dx: 2}}
    - {feed: {n: 2}, fetch: {y: [5, 10, 15], dx: 5}}

zero_trips_of_scaling:
  about: A while that would triple its carry has gradient one when it makes no trip.
  rules: [loop.zero-trips]
  program: |
    x = data(float)
    v = x
    while v < 1:
        v = v * 3
    dx = grad(v, x)
  steps:
    - {feed: {x: 2}, fetch: {v: 2, dx: 1}}

for_with_literal_zero_count:
  about: A for with a count of 0 passes its carry's gradient, and gives what it captures zeros.
  rules: [loop.zero-trips]
  program: |
    x = data(float[2])
    w = data(float[2])
    h = x * x
    for i in range(0):
        h = h * w
    dx, dw = grad(h, [x, w])
  steps:
    - {feed: {x: [1, 3], w: [5, 7]}, fetch: {h: [1, 9], dx: [2, 6], dw: 0}}

capture_of_idle_while_gets_zeros:
  about: A captured value gets zeros from a while that makes no trip, even after a step with trips.
  rules: [loop.zero-trips, region.capture]
  program: |
    x = data(float)
    w = data(float)
    h = x
    while h < 10:
        h = h * w
    dx, dw = grad(h, [x, w])
  steps:
    - {feed: {x: 3, w: 2}, fetch: {dx: 4, dw: 12}}
    - {feed: {x: 11}, fetch: {dx: 1, dw: 0}}

negative_count_has_identity_gradient:
  about: The backward of a for with a negative count makes no trip either.
  rules: [loop.count, loop.zero-trips]
  program: |
    x = data(float)
    n = data(i64)
    h = x
    for i in range(n):
        h = h * h
    dx = grad(h * 5, x)
  steps:
    - {feed: {x: 3, n: -2}, fetch: {h: 3, dx: 5}}

one_trip_of_for:
  about: A single trip is differentiated once, for both its carry and its capture.
  rules: [loop.gradient]
  program: |
    x = data(float)
    w = data(float)
    h = x
    for i in range(1):
        h = h * h * w
    dx, dw = grad(h, [x, w])
  steps:
    - {feed: {x: 3, w: 5}, fetch: {h: 45, dx: 30, dw: 9}}

trip_count_falls_and_rises:
  about: A while's backward makes the trips of this step, after steps with more and with fewer.
  rules: [loop.gradient, grad.saved-values]
  program: |
    x = data(float)
    h = x
    while h < 100:
        h = h * h
    dx = grad(h, x)
  steps:
    - {feed: {x: 2}, fetch: {h: 256, dx: 1024}}
    - {feed: {x: 11}, fetch: {h: 121, dx: 22}}
    - {feed: {x: 4}, fetch: {h: 256, dx: 256}}

count_comes_from_differentiated_input:
  about: A count that is computed from the requested input passes it no gradient.
  rules: [loop.count, prune.propagation]
  program: |
    x = data(float)
    h = x
    for i in range(astype(x, i64)):
        h = h * x
    dx = grad(h, x)
  steps:
    - {feed: {x: 2.5}, fetch: {h: 15.625, dx: 18.75}}
    - {feed: {x: 1.5}, fetch: {h: 2.25, dx: 3}}

count_is_a_dynamic_dimension:
  about: A loop over the rows of an input differentiates as many as were fed.
  rules: [loop.count, op.dynamic-shape, loop.zero-trips]
  program: |
    x = data(float[None])
    y = 1.0
    for i in range(dim(x, 0)):
        y = y * x[i]
    dx = grad(y, x)
  steps:
    - {feed: {x: [2, 3, 5]}, fetch: {y: 30, dx: [15, 10, 6]}}
    - {feed: {x: [7]}, fetch: {y: 7, dx: [1]}}

three_hundred_trips_of_for:
  about: Every one of 300 trips adds to the gradient.
  rules: [loop.gradient, grad.saved-values]
  program: |
    x = data(float)
    w = data(float)
    h = x
    for i in range(300):
        h = h + w * sin(h)
    dx, dw = grad(h, [x, w])
  steps:
    - feed: {x: 0.5, w: 0.0078125}
      fetch: {h: 2.421760141, dx: 1.383877186, dw: 198.2542785}

while_runs_to_convergence:
  about: A fixed-point iteration is differentiated through the trips that it made.
  rules: [loop.gradient, loop.condition]
  program: |
    a = data(float)
    h, change = a, 1.0
    while change > 0.01:
        new = cos(h) * a
        h, change = new, abs(new - h)
    da = grad(h, a)
  steps:
    - {feed: {a: 0.9}, fetch: {h: 0.6952040401, da: 0.529905175}}

while_counts_down:
  about: A backward does not rely on a counter that starts at 0 and rises by 1.
  rules: [loop.gradient, loop.carries]
  program: |
    x = data(float[5])
    y, i = 1.0, 4
    while i >= 0:
        y, i = y * x[i] + 1, i - 2
    dx = grad(y, x)
  steps:
    - {feed: {x: [2, 7, 3, 11, 5]}, fetch: {y: 39, dx: [19, 0, 12, 0, 6]}}

overwritten_carry_without_trips:
  about: The start of a carry that the body overwrites matters only when there is no trip.
  rules: [loop.zero-trips, loop.carries]
  program: |
    x = data(float)
    w = data(float)
    n = data(i64)
    h = x
    for i in range(n):
        h = w * w
    dx, dw = grad(h, [x, w])
  steps:
    - {feed: {x: 2, w: 3, n: 2}, fetch: {dx: 0, dw: 6}}
    - {feed: {n: 0}, fetch: {dx: 1, dw: 0}}

trip_after_the_last_is_not_made:
  about: A body that would be NaN on one more trip gives a finite gradient.
  rules: [loop.gradient, loop.condition]
  program: |
    x = data(float)
    h = x
    while h > 0:
        h = log(h)
    dx = grad(h, x)
  steps:
    - {feed: {x: 2}, fetch: {h: -0.3665129206, dx: 0.7213475204}}

idle_for_would_overflow:
  about: An overflow in the body of a for that makes no trip reaches no gradient.
  rules: [loop.zero-trips]
  program: |
    x = data(float)
    w = data(float)
    n = data(i64)
    h = x
    for i in range(n):
        h = h * exp(w)
    dx, dw = grad(h, [x, w])
  steps:
    - {feed: {x: 3, w: 800, n: 0}, fetch: {h: 3, dx: 1, dw: 0}}
