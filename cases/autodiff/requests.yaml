# What a gradient call asks for: targets, seeds, intermediates and leaves.

target_feeds_target:
  about: A target's own seed adds to the gradient that reaches it from another target.
  rules: [grad.seeds, grad.total]
  origin: https://github.com/PaddlePaddle/Paddle/pull/45277
  program: |
    x = data(float)
    u = x * x
    v = 3 * u
    dx = grad([u, v], x, seeds=[1, 10])
  steps:
    - {feed: {x: 3}, fetch: {dx: 186}}

requested_value_feeds_requested_value:
  about: The gradient of an input includes the path through a requested intermediate.
  rules: [grad.total, grad.intermediate]
  program: |
    x = data(float)
    h = x * x
    dx, dh = grad(h * x, [x, h])
  steps:
    - {feed: {x: 3}, fetch: {dx: 27, dh: 3}}

gradient_of_target_itself:
  about: A value's gradient with respect to itself is the seed.
  rules: [grad.total, grad.seeds]
  program: |
    x = data(float[2])
    y = x * x
    dy, dx = grad(y, [y, x], seeds=[3, -5])
  steps:
    - {feed: {x: [1, 2]}, fetch: {dy: [3, -5], dx: [6, -20]}}

unused_input_gets_zeros:
  about: An input with no path to the target gets zeros of its own shape.
  rules: [grad.unreachable]
  program: |
    x = data(float)
    unused = data(float[2, 3])
    dx, dunused = grad(x * x, [x, unused])
  steps:
    - {feed: {x: 3, unused: 1}, fetch: {dx: 6, dunused: 0}}

seeds_reach_each_branch_result:
  about: Each result of an if takes its own seed.
  rules: [grad.seeds, branch.gradient]
  program: |
    x = data(float[2])
    p = data(bool)
    if p:
        a, b = x * x, sum(x)
    else:
        a, b = x * 3, x[0] * x[1]
    dx = grad([a, b], x, seeds=[[1, 10], 100])
  steps:
    - {feed: {x: [2, 3], p: true}, fetch: {dx: [104, 160]}}
    - {feed: {p: false}, fetch: {dx: [303, 230]}}

seed_is_fed:
  about: A seed may be an input, so that one executable gives each row of a loop's Jacobian.
  rules: [grad.seeds, loop.gradient]
  program: |
    x = data(float[2])
    v = data(float[2])
    h = x
    for i in range(2):
        h = h * flip(x)
    dx = grad(h, x, seeds=v)
  steps:
    - {feed: {x: [2, 3], v: [1, 0]}, fetch: {dx: [9, 12]}}
    - {feed: {v: [0, 1]}, fetch: {dx: [12, 4]}}

seed_is_not_overwritten:
  about: A seed that passes through a branch unscaled is not used as the accumulator.
  rules: [grad.seeds, step.fetch]
  program: |
    x = data(float[2])
    v = data(float[2])
    p = data(bool)
    seed = v * 2
    if p:
        y = x + x + x
    else:
        y = x - v
    dx = grad(y, x, seeds=seed)
    after = seed + 1
  steps:
    - {feed: {x: [1, 2], v: [3, 5], p: true}, fetch: {dx: [18, 30], seed: [6, 10], after: [7, 11]}}

seed_depends_on_requested_value:
  about: A seed computed from the requested value weights the gradient and is not differentiated.
  rules: [grad.seeds, loop.gradient]
  program: |
    x = data(float)
    y = x
    for i in range(2):
        y = y * x
    dx = grad(y, x, seeds=y)
  steps:
    - {feed: {x: 2}, fetch: {dx: 96}}

same_target_twice:
  about: A region's result that is listed twice counts twice.
  rules: [grad.seeds, branch.gradient]
  program: |
    x = data(float)
    if x > 0:
        y = x * x
    else:
        y = -x
    dx = grad([y, y], x, seeds=[1, 10])
  steps:
    - {feed: {x: 3}, fetch: {dx: 66}}

targets_before_and_after_loop:
  about: A loop's initial value may be a target beside the loop's result.
  rules: [grad.seeds, grad.total, loop.gradient]
  program: |
    x = data(float)
    start = x * x
    h, i = start, 0
    while i < 2:
        h, i = h * 3, i + 1
    dx = grad([start, h], x, seeds=[100, 1])
  steps:
    - {feed: {x: 2}, fetch: {dx: 436}}

gradient_at_branch_result:
  about: A branch's result and its source can be requested together.
  rules: [grad.intermediate, grad.total]
  program: |
    x = data(float)
    if x > 0:
        h = x * x
    else:
        h = x * 5
    dh, dx = grad(h * h * x, [h, x])
  steps:
    - {feed: {x: 2}, fetch: {dh: 16, dx: 80}}
    - {feed: {x: -1}, fetch: {dh: 10, dx: 75}}

gradient_at_captured_intermediate:
  about: An intermediate that a loop captures collects the gradient of every trip.
  rules: [grad.intermediate, region.capture]
  program: |
    x = data(float)
    rate = x + 1
    h = x
    for i in range(3):
        h = h * rate
    drate = grad(h, rate)
  steps:
    - {feed: {x: 2}, fetch: {drate: 54}}

gradient_between_two_loops:
  about: The result of one loop can be requested through a second.
  rules: [grad.intermediate, loop.gradient]
  program: |
    x = data(float)
    middle = x
    for i in range(2):
        middle = middle + x
    y = middle
    for i in range(2):
        y = y * middle
    dmiddle, dx = grad(y, [middle, x])
  steps:
    - {feed: {x: 0.5}, fetch: {dmiddle: 6.75, dx: 20.25}}

sibling_result_is_unreachable:
  about: One result of an if has no path to another, even if it was computed from it inside.
  rules: [grad.intermediate, grad.unreachable, region.fresh-result]
  program: |
    x = data(float)
    if x > 0:
        a = x * x
        b = a * 3
    else:
        a, b = -x, x * 2
    da, dx = grad(b, [a, x])
  steps:
    - {feed: {x: 2}, fetch: {da: 0, dx: 12}}

append_backward_reaches_all_leaves:
  about: One append_backward gives the gradients of inputs and parameters in either branch.
  rules: [grad.append-backward, branch.gradient]
  program: |
    x = data(float)
    u = parameter(float, init=2)
    v = parameter(float, init=5)
    if x > 0:
        loss = u * x * x
    else:
        loss = v * x
    append_backward(loss)
    dx, du, dv = x.grad, u.grad, v.grad
  steps:
    - {feed: {x: 3}, fetch: {dx: 12, du: 9, dv: 0}, state: {u: 2, v: 5}}
    - {feed: {x: -4}, fetch: {dx: 5, du: 0, dv: -4}}

leaf_gradient_is_from_latest_call:
  about: A second append_backward replaces a parameter's gradient and does not add to it.
  rules: [grad.append-backward, grad.repeated]
  program: |
    w = parameter(float, init=3)
    h = w * w
    append_backward(h)
    first = w.grad
    append_backward(h * w)
    second = w.grad
  steps:
    - fetch: {first: 6, second: 27}

leaf_gradient_does_not_accumulate_over_steps:
  about: A parameter's gradient through a loop starts from zero in each step.
  rules: [grad.append-backward, loop.gradient]
  program: |
    x = data(float)
    w = parameter(float, init=2)
    h, i = x, 0
    while i < 2:
        h, i = h * w, i + 1
    append_backward(h)
    dw = w.grad
  steps:
    - {feed: {x: 3}, fetch: {dw: 12}}
    - {feed: {x: 5}, fetch: {dw: 20}}

append_backward_of_a_tensor:
  about: A loss with several elements is seeded with ones.
  rules: [grad.append-backward, parallel.gradient]
  program: |
    x = data(float[4])
    w = parameter(float, init=3)
    with parallel_do(x, places=2) as xs:
        losses = xs * xs * w
    append_backward(losses)
    dx, dw = x.grad, w.grad
  steps:
    - {feed: {x: [1, 2, -3, 4]}, fetch: {dx: [6, 12, -18, 24], dw: 30}}

gradient_changes_dtype_in_branch:
  about: A gradient has its value's dtype, whatever a branch converted it to.
  rules: [grad.total, branch.gradient]
  program: |
    x = data(f32[2])
    p = data(bool)
    if p:
        y = square(astype(x, f64))
    else:
        y = astype(x * 3, f64)
    dx = grad(y, x)
  dtypes: [f64]
  steps:
    - {feed: {x: [1.5, -2], p: true}, fetch: {y: [2.25, 4], dx: [3, -4]}}
    - {feed: {p: false}, fetch: {dx: 3}}

two_grads_through_for:
  about: Two grads through one for each get every trip's values.
  rules: [grad.repeated, grad.saved-values]
  program: |
    x = data(float)
    a, b = x, x + 1
    for i in range(2):
        a, b = a * b, a + b
    da = grad(a, x)
    db = grad(b, x)
  steps:
    - {feed: {x: 2}, fetch: {a: 30, b: 11, da: 37, db: 7}}

two_grads_through_while:
  about: Two grads through one while may ask for different inputs.
  rules: [grad.repeated, grad.saved-values]
  program: |
    x = data(float)
    w = data(float)
    h = x
    while h < 20:
        h = h * h * w
    dx = grad(h, x)
    dw = grad(h, w)
  steps:
    - {feed: {x: 1.5, w: 2}, fetch: {h: 40.5, dx: 108, dw: 60.75}}

forward_and_gradient_fetched_apart:
  about: A step that fetches no gradient leaves nothing behind for the next one's backward.
  rules: [step.fetch, grad.saved-values]
  program: |
    x = data(float)
    h, i = x, 0
    while i < 2:
        h, i = h * h, i + 1
    dx = grad(h, x)
  steps:
    - {feed: {x: 3}, fetch: {h: 81}}
    - {feed: {x: 2}, fetch: {dx: 32}}
    - {feed: {x: -1}, fetch: {h: 1, dx: -4}}
