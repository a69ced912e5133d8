# Nothing in a branch that is not taken reaches a result.

untaken_branch_overflows:
  about: An overflow in the untaken branch reaches no gradient.
  rules: [branch.untaken]
  origin: https://github.com/Theano/Theano/issues/4918
  program: |
    x = data(float)
    if x > 0:
        y = 2 * x
    else:
        y = exp(x)
    dx = grad(y, x)
  steps:
    - {feed: {x: 800}, fetch: {y: 1600, dx: 2}}

untaken_branch_is_nan:
  about: The root of a negative number in the untaken branch reaches no gradient.
  rules: [branch.untaken, branch.gradient]
  program: |
    x = data(float)
    if x > 0:
        y = sqrt(x)
    else:
        y = x * x
    dx = grad(y, x)
  steps:
    - {feed: {x: -3}, fetch: {y: 9, dx: -6}}
    - {feed: {x: 4}, fetch: {y: 2, dx: 0.25}}

untaken_branch_divides_by_zero:
  about: A pole in the untaken branch reaches neither the first derivative nor the second.
  rules: [branch.untaken, grad.higher-order]
  program: |
    x = data(float)
    d = data(float)
    if abs(d) > 0.5:
        y = x * x / d
    else:
        y = x * x * x + d
    dx, dd = grad(y, [x, d])
    ddx = grad(dx, x)
  steps:
    - {feed: {x: 2, d: 0}, fetch: {dx: 12, dd: 1, ddx: 12}}

nan_input_of_untaken_branch:
  about: A NaN that only the untaken branch captures does not spoil an update.
  rules: [branch.untaken, optimizer.update]
  program: |
    x = data(float)
    junk = data(float)
    w = parameter(float, init=3)
    if x > 0:
        loss = w * x
    else:
        loss = w * junk
    minimize(loss, sgd(0.5))
  steps:
    - {feed: {x: 2, junk: nan}, fetch: {loss: 6}, state: {w: 2}}

branch_is_nan_on_some_trips:
  about: A logarithm that is guarded on each trip gives a finite gradient.
  rules: [branch.untaken, region.nesting]
  program: |
    x = data(float[3])
    y = 0.0
    for i in range(3):
        v = x[i]
        if v > 0:
            y = y + log(v) * v
        else:
            y = y + v * v
    dx = grad(y, x)
  steps:
    - {feed: {x: [1, -2, 4]}, fetch: {dx: [1, -4, 2.386294361]}}

untaken_branch_on_one_place:
  about: A branch that would be NaN on one place adds nothing to a shared gradient.
  rules: [branch.untaken, parallel.gradient]
  program: |
    x = data(float[2])
    w = data(float)
    with parallel_do(x, places=2) as xs:
        if xs > 0:
            y = sqrt(xs * w)
        else:
            y = xs * w
    dw = grad(y, w)
  steps:
    - {feed: {x: [9, -5], w: 4}, fetch: {y: [6, -20], dw: -4.25}}

untaken_branch_never_ends:
  about: A loop that would never end runs neither forward nor backward in the untaken branch.
  rules: [branch.untaken, region.nesting]
  program: |
    x = data(float)
    if x > 1:
        y = x
        while y < 10:
            y = y * x
    else:
        y = x * 3
    dx = grad(y, x)
  steps:
    - {feed: {x: 0.5}, fetch: {y: 1.5, dx: 3}}
    - {feed: {x: 3}, fetch: {y: 27, dx: 27}}
