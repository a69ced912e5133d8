# Gradients of gradients, through regions, arrays and state.

third_derivative_through_loop:
  about: A loop can be differentiated three times.
  rules: [grad.higher-order, loop.gradient]
  origin: https://github.com/pymc-devs/pytensor/pull/1975
  program: |
    x = data(float)
    y, n = x, 0
    while n < 2:
        y, n = y * y, n + 1
    g1 = grad(y, x)
    g2 = grad(g1, x)
    g3 = grad(g2, x)
  steps:
    - {feed: {x: 1.5}, fetch: {y: 5.0625, g1: 13.5, g2: 27, g3: 36}}

branch_differentiated_twice:
  about: Two grads over one branch each get the saved values.
  rules: [grad.repeated, grad.higher-order]
  origin: https://github.com/PaddlePaddle/Paddle/pull/70123
  program: |
    x = data(float)
    if x > 0:
        y = x * x * x
    else:
        y = -x
    g = grad(y, x)
    h = grad(y + g * g, x)
  steps:
    - {feed: {x: 2}, fetch: {y: 8, g: 12, h: 300}}

second_derivative_through_while:
  about: The second derivative of a fourth power, made by squaring twice in a while.
  rules: [grad.higher-order, loop.gradient]
  program: |
    x = data(float)
    v, i = x, 0
    while i < 2:
        v, i = v * v, i + 1
    ddx = grad(grad(v, x), x)
  steps:
    - {feed: {x: 2}, fetch: {ddx: 48}}

mixed_partials_through_for:
  about: Both orders of a mixed partial agree, for a carry's start and a captured value.
  rules: [grad.higher-order, region.capture]
  program: |
    x = data(float)
    w = data(float)
    h = x
    for i in range(2):
        h = sin(h * w)
    dx, dw = grad(h, [x, w])
    dxw = grad(dx, w)
    dwx = grad(dw, x)
  steps:
    - feed: {x: 0.5, w: 1.25}
      fetch: {dxw: 0.2445885601, dwx: 0.2445885601}

third_derivative_through_branch:
  about: A branch can be differentiated three times, on either side.
  rules: [grad.higher-order, branch.gradient]
  program: |
    x = data(float)
    if x > 0:
        y = x * x * x * x
    else:
        y = exp(2 * x)
    g1 = grad(y, x)
    g2 = grad(g1, x)
    g3 = grad(g2, x)
  steps:
    - {feed: {x: 1.5}, fetch: {g1: 13.5, g2: 27, g3: 36}}
    - feed: {x: -0.5}
      fetch: {g1: 0.7357588823, g2: 1.471517765, g3: 2.943035529}

fourth_derivative_through_for:
  about: A for can be differentiated four times.
  rules: [grad.higher-order, loop.gradient]
  program: |
    x = data(float)
    y = x
    for i in range(4):
        y = y * x
    g4 = grad(grad(grad(grad(y, x), x), x), x)
  steps:
    - {feed: {x: 1.5}, fetch: {g4: 180}}

second_derivative_of_linear_branch:
  about: The second derivative is zero where the taken branch is linear.
  rules: [grad.higher-order, grad.unreachable]
  program: |
    x = data(float)
    if x > 0:
        y = 3 * x
    else:
        y = x * x * x
    ddx = grad(grad(y, x), x)
  steps:
    - {feed: {x: 2}, fetch: {ddx: 0}}
    - {feed: {x: -2}, fetch: {ddx: -12}}

second_derivative_with_varying_trips:
  about: The second derivative follows the trip count of each step, down to none.
  rules: [grad.higher-order, loop.zero-trips]
  program: |
    x = data(float)
    n = data(i64)
    h = x * x
    for i in range(n):
        h = h * x
    ddx = grad(grad(h, x), x)
  steps:
    - {feed: {x: 3, n: 2}, fetch: {ddx: 108}}
    - {feed: {n: 0}, fetch: {ddx: 2}}
    - {feed: {n: 1}, fetch: {ddx: 18}}

curvature_from_after_the_loop:
  about: A linear loop passes on the curvature of the op that follows it.
  rules: [grad.higher-order, loop.gradient]
  program: |
    x = data(float)
    h, i = x, 0
    while i < 2:
        h, i = h * 2 + x, i + 1
    ddx = grad(grad(h * h * h, x), x)
  steps:
    - {feed: {x: 0.5}, fetch: {ddx: 1029}}

hessian_vector_product_through_loop:
  about: A Hessian-vector product through a recurrence with a matrix.
  rules: [grad.higher-order, grad.seeds]
  program: |
    x = data(float[1, 2])
    v = data(float[1, 2])
    m = data(float[2, 2])
    h = x
    for i in range(2):
        h = tanh(h @ m)
    hv = grad(grad(sum(h * h), x), x, seeds=v)
  steps:
    - feed: {x: [[0.5, -0.25]], v: [[1, 3]], m: [[0.5, -1], [0.75, 0.25]]}
      fetch: {hv: [[2.731660652, 4.114219513]]}

forward_mode_by_two_grads:
  about: Differentiating a loop's gradient with respect to its seed gives a Jacobian-vector product.
  rules: [grad.higher-order, grad.seeds]
  program: |
    x = data(float[2])
    u = data(float[2])
    h = x
    for i in range(2):
        h = h * flip(x)
    jvp = grad(grad(h, x, seeds=u), u, seeds=[1, 10])
  steps:
    - {feed: {x: [2, 3], u: [7, -5]}, fetch: {jvp: [129, 52]}}

second_derivative_through_branch_in_loop:
  about: The second backward retraces the branch that each trip took.
  rules: [grad.higher-order, region.nesting]
  program: |
    x = data(float)
    h = x
    for i in range(3):
        if i == 1:
            h = h * h
        else:
            h = h * x
    ddx = grad(grad(h, x), x)
  steps:
    - {feed: {x: 1.5}, fetch: {ddx: 67.5}}

second_derivative_through_loop_in_branch:
  about: A loop inside a branch can be differentiated twice, whether or not it ran.
  rules: [grad.higher-order, region.nesting]
  program: |
    x = data(float)
    if x > 0:
        y = x
        for i in range(3):
            y = y * x
    else:
        y = x * x * x
    ddx = grad(grad(y, x), x)
  steps:
    - {feed: {x: 2}, fetch: {ddx: 48}}
    - {feed: {x: -1}, fetch: {ddx: -6}}

second_derivative_through_nested_loops:
  about: Loops inside loops can be differentiated twice.
  rules: [grad.higher-order, region.nesting]
  program: |
    x = data(float)
    h = x
    for i in range(2):
        for j in range(2):
            h = h * x
        h = h + x * x
    ddx = grad(grad(h, x), x)
  steps:
    - {feed: {x: 1.5}, fetch: {ddx: 96.5}}

second_derivative_through_array:
  about: Array writes, reads and stacking can be differentiated twice.
  rules: [grad.higher-order, array.gradient]
  program: |
    x = data(float)
    a = array_write(array(float), 0, x)
    for i in range(2):
        a = array_write(a, i + 1, array_read(a, i) * x)
    ddx = grad(grad(array_stack(a) * [1, 10, 100], x), x)
  steps:
    - {feed: {x: 2}, fetch: {ddx: 1220}}

second_derivative_through_parallel_do:
  about: A mixed partial crosses parallel_do from a shared value to the shards.
  rules: [grad.higher-order, parallel.gradient]
  program: |
    x = data(float[4])
    w = data(float)
    with parallel_do(x, places=2) as xs:
        y = square(xs * w)
    dwx, dww = grad(grad(y, w), [x, w])
  steps:
    - {feed: {x: [1, 2, -3, 4], w: 0.5}, fetch: {dwx: [2, 4, -6, 8], dww: 60}}

second_derivative_through_all_sum:
  about: The gradient of a collective is differentiable, and couples the places again.
  rules: [grad.higher-order, parallel.all-sum]
  program: |
    x = data(float[2])
    with parallel_do(x, places=2) as xs:
        y = all_sum(xs * xs) * xs
    hv = grad(grad(y, x), x, seeds=[1, 10])
  steps:
    - {feed: {x: [2, 3]}, fetch: {hv: [118, 230]}}

second_derivative_of_growing_carry:
  about: A carry that changes shape can be differentiated twice.
  rules: [grad.higher-order, loop.shape]
  program: |
    x = data(float[1])
    v = x
    for i in range(2):
        v = concat([v, v * x])
    ddx = grad(grad(sum(v), x), x)
  steps:
    - {feed: {x: [3]}, fetch: {ddx: [22]}}

second_derivative_respects_stop:
  about: A value that is stopped in a loop stays constant in the second derivative.
  rules: [grad.higher-order, prune.cutting-ops]
  program: |
    x = data(float)
    h = x
    for i in range(2):
        h = h * x * stop_gradient(x)
    dx = grad(h, x)
    ddx = grad(dx, x)
  steps:
    - {feed: {x: 2}, fetch: {dx: 48, ddx: 48}}

no_grad_does_not_reach_second_call:
  about: A value that the first grad cut is differentiable in the second.
  rules: [grad.higher-order, prune.no-grad]
  program: |
    x = data(float)
    c = x * x
    if x > 0:
        y = c * x * x
    else:
        y = c * x
    dx = grad(y, x, no_grad=[c])
    ddx = grad(dx, x)
  steps:
    - {feed: {x: 2}, fetch: {dx: 16, ddx: 24}}

loop_differentiated_with_its_gradient:
  about: A target may use both a loop's result and that result's gradient.
  rules: [grad.higher-order, grad.repeated]
  program: |
    x = data(float)
    y, i = x, 0
    while i < 2:
        y, i = y * x, i + 1
    g = grad(y, x)
    h = grad(y + g * g, x)
  steps:
    - {feed: {x: 2}, fetch: {g: 12, h: 300}}

gradient_through_descent:
  about: From outside, a loop of descent steps is differentiated through the grads inside it.
  rules: [grad.higher-order, grad.in-loop]
  program: |
    x = data(float)
    rate = data(float)
    v = x
    for i in range(2):
        v = v - rate * grad(v * v * v, v)
    dx, drate = grad(v, [x, rate])
  steps:
    - feed: {x: 1, rate: 0.125}
      fetch: {v: 0.478515625, dx: 0.1328125, drate: -2.765625}

both_orders_inside_branch:
  about: Two orders inside a branch both reach through the enclosing block.
  rules: [grad.higher-order, grad.in-region]
  program: |
    x = data(float)
    cube = x * x * x
    if x > 0:
        g = grad(grad(cube * x, x), x)
    else:
        g = grad(cube, x)
  steps:
    - {feed: {x: 2}, fetch: {g: 48}}
    - {feed: {x: -3}, fetch: {g: 27}}

outer_gradient_differentiated_in_while:
  about: A grad in a loop body may differentiate a gradient that was taken before the loop.
  rules: [grad.higher-order, grad.in-region]
  program: |
    x = data(float)
    slope = grad(x * x * x, x)
    total, i = 0.0, 0
    while i < 2:
        total, i = total + grad(slope * (total + 1), x), i + 1
  steps:
    - {feed: {x: 0.5}, fetch: {total: 15}}

grad_in_loop_is_differentiated:
  about: The outer derivative of a grad in a loop also follows the carries that the inner one held fixed.
  rules: [grad.higher-order, grad.in-loop]
  program: |
    w = data(float)
    h, total = w, 0.0
    for i in range(2):
        h = h * w * w
        total += grad(h, w)
    dw = grad(total, w)
  steps:
    - {feed: {w: 2}, fetch: {total: 40, dw: 72}}

gradient_penalty_is_trained:
  about: minimize differentiates a penalty on a gradient that crossed a branch.
  rules: [grad.higher-order, optimizer.update]
  program: |
    x = data(float)
    w = parameter(float, init=0.5)
    if x > 0:
        y = w * x * x
    else:
        y = w * w * x
    minimize(square(grad(y, x) - 1), sgd(0.125))
  steps:
    - {feed: {x: 2}, state: {w: -0.5}}
    - {feed: {x: -1}, state: {w: -0.6875}}

leaf_gradient_is_differentiable:
  about: What append_backward gives through a loop can be differentiated by grad.
  rules: [grad.higher-order, grad.append-backward]
  program: |
    x = data(float)
    w = parameter(float, init=2)
    h = x
    for i in range(3):
        h = h * w
    append_backward(h)
    dwx, dww = grad(w.grad, [x, w])
  steps:
    - {feed: {x: 5}, fetch: {dwx: 12, dww: 60}}

inner_gradient_is_not_always_taken:
  about: What a loop saves for a grad in a branch gets no gradient on a step that skips the branch.
  rules: [grad.higher-order, grad.in-region, branch.untaken]
  since: 2
  program: |
    x = data(float)
    h = x
    for i in range(2):
        h = h * x
    y = h
    if x > 0:
        y = h + grad(h, x)
    dx = grad(y, x)
  steps:
    - {feed: {x: 2}, fetch: {y: 20, dx: 24}}
    - {feed: {x: -2}, fetch: {y: -8, dx: 12}}

inner_gradient_of_places_is_not_always_taken:
  about: What places save for a grad in a branch gets no gradient on a step that skips the branch.
  rules: [grad.higher-order, grad.in-region, parallel.gradient]
  since: 2
  program: |
    x = data(float[2])
    with parallel_do(x, places=2) as xs:
        h = xs * xs * xs
    y = h
    if x[0] > 0:
        y = h + grad(h, x)
    dx = grad(y, x)
  steps:
    - {feed: {x: [1, 2]}, fetch: {dx: [9, 24]}}
    - {feed: {x: [-1, 2]}, fetch: {dx: [3, 12]}}
