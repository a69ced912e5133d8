# Helpers and unrolled loops, which become ordinary ops before an engine sees them.

helper_with_branch_called_twice:
  about: Two calls of one helper are two ifs, which may take different branches.
  rules: [branch.gradient, grad.saved-values]
  program: |
    def leaky(v):
        if v > 0:
            y = v * v
        else:
            y = v * 0.5
        return y
    x = data(float)
    y = leaky(leaky(x) - 5)
    dx = grad(y, x)
  steps:
    - {feed: {x: 2}, fetch: {y: -0.5, dx: 2}}
    - {feed: {x: 3}, fetch: {y: 16, dx: 48}}

helper_with_loop_inside_loop:
  about: A helper that holds a loop is called both before a loop and inside it.
  rules: [region.nesting, loop.gradient]
  program: |
    def power(base, n):
        y = base
        for i in range(n - 1):
            y = y * base
        return y
    x = data(float)
    h = power(x, 2)
    for k in range(2):
        h = h + power(x, 3)
    dx = grad(h, x)
  steps:
    - {feed: {x: 2}, fetch: {h: 20, dx: 28}}

helper_declares_parameter_per_call:
  about: Each call of a helper declares a parameter of its own.
  rules: [state.persistence, optimizer.update]
  program: |
    def scale(v, start):
        w = parameter(float, init=start)
        return v * w
    x = data(float)
    minimize(scale(scale(x, 2), 3), sgd(0.25))
  steps:
    - {feed: {x: 4}, state: {scale.0.w: -1, scale.1.w: 1}}

helper_shares_outer_parameter:
  about: A helper's uses of an outer parameter add up, inside a loop and after it.
  rules: [state.gradient, loop.gradient]
  program: |
    w = parameter(float, init=2)
    def cell(h, shift=1):
        return h * w + shift
    x = data(float)
    h = x
    for i in range(2):
        h = cell(h)
    dw = grad(cell(h, shift=5), w)
  steps:
    - {feed: {x: 3}, fetch: {dw: 41}}

helper_takes_gradient:
  about: A helper that takes a gradient works on whichever carry it is given.
  rules: [grad.in-loop, grad.intermediate]
  program: |
    def slope(v):
        return grad(v * v * v, v)
    x = data(float)
    h = slope(x)
    for i in range(2):
        h = slope(h) - 1
  steps:
    - {feed: {x: 0.5}, fetch: {h: 0.41796875}}

unrolled_layers_have_own_parameters:
  about: Each repetition of an unrolled body declares and trains its own parameter.
  rules: [state.persistence, optimizer.update]
  program: |
    x = data(float)
    h = x
    for k in unroll(3):
        w = parameter(float, init=k + 2)
        h = h * w
    minimize(h, sgd(0.125))
  steps:
    - {feed: {x: 1}, fetch: {h: 24}, state: {w.0: 0.5, w.1: 2, w.2: 3.25}}

grad_in_unroll_sees_all_repetitions:
  about: Unlike a loop, unroll has no carries, so a grad in it reaches through the earlier repetitions.
  rules: [grad.total, state.gradient]
  program: |
    w = parameter(float, init=3)
    h, total = w, 0.0
    for k in unroll(2):
        h = h * w
        total += grad(h, w)
  steps:
    - fetch: {total: 33}

chain_of_branches:
  about: Each of twelve ifs in a row keeps its own predicate and values.
  rules: [branch.gradient, grad.saved-values]
  program: |
    x = data(float)
    h = x
    for k in unroll(12):
        if h > 1:
            h = h * 0.4
        else:
            h = h * h + 0.9
    dx = grad(h, x)
  steps:
    - {feed: {x: 0.7}, fetch: {h: 0.4368245614, dx: 0.004338283034}}

long_chain_in_loop_body:
  about: A body of several hundred ops is differentiated like a short one.
  rules: [loop.gradient]
  program: |
    x = data(float)
    h = x
    for i in range(2):
        for k in unroll(100):
            h = h + 0.005 * sin(h)
    dx = grad(h, x)
  steps:
    - {feed: {x: 0.5}, fetch: {h: 1.211931435, dx: 1.955516576}}

diamonds_do_not_multiply_work:
  about: Forty diamonds in a row hold 2**40 paths, and need one backward per op.
  rules: [grad.total, prune.path]
  program: |
    x = data(float)
    h = x
    for k in unroll(40):
        h = 0.75 * h + 0.25 * sin(h)
    dx = grad(h, x)
  ops: {sin_grad: 40}
  steps:
    - {feed: {x: 0.5}, fetch: {h: 0.3690871094, dx: 0.40168136}}
