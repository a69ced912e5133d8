# How gradients travel through carries and captured values.

overwritten_carry:
  about: A carry that each trip overwrites takes its gradient from the last trip alone.
  rules: [loop.gradient, loop.carries]
  origin: https://github.com/PaddlePaddle/Paddle/pull/60328
  program: |
    a0 = data(float)
    x0 = data(float)
    a, x = a0, x0
    while a < 3.5:
        x = a * a
        a = a + 1
    da, dx = grad(x, [a0, x0])
  steps:
    - {feed: {a0: 1, x0: 5}, fetch: {x: 9, da: 6, dx: 0}}

carry_starts_as_constant:
  about: A carry that starts as a constant carries gradients from the second trip on.
  rules: [prune.per-result, loop.gradient]
  origin: https://github.com/pytorch/pytorch/pull/184529
  program: |
    w = data(float)
    h, i = 1.0, 0
    while i < 3:
        i = i + 1
        h = w * h + astype(i, float)
    dw = grad(h, w)
  steps:
    - {feed: {w: 2}, fetch: {h: 19, dw: 18}}

accumulator_starts_at_zero:
  about: A while that adds an input to a constant three times has gradient three.
  rules: [prune.per-result, region.capture]
  program: |
    x = data(float)
    a, i = 0.0, 0
    while i < 3:
        a += x
        i += 1
    dx = grad(a, x)
  steps:
    - {feed: {x: 2}, fetch: {a: 6, dx: 3}}

horner_starts_from_constant:
  about: A for whose carry starts as a constant differentiates a polynomial and its coefficients.
  rules: [prune.per-result, loop.gradient]
  program: |
    x = data(float)
    c = data(float[3])
    y = 0.0
    for i in range(3):
        y = y * x + c[i]
    dx, dc = grad(y, [x, c])
  steps:
    - {feed: {x: 2, c: [3, -1, 5]}, fetch: {y: 15, dx: 11, dc: [4, 2, 1]}}

carry_overwritten_by_for:
  about: A carry that the body never reads passes no gradient to earlier trips.
  rules: [loop.carries, loop.gradient]
  program: |
    x = data(float[3])
    start = data(float)
    last = start
    for i in range(3):
        last = square(x[i])
    dx, dstart = grad(last, [x, start])
  steps:
    - {feed: {x: [2, 3, 5], start: 7}, fetch: {last: 25, dx: [0, 0, 10], dstart: 0}}

unused_result_feeds_used_one:
  about: A carry whose final value is unused still carries gradient between trips.
  rules: [prune.per-result, loop.gradient]
  program: |
    x = data(float)
    term, total, i = x, 0.0, 0
    while i < 3:
        total = total + term
        term = term * x
        i += 1
    dx = grad(total, x)
  steps:
    - {feed: {x: 2}, fetch: {total: 14, dx: 17}}

delay_line:
  about: A gradient reaches the trip whose value has just arrived at the end of a line of carries.
  rules: [prune.per-result, loop.carries]
  program: |
    x = data(float[4])
    a, b, c = 0.0, 0.0, 0.0
    for i in range(4):
        a, b, c = square(x[i]), a * 2, b * 3
    dx = grad(c, x)
  steps:
    - {feed: {x: [1, 5, 7, 9]}, fetch: {c: 150, dx: [0, 60, 0, 0]}}

carry_becomes_constant:
  about: A carry that the body resets to a constant passes a gradient on the first trip alone.
  rules: [prune.per-result, loop.gradient]
  program: |
    x = data(float)
    boost, y = x * x, x
    for i in range(3):
        y = y * boost
        boost = 2.0
    dx = grad(y, x)
  steps:
    - {feed: {x: 3}, fetch: {y: 108, dx: 108}}

carries_of_different_shapes:
  about: A vector, a counter and a scalar that feed one another keep their gradients apart.
  rules: [loop.carries, loop.gradient]
  program: |
    x = data(float[2])
    v, i, s = x, 0, 1.0
    while i < 2:
        v, i, s = v * s, i + 1, s + sum(v)
    dx = grad(sum(v * [1, 10]) + s, x)
  steps:
    - {feed: {x: [1, 2]}, fetch: {v: [4, 8], s: 7, dx: [27, 63]}}

capture_used_before_inside_and_after_for:
  about: A value's uses before a for, in its body and after it each count once.
  rules: [region.capture, loop.gradient]
  program: |
    w = data(float)
    h = w * w
    for i in range(2):
        h = h + 10 * w
    dw = grad(h + 1000 * w, w)
  steps:
    - {feed: {w: 3}, fetch: {dw: 1026}}

capture_used_by_condition_and_body:
  about: A value that both the condition and the body use gets the body's gradient, and that of a later use.
  rules: [region.capture, loop.condition]
  program: |
    x = data(float)
    step = x * x
    h = x
    while h < step * 3:
        h = h + step
    dx = grad(h + 100 * step, x)
  steps:
    - {feed: {x: 2}, fetch: {h: 14, dx: 413}}

input_used_only_by_condition:
  about: An input that only bounds a loop gets a zero gradient.
  rules: [loop.condition, grad.unreachable]
  program: |
    x = data(float)
    limit = data(float)
    h = x
    while h < limit:
        h = h * 2
    dx, dlimit = grad(h, [x, limit])
  steps:
    - {feed: {x: 3, limit: 20}, fetch: {dx: 8, dlimit: 0}}

broadcast_capture_in_loop:
  about: A captured bias is summed over both the rows and the trips.
  rules: [region.capture, op.broadcast]
  program: |
    x = data(float[3, 2])
    bias = data(float[2])
    h = x
    for i in range(2):
        h = h * x + bias
    dbias = grad(h, bias)
  steps:
    - {feed: {x: [[1, 2], [3, 4], [5, 6]], bias: [7, 8]}, fetch: {dbias: [12, 15]}}

matrix_recurrence_keeps_order:
  about: The backward visits the trips in reverse, which matters for matrices that do not commute.
  rules: [loop.gradient, grad.saved-values]
  program: |
    v = data(float[1, 2])
    m = data(float[2, 2, 2])
    h = v
    for i in range(2):
        h = h @ m[i]
    dv, dm = grad(h, [v, m], seeds=[[1, 10]])
  steps:
    - feed: {v: [[1, 2]], m: [[[1, 2], [0, 1]], [[0, 1], [3, 1]]]}
      fetch: {h: [[12, 5]], dv: [[36, 13]], dm: [[[10, 13], [20, 26]], [[1, 10], [4, 40]]]}

loop_invariant_op_in_body:
  about: An op in the body that no carry feeds still adds its gradient on each trip.
  rules: [loop.gradient, region.capture]
  program: |
    w = data(float)
    h, i = 1.0, 0
    while i < 3:
        h, i = h * 2 + w * w, i + 1
    dw = grad(h, w)
  steps:
    - {feed: {w: 3}, fetch: {h: 71, dw: 42}}

two_loops_share_a_capture:
  about: Two loops with different trip counts each keep their own values and add to one gradient.
  rules: [region.capture, loop.gradient]
  program: |
    x = data(float)
    a = x
    for i in range(2):
        a = a * x
    b, j = x, 0
    while j < 3:
        b, j = b * b, j + 1
    dx = grad(a + b, x)
  steps:
    - {feed: {x: 2}, fetch: {a: 8, b: 256, dx: 1036}}

carry_changes_dtype_within_trip:
  about: A carry that is converted and converted back on each trip gets a gradient of its own dtype.
  rules: [loop.gradient, grad.saved-values]
  program: |
    x = data(f32)
    w = data(f64)
    h = x
    for i in range(2):
        h = astype(astype(h, f64) * w, f32)
    dx, dw = grad(h, [x, w])
  dtypes: [f64]
  steps:
    - {feed: {x: 1.5, w: 4}, fetch: {h: 24, dx: 16, dw: 12}}

capture_used_only_by_argmax:
  about: A captured value that only an integer op uses adds no gradient from any trip.
  rules: [prune.propagation, region.capture]
  program: |
    scores = data(float[2, 2])
    w = data(float[2])
    shifted = scores + w
    y = 1.0
    for i in range(2):
        y = y * w[argmax(shifted[i])]
    dscores, dw = grad(y, [scores, w])
  steps:
    - {feed: {scores: [[9, 1], [2, 4]], w: [3, 5]}, fetch: {y: 15, dscores: 0, dw: [5, 3]}}

carry_used_only_by_comparison:
  about: A float carry that only ends the while passes no gradient to the input that it starts from.
  rules: [prune.per-result, loop.condition]
  program: |
    x = data(float)
    fuel, h = x * x, x
    while fuel > 0:
        fuel, h = fuel - x, h * x
    dx = grad(h, x)
  steps:
    - {feed: {x: 1.5}, fetch: {h: 3.375, dx: 6.75}}

results_are_seeded_and_feed_each_other:
  about: Each result's seed enters once, at the last trip, though the carries feed each other on every trip.
  rules: [grad.seeds, loop.gradient]
  program: |
    x = data(float)
    u, v = x, x * 5
    for i in range(2):
        u = u * x
        v = v + 3 * u
    dx = grad([u, v], x, seeds=[1, 10])
  steps:
    - {feed: {x: 2}, fetch: {dx: 542}}

low_precision_through_loop:
  about: A loop's carries, saved values and gradients keep a 16-bit dtype.
  rules: [op.low-precision, loop.gradient]
  program: |
    x = data(float[2])
    w = data(float)
    h = x
    for i in range(2):
        h = h * w + x
    dx, dw = grad(h, [x, w])
  dtypes: [f16, bf16]
  steps:
    - {feed: {x: [1, 0.5], w: 1.5}, fetch: {h: [4.75, 2.375], dx: 4.75, dw: 6}}
