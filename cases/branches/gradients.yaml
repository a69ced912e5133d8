# Gradients through an if, from outside it.

input_used_only_by_argmax:
  about: A branch input that only an integer op uses adds no gradient.
  rules: [prune.propagation, prune.per-result, branch.gradient]
  origin: https://github.com/PaddlePaddle/Paddle/pull/43034
  program: |
    w = data(float[2])
    b = data(float[2])
    p = data(bool)
    h = reshape(2 * w, [2, 1])
    if p:
        k, y = argmax(h), b * w
    else:
        k, y = 0, b
    dw, db = grad(y, [w, b])
  steps:
    - {feed: {w: [1, 2], b: [3, 4], p: true}, fetch: {k: 1, dw: [3, 4], db: [1, 2]}}

one_branch_stops_gradient:
  about: Branches may disagree on whether their result stops gradients.
  rules: [prune.per-result, prune.cutting-ops, branch.gradient]
  origin: https://github.com/PaddlePaddle/Paddle/pull/49013
  program: |
    x = data(float)
    p = data(bool)
    if p:
        y = stop_gradient(x * x)
    else:
        y = x * x
    dx = grad(y * x, x)
  steps:
    - {feed: {x: 3, p: true}, fetch: {dx: 9}}
    - {feed: {p: false}, fetch: {dx: 27}}

used_inside_and_after_branch:
  about: A use after the branch is counted once.
  rules: [region.capture, branch.gradient]
  origin: https://github.com/PaddlePaddle/Paddle/pull/61661
  program: |
    x = data(float)
    p = data(bool)
    if p:
        y = x * x
    else:
        y = 2 * x
    dx = grad(y + 5 * x, x)
  steps:
    - {feed: {x: 3, p: true}, fetch: {dx: 11}}
    - {feed: {p: false}, fetch: {dx: 7}}

gradient_follows_taken_branch:
  about: An input that only the untaken branch uses gets zeros, and no stale gradient from the step before.
  rules: [branch.gradient]
  program: |
    a = data(float[2])
    b = data(float[3])
    p = data(bool)
    if p:
        y = sum(a * a)
    else:
        y = sum(b * b * b)
    da, db = grad(y, [a, b])
  steps:
    - {feed: {a: [1, 2], b: [3, 4, -5], p: true}, fetch: {da: [2, 4], db: 0}}
    - {feed: {p: false}, fetch: {da: 0, db: [27, 48, 75]}}

constant_branch_has_zero_gradient:
  about: A branch that yields a constant gives zeros, while its sibling passes a gradient.
  rules: [branch.gradient, prune.per-result]
  program: |
    x = data(float[2])
    if sum(x) > 0:
        y = [5.0, 7.0]
    else:
        y = x * x
    dx = grad(y, x)
  steps:
    - {feed: {x: [1, 2]}, fetch: {y: [5, 7], dx: 0}}
    - {feed: {x: [1, -2]}, fetch: {dx: [2, -4]}}

gradient_through_elif:
  about: Each arm of an elif chain has its own gradient.
  rules: [branch.gradient, region.nesting]
  program: |
    x = data(float)
    if x > 2:
        y = x * 5
    elif x > 0:
        y = x * x * x
    else:
        y = x * x
    dx = grad(y, x)
  steps:
    - {feed: {x: 3}, fetch: {dx: 5}}
    - {feed: {x: 1.5}, fetch: {dx: 6.75}}
    - {feed: {x: -4}, fetch: {dx: -8}}

branch_results_depend_on_each_other:
  about: A result that another result was computed from collects both gradients.
  rules: [branch.gradient, grad.total]
  program: |
    x = data(float)
    if x > 0:
        a = x * x
        b = a * x
    else:
        b = x * 5
        a = b * x
    dx = grad(a + 10 * b, x)
  steps:
    - {feed: {x: 2}, fetch: {dx: 124}}
    - {feed: {x: -2}, fetch: {dx: 30}}

captured_by_two_ifs:
  about: A value that two ifs capture gets the sum of what each passes back.
  rules: [region.capture, branch.gradient]
  program: |
    x = data(float)
    p = data(bool)
    q = data(bool)
    h = x * x
    if p:
        a = h * 2
    else:
        a = x * 3
    if q:
        b = h * 10
    else:
        b = x * 100
    dx = grad(a + b, x)
  steps:
    - {feed: {x: 3, p: true, q: true}, fetch: {dx: 72}}
    - {feed: {q: false}, fetch: {dx: 112}}
    - {feed: {p: false, q: true}, fetch: {dx: 63}}

branch_captures_value_and_its_source:
  about: A branch that uses both a value and one derived from it counts the derived path once.
  rules: [region.capture, grad.total]
  program: |
    x = data(float)
    h = x * x
    if x > 0:
        y = h * x + h
    else:
        y = h - x
    dx = grad(y, x)
  steps:
    - {feed: {x: 2}, fetch: {dx: 16}}
    - {feed: {x: -2}, fetch: {dx: -5}}

branches_broadcast_differently:
  about: Each branch sums a captured value's gradient over the axes that it broadcast.
  rules: [branch.gradient, op.broadcast]
  program: |
    m = data(float[2, 2])
    v = data(float[2])
    p = data(bool)
    if p:
        y = m * v
    else:
        y = m * expand_dims(v, axis=1)
    dv = grad(y, v)
  steps:
    - {feed: {m: [[1, 2], [30, 40]], v: [5, 6], p: true}, fetch: {dv: [31, 42]}}
    - {feed: {p: false}, fetch: {dv: [3, 70]}}

integer_result_indexes_float_result:
  about: An integer result between two float ones does not shift their gradients.
  rules: [branch.gradient, prune.per-result]
  program: |
    x = data(float[3])
    p = data(bool)
    if p:
        a, k, b = x * x, argmax(x), sum(x)
    else:
        a, k, b = x * 2, argmin(x), x[0]
    dx = grad(a[k] + 100 * b, x)
  steps:
    - {feed: {x: [2, 5, 1], p: true}, fetch: {dx: [100, 110, 100]}}
    - {feed: {p: false}, fetch: {dx: [100, 0, 2]}}

gradient_of_branches_of_different_sizes:
  about: The seed of a result takes the size of the branch that ran.
  rules: [branch.shape, branch.gradient]
  program: |
    x = data(float[3])
    p = data(bool)
    if p:
        y = concat([x, x * x])
    else:
        y = x[:1] * 7
    dx = grad(y, x)
  steps:
    - {feed: {x: [1, 2, 3], p: true}, fetch: {dx: [3, 5, 7]}}
    - {feed: {p: false}, fetch: {dx: [7, 0, 0]}}

untaken_input_has_dynamic_shape:
  about: The zeros for an input of the untaken branch have the size that was fed in this step.
  rules: [branch.gradient, op.dynamic-shape]
  program: |
    a = data(float[None])
    b = data(float[None])
    p = data(bool)
    if p:
        y = sum(a * a)
    else:
        y = sum(b)
    da, db = grad(y, [a, b])
  steps:
    - {feed: {a: [1, 2], b: [3, 4, 5], p: true}, fetch: {da: [2, 4], db: [0, 0, 0]}}
    - {feed: {a: [6], p: false}, fetch: {da: [0], db: [1, 1, 1]}}

predicate_comes_from_branch:
  about: One if computes the predicate of the next, and gradients cross both.
  rules: [branch.select, branch.gradient]
  program: |
    x = data(float)
    if x > 0:
        h, large = x * x, x > 2
    else:
        h, large = x * -3, x < -5
    if large:
        y = h * x
    else:
        y = h + x
    dx = grad(y, x)
  steps:
    - {feed: {x: 3}, fetch: {dx: 27}}
    - {feed: {x: 1}, fetch: {dx: 3}}
    - {feed: {x: -6}, fetch: {dx: 36}}

rows_taken_in_and_around_branch:
  about: The gradient of a row that a branch takes adds to those of a row and of the whole outside it.
  rules: [region.capture, branch.gradient]
  program: |
    t = data(float[3])
    i = data(i64)
    p = data(bool)
    if p:
        y = t[i] * 10
    else:
        y = t[0] * 1000
    dt = grad(y + t[i] * 100 + sum(t), t)
  steps:
    - {feed: {t: [1, 2, 3], i: 2, p: true}, fetch: {dt: [1, 1, 111]}}
    - {feed: {p: false}, fetch: {dt: [1001, 1, 101]}}

rebound_value_gets_no_gradient:
  about: A value whose name the taken branch rebinds gets nothing from the result.
  rules: [branch.gradient, grad.intermediate]
  program: |
    x = data(float)
    w = data(float)
    old = x * x
    h = old
    if w > 0:
        h = w * w
    dold, dw = grad(h * 5, [old, w])
  steps:
    - {feed: {x: 2, w: 3}, fetch: {dold: 0, dw: 30}}
    - {feed: {w: -3}, fetch: {dold: 5, dw: 0}}
