# Where a gradient is cut, and where it must not be.

flag_covers_every_name:
  about: A flag set through one name cuts the value under its other name too.
  rules: [prune.flag]
  program: |
    x = data(float)
    a = x * x
    b = a
    b.stop_gradient = True
    dx = grad(a * x, x)
  steps:
    - {feed: {x: 3}, fetch: {dx: 9}}

flag_does_not_pass_through_identity:
  about: Flagging an identity's result leaves its operand differentiable.
  rules: [prune.flag]
  program: |
    x = data(float)
    a = x * x
    b = identity(a)
    b.stop_gradient = True
    dx = grad(a * b, x)
  steps:
    - {feed: {x: 3}, fetch: {dx: 54}}

false_flag_changes_nothing_on_a_path:
  about: False on a value that is already differentiable does not detach it from its sources.
  rules: [prune.re-enable, branch.gradient]
  program: |
    x = data(float)
    if x > 0:
        h = x * x
        h.stop_gradient = False
        y = h * x
    else:
        y = -x
    dx = grad(y, x)
  steps:
    - {feed: {x: 2}, fetch: {dx: 12}}

re_enabled_value_hides_its_sources:
  about: A leaf made above stop_gradient has a gradient, and passes none down.
  rules: [prune.re-enable, prune.cutting-ops, loop.gradient]
  program: |
    x = data(float)
    leaf = stop_gradient(x * x)
    leaf.stop_gradient = False
    h = x
    for i in range(2):
        h = h * leaf
    dx, dleaf = grad(h, [x, leaf])
  steps:
    - {feed: {x: 2}, fetch: {dx: 16, dleaf: 16}}

re_enabled_constant:
  about: A constant whose flag is False can be differentiated for, through a branch.
  rules: [prune.re-enable, branch.gradient]
  program: |
    p = data(bool)
    c = [2.0, 3.0]
    c.stop_gradient = False
    if p:
        y = c * c
    else:
        y = c * 5
    dc = grad(y, c)
  steps:
    - {feed: {p: true}, fetch: {dc: [4, 6]}}
    - {feed: {p: false}, fetch: {dc: 5}}

flag_inside_one_branch:
  about: A flag in one branch does not stop the result when the other branch runs.
  rules: [prune.flag, prune.per-result]
  program: |
    x = data(float)
    p = data(bool)
    if p:
        y = x * x
    else:
        y = x * x * x
        y.stop_gradient = True
    dx = grad(y + x, x)
  steps:
    - {feed: {x: 2, p: false}, fetch: {y: 8, dx: 1}}
    - {feed: {p: true}, fetch: {y: 4, dx: 5}}

flag_on_one_branch_result:
  about: Flagging one result of an if leaves its other result differentiable.
  rules: [prune.flag, prune.per-result]
  program: |
    x = data(float)
    if x > 0:
        a, b = x * x, x * 5
    else:
        a, b = x * 7, x * x
    a.stop_gradient = True
    dx = grad(a * b, x)
  steps:
    - {feed: {x: 2}, fetch: {dx: 20}}
    - {feed: {x: -3}, fetch: {dx: 126}}

flag_on_loop_result_spares_the_trips:
  about: Flagging a loop's result does not cut the paths through that carry between trips.
  rules: [prune.flag, prune.per-result]
  program: |
    x = data(float)
    h, total = x, 0.0
    for i in range(3):
        h = h * x
        total += h
    h.stop_gradient = True
    dx = grad(total + h, x)
  steps:
    - {feed: {x: 2}, fetch: {dx: 48}}

flag_on_carry_truncates_backward:
  about: A flag on the carry at the top of the body leaves only the last trip's gradient.
  rules: [prune.flag, loop.gradient]
  program: |
    x = data(float)
    w = data(float)
    h = x
    for i in range(3):
        h.stop_gradient = True
        h = h * w
    dx, dw = grad(h, [x, w])
  steps:
    - {feed: {x: 3, w: 2}, fetch: {h: 24, dx: 0, dw: 12}}

stop_gradient_on_each_trip:
  about: stop_gradient in a while body cuts one use of the carry and leaves the other.
  rules: [prune.cutting-ops, loop.gradient]
  program: |
    x = data(float)
    h, i = x, 0
    while i < 2:
        h, i = h * stop_gradient(h), i + 1
    dx = grad(h, x)
  steps:
    - {feed: {x: 3}, fetch: {h: 81, dx: 27}}

stopped_body_with_live_start:
  about: A carry that every trip stops still passes a gradient when there is no trip.
  rules: [prune.per-result, loop.zero-trips]
  program: |
    x = data(float)
    n = data(i64)
    h, i = x * x, 0
    while i < n:
        h, i = stop_gradient(h * 2), i + 1
    dx = grad(h * x, x)
  steps:
    - {feed: {x: 3, n: 0}, fetch: {dx: 27}}
    - {feed: {n: 1}, fetch: {dx: 18}}

stop_gradient_on_one_trip:
  about: A cut that one trip takes removes the trips before it from the gradient.
  rules: [prune.cutting-ops, region.nesting]
  program: |
    w = data(float)
    h = w
    for i in range(4):
        if i == 1:
            h = stop_gradient(h * w)
        else:
            h = h * w
    dw = grad(h, w)
  steps:
    - {feed: {w: 2}, fetch: {h: 32, dw: 32}}

straight_through_in_loop:
  about: A straight-through rounding gives the rounded value and the unrounded gradient on each trip.
  rules: [prune.cutting-ops, loop.gradient]
  program: |
    x = data(float)
    h = x
    for i in range(2):
        z = h * x
        h = z + stop_gradient(floor(z) - z)
    dx = grad(h, x)
  steps:
    - {feed: {x: 2.6}, fetch: {h: 15, dx: 19.52}}

rounding_cuts_in_branch:
  about: floor, ceil and sign in a branch act as constants in the backward.
  rules: [prune.cutting-ops, branch.gradient]
  program: |
    x = data(float)
    if x > 0:
        y = floor(x) * x + ceil(x)
    else:
        y = sign(x) * x * x
    dx = grad(y, x)
  steps:
    - {feed: {x: 2.5}, fetch: {y: 8, dx: 2}}
    - {feed: {x: -1.5}, fetch: {y: -2.25, dx: 3}}

carries_start_like_input:
  about: Carries that start as zeros_like and ones_like of the input owe it nothing for that.
  rules: [prune.cutting-ops, prune.per-result]
  program: |
    x = data(float[2])
    total, power = zeros_like(x), ones_like(x)
    for i in range(3):
        power = power * x
        total = total + power
    dx = grad(total, x)
  steps:
    - {feed: {x: [2, -3]}, fetch: {total: [14, -21], dx: [17, 22]}}

integer_carry_cuts_path:
  about: A value that travels through an integer carry passes no gradient.
  rules: [prune.propagation, loop.gradient]
  program: |
    x = data(float)
    k, y = astype(x, i64), x
    for i in range(2):
        y = y * astype(k, float)
        k = k + 1
    dx = grad(y, x)
  steps:
    - {feed: {x: 2.5}, fetch: {y: 15, k: 4, dx: 6}}

no_grad_lasts_one_call:
  about: Of two grads through one branch, no_grad affects only its own.
  rules: [prune.no-grad, grad.repeated]
  program: |
    x = data(float)
    h = x * x
    if x > 0:
        y = h * x
    else:
        y = h + x
    cut = grad(y, x, no_grad=[h])
    whole = grad(y, x)
  steps:
    - {feed: {x: 2}, fetch: {cut: 4, whole: 12}}
    - {feed: {x: -2}, fetch: {cut: 1, whole: -3}}

no_grad_on_initial_carry:
  about: no_grad on a carry's initial value keeps the paths through what the body captures.
  rules: [prune.no-grad, loop.gradient]
  program: |
    x = data(float)
    start = x * x
    h, i = start, 0
    while i < 2:
        h, i = h * x, i + 1
    dx = grad(h, x, no_grad=[start])
  steps:
    - {feed: {x: 3}, fetch: {h: 81, dx: 54}}

no_grad_on_parallel_result:
  about: no_grad on one result of parallel_do leaves the other differentiable.
  rules: [prune.no-grad, prune.per-result]
  program: |
    x = data(float[2])
    with parallel_do(x, places=2) as xs:
        a = xs * xs
        b = a * xs
    dx = grad(a + b, x, no_grad=[a])
  steps:
    - {feed: {x: [2, -3]}, fetch: {dx: [12, 27]}}

no_grad_inside_branch:
  about: A grad in a branch may name an outer value in no_grad.
  rules: [prune.no-grad, grad.in-region]
  program: |
    x = data(float)
    h = x * x
    if x > 0:
        dx = grad(h * x, x, no_grad=[h])
    else:
        dx = grad(h * x, x)
  steps:
    - {feed: {x: 2}, fetch: {dx: 4}}
    - {feed: {x: -2}, fetch: {dx: 12}}

flagged_input_gets_zeros:
  about: A flagged input that a loop uses gets zeros of its own shape.
  rules: [grad.unreachable, prune.flag]
  program: |
    x = data(float[2])
    x.stop_gradient = True
    w = data(float)
    h = w
    for i in range(2):
        h = sum(h * x)
    dx, dw = grad(h, [x, w])
  steps:
    - {feed: {x: [1, 2], w: 5}, fetch: {dx: 0, dw: 9}}
