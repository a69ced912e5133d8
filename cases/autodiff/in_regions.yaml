# A gradient call that stands inside a region.

grad_in_cond:
  about: A grad inside a branch reaches an input through an op of the enclosing block.
  rules: [grad.in-region]
  origin: https://github.com/PaddlePaddle/Paddle/pull/59982
  program: |
    x = data(float[2, 2])
    b = data(i64[1])
    doubled = x * 2
    if b > 0:
        dx = grad(doubled * 3, x)
    else:
        dx = grad(doubled * 4, x)
  steps:
    - feed: {x: [[1, -2], [3, 4]], b: [12]}
      fetch: {dx: 6}
    - feed: {b: [-1]}
      fetch: {dx: 8}

grad_in_nested_cond:
  about: The path may cross every enclosing block, not only the parent.
  rules: [grad.in-region, grad.higher-order, region.nesting]
  program: |
    x = data(float)
    a = x * x
    if x > 0:
        b = a * 3
        if x > 1:
            dx = grad(b * x, x)
        else:
            dx = grad(b, x)
    else:
        dx = grad(a, x)
    ddx = grad(dx, x)
  steps:
    - feed: {x: 2}
      fetch: {dx: 36, ddx: 36}
    - feed: {x: 0.5}
      fetch: {dx: 3, ddx: 6}
    - feed: {x: -1}
      fetch: {dx: -2, ddx: 2}

grad_in_loop_sees_one_trip:
  about: Inside a loop the carry is an independent input; from outside, all trips count.
  rules: [grad.in-loop, loop.gradient]
  program: |
    w = data(float)
    h = w * 1
    inner = 0.0
    for i in range(2):
        h = h * w
        inner = inner + grad(h, w)
    outer = grad(h, w)
  steps:
    - feed: {w: 3}
      fetch: {h: 27, inner: 12, outer: 27}

grad_of_branch_local:
  about: A grad in a branch may ask for a value of that branch.
  rules: [grad.in-region, grad.intermediate]
  program: |
    x = data(float)
    if x > 0:
        h = x * x
        g = grad(h * h * x, h)
    else:
        g = x * 7
  steps:
    - {feed: {x: 2}, fetch: {g: 16}}
    - {feed: {x: -1}, fetch: {g: -7}}

grad_in_branch_of_outer_target:
  about: A grad in a branch may have its whole path outside the branch.
  rules: [grad.in-region]
  program: |
    x = data(float)
    w = data(float)
    y = x * x * w
    if w > 0:
        g = grad(y, x)
    else:
        g = grad(y, w)
  steps:
    - {feed: {x: 3, w: 2}, fetch: {g: 12}}
    - {feed: {w: -2}, fetch: {g: 9}}

grad_in_branch_of_parameter:
  about: A grad in a branch sums a parameter's reads inside and outside the branch.
  rules: [grad.in-region, state.gradient]
  program: |
    x = data(float)
    w = parameter(float, init=3)
    h = w * x
    if x > 0:
        dw = grad(h * w, w)
    else:
        dw = grad(h + w, w)
  steps:
    - {feed: {x: 2}, fetch: {dw: 12}}
    - {feed: {x: -4}, fetch: {dw: -3}}

grad_in_branch_through_earlier_branch:
  about: A grad in a branch crosses an if that ended before the branch began.
  rules: [grad.in-region, grad.saved-values]
  program: |
    x = data(float)
    p = data(bool)
    if x > 0:
        h = x * x * x
    else:
        h = x * x
    if p:
        dx = grad(h * x, x)
    else:
        dx = x * 0.5
  steps:
    - {feed: {x: 2, p: true}, fetch: {dx: 32}}
    - {feed: {x: -2}, fetch: {dx: 12}}
    - {feed: {p: false}, fetch: {dx: -1}}

grad_in_branch_through_earlier_loop:
  about: Each branch may differentiate a loop that ended before it began.
  rules: [grad.in-region, grad.saved-values]
  program: |
    x = data(float)
    h = x
    for i in range(2):
        h = h * x
    if x > 0:
        dx = grad(h, x)
    else:
        dx = grad(h * h, x)
  steps:
    - {feed: {x: 2}, fetch: {dx: 12}}
    - {feed: {x: -1}, fetch: {dx: -6}}

grad_in_loop_through_earlier_loop:
  about: Every trip may differentiate an earlier loop again, so its saved values are not used up.
  rules: [grad.in-region, grad.repeated, grad.saved-values]
  program: |
    x = data(float)
    h = x
    for i in range(2):
        h = h * x
    total = 0.0
    for k in range(3):
        total = total * 10 + grad(h + x * astype(k, float), x)
  steps:
    - {feed: {x: 2}, fetch: {total: 1344}}

grad_in_branch_of_unreachable_input:
  about: A grad in a branch gives zeros for an input that only the other branch uses.
  rules: [grad.in-region, grad.unreachable]
  program: |
    x = data(float[2])
    w = data(float[2])
    p = data(bool)
    if p:
        dw = grad(x * x, w)
    else:
        dw = grad(x * w, w)
  steps:
    - {feed: {x: [1, 2], w: [3, 4], p: true}, fetch: {dw: 0}}
    - {feed: {p: false}, fetch: {dw: [1, 2]}}

descent_in_for:
  about: A loop can descend by the gradient with respect to its own carry.
  rules: [grad.in-loop, grad.intermediate]
  program: |
    x = data(float[2])
    v = x
    for i in range(3):
        v = v - 0.125 * grad(sum(v * v * [1, 2]), v)
  steps:
    - {feed: {x: [64, 16]}, fetch: {v: [27, 2]}}

newton_in_while:
  about: Newton's method takes the derivative at each trip's own iterate.
  rules: [grad.in-loop, loop.condition]
  program: |
    a = data(float)
    root, trips = a, 0
    while abs(root * root - a) > 0.01:
        error = root * root - a
        root = root - error / grad(error, root)
        trips += 1
  steps:
    - {feed: {a: 2}, fetch: {root: 1.416666667, trips: 2}}
    - {feed: {a: 9}, fetch: {root: 3.000091554, trips: 4}}

grad_in_loop_condition:
  about: A grad may stand in a loop's condition.
  rules: [grad.in-region, grad.in-loop, loop.condition]
  program: |
    x = data(float)
    v, trips = x, 0
    while grad(v * v, v) > 3:
        v, trips = v * 0.5, trips + 1
  steps:
    - {feed: {x: 10}, fetch: {v: 1.25, trips: 3}}
    - {feed: {x: 1}, fetch: {v: 1, trips: 0}}

grad_in_while_reaches_outer_op:
  about: A grad in a while body reaches an input through an op before the loop.
  rules: [grad.in-region, grad.in-loop]
  program: |
    x = data(float)
    cube = x * x * x
    total, scale, i = 0.0, 1.0, 0
    while i < 3:
        total += grad(cube * scale, x)
        scale, i = scale * 10, i + 1
  steps:
    - {feed: {x: 2}, fetch: {total: 1332}}

carry_is_not_its_initial_value:
  about: Even on the first trip, a grad in the loop finds no path from the carry to its initial value.
  rules: [grad.in-loop, region.fresh-result]
  program: |
    x = data(float)
    h, g = x, 0.0
    for i in range(1):
        h = h * h * x
        g = grad(h, x)
  steps:
    - {feed: {x: 3}, fetch: {h: 27, g: 9}}

carries_are_independent_of_each_other:
  about: Two carries that start as one value have separate gradients inside the loop.
  rules: [grad.in-loop, grad.intermediate]
  program: |
    x = data(float)
    a, b = x, x
    for i in range(2):
        a, b = grad(a * a * b, [a, b])
  steps:
    - {feed: {x: 2}, fetch: {a: 64, b: 64}}
    - {feed: {x: 1}, fetch: {a: 4, b: 4}}

jacobian_by_loop:
  about: A loop builds a Jacobian row by row, with the index choosing the seed.
  rules: [grad.in-region, grad.seeds, array.stack]
  program: |
    x = data(float[3])
    y = x * flip(x) * x[0]
    rows = array(float[3])
    for i in range(3):
        rows = array_write(rows, i, grad(y, x, seeds=one_hot(i, 3)))
    jacobian = array_stack(rows)
  steps:
    - {feed: {x: [2, 3, 5]}, fetch: {jacobian: [[20, 0, 4], [9, 12, 0], [20, 0, 4]]}}

per_example_gradients:
  about: A parameter's gradient inside a loop counts the current trip's reads alone.
  rules: [grad.in-loop, state.gradient]
  program: |
    xs = data(float[3])
    w = parameter(float, init=2)
    total = 0.0
    for i in range(3):
        total += square(grad(square(w * xs[i]), w))
  steps:
    - {feed: {xs: [1, -2, 0.5]}, fetch: {total: 273}}

gradient_decides_branch:
  about: A gradient may be the predicate of a branch that holds another.
  rules: [grad.in-region, branch.select]
  program: |
    x = data(float)
    y = x * x * x - 3 * x
    if grad(y, x) > 0:
        g = grad(y * x, x)
    else:
        g = y * 2
  steps:
    - {feed: {x: 2}, fetch: {g: 20}}
    - {feed: {x: 0.5}, fetch: {g: -2.75}}
