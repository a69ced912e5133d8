# Which ops get a backward, by each of the three routes and in each kind of region.

skip_vjp_relu_count:
  about: Of two chained relus, only the one above the re-enabled value gets a backward.
  rules: [prune.path, prune.flag, prune.re-enable, grad.append-backward]
  origin: https://github.com/PaddlePaddle/Paddle/pull/63113
  program: |
    x = data(float[2, 2])
    x.stop_gradient = True
    y = relu(x)
    y.stop_gradient = False
    loss = mean(relu(y + 1))
    append_backward(loss)
    dy = y.grad
  ops: {relu_grad: 1, mean_grad: 1}
  steps:
    - feed: {x: [[1, -2], [3, 4]]}
      fetch: {loss: 3, dy: 0.25}

skip_vjp_control:
  about: With a differentiable input, both relus get a backward.
  rules: [prune.path, grad.append-backward]
  program: |
    x = data(float[2, 2])
    loss = mean(relu(relu(x) + 1))
    append_backward(loss)
    dx = x.grad
  ops: {relu_grad: 2}
  steps:
    - feed: {x: [[1, -2], [3, 4]]}
      fetch: {dx: [[0.25, 0], [0.25, 0.25]]}

skip_vjp_in_branch:
  about: Pruning applies inside a branch as it does at top level.
  rules: [prune.path, prune.propagation, branch.gradient]
  program: |
    x = data(float[2])
    x.stop_gradient = True
    w = data(float[2])
    p = data(bool)
    if p:
        y = relu(relu(x) * w)
    else:
        y = w * 5
    dw = grad(y, w)
  ops: {relu_grad: 1}
  steps:
    - feed: {x: [1, 2], w: [3, 4], p: true}
      fetch: {y: [3, 8], dw: [1, 2]}
    - feed: {p: false}
      fetch: {dw: 5}

skip_vjp_before_first_parameter:
  about: Neither the activation nor the collective below the first parameter gets a backward.
  rules: [prune.path, prune.propagation, parallel.all-sum]
  origin: https://github.com/PaddlePaddle/Paddle/pull/63113
  program: |
    x = data(float[2, 2])
    x.stop_gradient = True
    w1 = parameter(float[2, 2], init=[[1, 2], [3, -4]])
    w2 = parameter(float[2, 1], init=[[1], [2]])
    with parallel_do(x, places=2) as xs:
        total = all_sum(xs)
        y = relu(relu(total) @ w1) @ w2
    loss = mean(y)
    minimize(loss, sgd(0.125))
  ops: {relu_grad: 1, matmul_grad: 2, all_sum_grad: 0}
  steps:
    - feed: {x: [[1, 3], [1, -1]]}
      fetch: {loss: 8}
      state: {w1: [[0.75, 2], [2.75, -4]], w2: [[0], [2]]}

grad_skips_unrequested_input:
  about: grad builds no backward for an op that only an unrequested input reaches.
  rules: [prune.path]
  program: |
    x = data(float[2])
    w = data(float[2])
    dw = grad(tanh(tanh(x) * w), w)
  ops: {tanh_grad: 1}
  steps:
    - {feed: {x: [0.5, -1], w: [2, 0.75]}, fetch: {dw: [0.2172735018, -0.5586289802]}}

grad_skips_side_output:
  about: An op that the requested value reaches, but that leads to no target, gets no backward.
  rules: [prune.path]
  program: |
    x = data(float[2])
    h = sin(x)
    metric = sin(h)
    dx = grad(h * x, x)
  ops: {sin_grad: 1}
  steps:
    - feed: {x: [0.5, -1]}
      fetch: {metric: [0.461269555, -0.7456241417], dx: [0.9182168195, -1.381773291]}

grad_skips_ops_below_intermediate:
  about: The backward ends at the requested intermediate.
  rules: [prune.path, grad.intermediate]
  program: |
    x = data(float[2])
    h = tanh(tanh(x))
    dh = grad(tanh(h), h)
  ops: {tanh_grad: 1}
  steps:
    - {feed: {x: [0.5, -1]}, fetch: {dh: [0.8344882743, 0.6793383143]}}

shared_op_gets_one_backward:
  about: An op with several users gets one backward, from the sum of their gradients.
  rules: [prune.path, grad.total]
  program: |
    x = data(float[2])
    h = tanh(x)
    dx = grad(sin(h) + h * h, x)
  ops: {tanh_grad: 1, sin_grad: 1}
  steps:
    - {feed: {x: [0.5, -1]}, fetch: {dx: [1.430819669, -0.3357491047]}}

append_backward_skips_no_grad_input:
  about: append_backward builds nothing for the ops that only an input in no_grad reaches.
  rules: [prune.path, prune.no-grad, grad.append-backward]
  program: |
    x = data(float[2])
    w = parameter(float[2], init=[0.5, 2])
    append_backward(sum(exp(x) * exp(w)), no_grad=[x])
    dw = w.grad
  ops: {exp_grad: 1}
  steps:
    - {feed: {x: [1, -1.5]}, fetch: {dw: [4.48168907, 1.648721271]}}

minimize_skips_differentiable_input:
  about: minimize requests no input, even one that does not stop gradients.
  rules: [prune.path, optimizer.selection]
  program: |
    x = data(float[2])
    w = parameter(float[2], init=[0.5, 2])
    minimize(sum(relu(relu(x) * w)), sgd(0.25))
  ops: {relu_grad: 1}
  steps:
    - {feed: {x: [1, 3]}, state: {w: [0.25, 1.25]}}

grad_prunes_both_branches:
  about: Each branch is pruned on its own, and the count covers both, whichever runs.
  rules: [prune.path, branch.gradient]
  program: |
    x = data(float)
    w = data(float)
    if x > 0:
        y = sin(sin(x) * w)
    else:
        y = sin(w) * sin(x)
    dw = grad(y, w)
  ops: {sin_grad: 2}
  steps:
    - {feed: {x: 0.5, w: 2}, fetch: {dw: 0.2754111761}}
    - {feed: {x: -1}, fetch: {dw: 0.3501754884}}

append_backward_prunes_in_branch:
  about: append_backward builds nothing in a branch for an op on a variable.
  rules: [prune.path, prune.propagation, grad.append-backward]
  program: |
    x = data(float[2])
    p = data(bool)
    s = variable(float[2], init=[0.5, -1])
    if p:
        loss = sum(tanh(s) * tanh(x))
    else:
        loss = sum(x * s)
    append_backward(loss)
    dx = x.grad
  ops: {tanh_grad: 1}
  steps:
    - {feed: {x: [0.25, 2], p: true}, fetch: {dx: [0.4343969897, -0.05380725532]}}
    - {feed: {p: false}, fetch: {dx: [0.5, -1]}}

minimize_prunes_in_branch:
  about: minimize builds nothing in a branch for the ops of a frozen parameter.
  rules: [prune.path, prune.flag, optimizer.selection]
  program: |
    p = data(bool)
    frozen = parameter(float, init=0.5)
    frozen.stop_gradient = True
    w = parameter(float, init=0.25)
    if p:
        loss = exp(exp(frozen) * w)
    else:
        loss = w * exp(frozen)
    minimize(loss, sgd(0.125))
  ops: {exp_grad: 1}
  steps:
    - {feed: {p: true}, state: {frozen: 0.5, w: -0.06121813187}}
    - {feed: {p: false}, state: {frozen: 0.5, w: -0.2673082907}}

grad_prunes_in_while:
  about: In a while, a carry that only an unrequested input reaches gets no backward.
  rules: [prune.path, prune.per-result]
  program: |
    x = data(float)
    w = data(float)
    a, h, i = x, w, 0
    while i < 2:
        a = tanh(a)
        h = tanh(h * a)
        i += 1
    dw = grad(h, w)
  ops: {tanh_grad: 1}
  steps:
    - feed: {x: 1.5, w: 0.75}
      fetch: {h: 0.4008396486, dw: 0.3554877354}

append_backward_prunes_in_while:
  about: append_backward builds nothing in a loop body for an op on a stopped input.
  rules: [prune.path, prune.propagation, grad.append-backward]
  program: |
    x = data(float[2])
    x.stop_gradient = True
    w = data(float[2])
    h, i = w, 0
    while i < 2:
        h = relu(h * relu(x) + 1)
        i += 1
    append_backward(sum(h))
    dw = w.grad
  ops: {relu_grad: 1}
  steps:
    - {feed: {x: [2, 3], w: [1, -4]}, fetch: {dw: [4, 0]}}

minimize_prunes_in_while:
  about: minimize builds nothing for a carry that only reports on the run.
  rules: [prune.path, prune.per-result, optimizer.selection]
  program: |
    w = parameter(float, init=0.5)
    h, report, i = 1.0, 0.0, 0
    while i < 3:
        h = sin(h + w)
        report += sin(h)
        i += 1
    minimize(h, sgd(0.5))
  ops: {sin_grad: 1}
  steps:
    - {fetch: {report: 2.520141821}, state: {w: 0.4604137368}}

grad_prunes_in_for:
  about: no_grad on a captured value prunes the ops that it feeds in a loop body.
  rules: [prune.path, prune.no-grad]
  program: |
    x = data(float)
    gate = x * x
    h = x
    for i in range(3):
        h = tanh(h) + tanh(gate)
    dx = grad(h, x, no_grad=[gate])
  ops: {tanh_grad: 1}
  steps:
    - {feed: {x: 0.5}, fetch: {dx: 0.2572388487}}

append_backward_prunes_in_for:
  about: append_backward builds nothing for an op on the loop's index.
  rules: [prune.path, prune.propagation, grad.append-backward]
  program: |
    x = data(float)
    h = x
    for i in range(3):
        h = sin(h + sin(astype(i, float)))
    append_backward(h)
    dx = x.grad
  ops: {sin_grad: 1}
  steps:
    - {feed: {x: 0.25}, fetch: {dx: -0.1000192849}}

minimize_prunes_in_for:
  about: minimize builds nothing for the part of a recurrence that prepares its input.
  rules: [prune.path, optimizer.selection]
  program: |
    xs = data(float[3])
    w = parameter(float, init=0.5)
    h = 0.25
    for t in range(3):
        h = tanh(w * h + tanh(xs[t]))
    minimize(h, sgd(0.5))
  ops: {tanh_grad: 1}
  steps:
    - feed: {xs: [1, -0.5, 0.25]}
      fetch: {h: 0.1891849095}
      state: {w: 0.3676075055}

grad_prunes_in_parallel_do:
  about: A gradient for the split tensor alone builds nothing for the ops on a shared value.
  rules: [prune.path, parallel.gradient]
  program: |
    x = data(float[4])
    w = data(float)
    with parallel_do(x, places=2) as xs:
        y = sin(xs) * sin(w)
    dx = grad(y, x)
  ops: {sin_grad: 1}
  steps:
    - {feed: {x: [0.5, 1, -2, 3], w: 0.75}, fetch: {dx: [
         0.5981942893, 0.3682909938, -0.2836618137, -0.6748172578]}}

append_backward_prunes_in_parallel_do:
  about: A flag set inside parallel_do prunes the ops below it there.
  rules: [prune.path, prune.flag, grad.append-backward]
  program: |
    x = data(float[4])
    with parallel_do(x, places=2) as xs:
        weight = exp(xs)
        weight.stop_gradient = True
        y = weight * exp(xs)
    append_backward(sum(y))
    dx = x.grad
  ops: {exp_grad: 1}
  steps:
    - {feed: {x: [0.5, 1, -1, 0.25]}, fetch: {dx: [2.718281828, 7.389056099, 0.1353352832,
                                                   1.648721271]}}

minimize_prunes_in_parallel_do:
  about: A parameter in no_grad takes its layer's backward with it, on every place.
  rules: [prune.path, prune.no-grad, optimizer.selection]
  program: |
    x = data(float[4])
    low = parameter(float, init=0.5)
    high = parameter(float, init=1.5)
    with parallel_do(x, places=2) as xs:
        y = tanh(tanh(xs * low) * high)
    minimize(sum(y), sgd(0.25), no_grad=[low])
  ops: {tanh_grad: 1}
  steps:
    - {feed: {x: [0.5, 1, -2, 3]}, state: {low: 0.5, high: 1.383577306}}

re_enabled_value_in_branch:
  about: Of two chained relus in a branch, only the one above the re-enabled value gets a backward.
  rules: [prune.re-enable, prune.path, grad.append-backward]
  program: |
    x = data(float[2])
    x.stop_gradient = True
    p = data(bool)
    if p:
        y = relu(x)
        y.stop_gradient = False
        loss = mean(relu(y + 1))
    else:
        loss = mean(x)
    append_backward(loss)
  ops: {relu_grad: 1}
  steps:
    - {feed: {x: [3, -2], p: true}, fetch: {loss: 2.5}}

re_enabled_value_enters_loop:
  about: A re-enabled value gives the loop above it a backward, and the op below it none.
  rules: [prune.re-enable, prune.path, grad.append-backward]
  program: |
    x = data(float)
    x.stop_gradient = True
    start = tanh(x)
    start.stop_gradient = False
    h = start
    for i in range(2):
        h = tanh(h)
    append_backward(h)
    dstart = start.grad
  ops: {tanh_grad: 1}
  steps:
    - {feed: {x: 0.75}, fetch: {dstart: 0.507140023}}

re_enabled_result_of_while:
  about: A loop below a re-enabled value gets no backward at all.
  rules: [prune.re-enable, prune.path, grad.append-backward]
  program: |
    x = data(float)
    x.stop_gradient = True
    h, i = x, 0
    while i < 2:
        h, i = sin(h), i + 1
    h.stop_gradient = False
    append_backward(sin(h))
    dh = h.grad
  ops: {sin_grad: 1}
  steps:
    - {feed: {x: 1.25}, fetch: {dh: 0.6874499683}}

re_enabled_shard:
  about: A value re-enabled inside parallel_do is a leaf for a grad on that place.
  rules: [prune.re-enable, prune.path, parallel.grad-inside]
  program: |
    x = data(float[4])
    x.stop_gradient = True
    with parallel_do(x, places=2) as xs:
        h = tanh(xs)
        h.stop_gradient = False
        dh = grad(tanh(h), h)
  ops: {tanh_grad: 1}
  steps:
    - {feed: {x: [0.5, 1, -2, 0.25]}, fetch: {dh: [0.8135416952, 0.58781675, 0.4433825417,
                                                   0.9423345963]}}

minimize_ignores_re_enabled_value:
  about: A re-enabled value is no parameter, so minimize builds no backward towards it.
  rules: [prune.path, prune.re-enable, optimizer.selection]
  program: |
    x = data(float)
    x.stop_gradient = True
    w = parameter(float, init=0.5)
    h = x * x
    h.stop_gradient = False
    minimize(sin(sin(h) * w), sgd(0.5))
  ops: {sin_grad: 1}
  steps:
    - {feed: {x: 1.25}, state: {w: 0.06121969519}}

unused_branch_result_is_pruned:
  about: The ops behind a branch result that the target does not use get no backward.
  rules: [prune.per-result, prune.path]
  program: |
    x = data(float)
    if x > 0:
        y, extra = exp(x), exp(x * x)
    else:
        y, extra = x * x, exp(x)
    dx = grad(y, x)
  ops: {exp_grad: 1}
  steps:
    - {feed: {x: 0.5}, fetch: {extra: 1.284025417, dx: 1.648721271}}
    - {feed: {x: -1}, fetch: {extra: 0.3678794412, dx: -2}}

activity_needs_three_trips:
  about: A path that hops from carry to carry on successive trips gives each hop a backward.
  rules: [prune.per-result, loop.gradient]
  program: |
    x = data(float)
    a, b, c = 0.5, 0.25, 0.75
    for i in range(3):
        c = tanh(b)
        b = tanh(a)
        a = tanh(x)
    dx = grad(c, x)
  ops: {tanh_grad: 3}
  steps:
    - {feed: {x: 0.8}, fetch: {c: 0.5234235222, dx: 0.2688565407}}

usefulness_needs_three_trips:
  about: A carry that the target needs only through other carries is kept, and one that it never needs is not.
  rules: [prune.per-result, loop.gradient]
  program: |
    x = data(float)
    a, b, c, idle, i = x, x * x, x + 1, x - 1, 0
    while i < 3:
        a, b, c, idle = sin(b), sin(c), sin(c * x), sin(idle + a)
        i += 1
    dx = grad(a, x)
  ops: {sin_grad: 3}
  steps:
    - {feed: {x: 0.6}, fetch: {idle: 0.9788437543, dx: 0.6416516681}}

paths_are_static_in_loops:
  about: An op on a path gets a backward even if the loop makes too few trips to use the path.
  rules: [prune.path, loop.zero-trips]
  program: |
    x = data(float)
    n = data(i64)
    a, b = 0.5, 0.25
    for i in range(n):
        a, b = exp(b), x * x
    dx = grad(a + x, x)
  ops: {exp_grad: 1}
  steps:
    - {feed: {x: 0.5, n: 1}, fetch: {dx: 1}}
    - {feed: {n: 2}, fetch: {dx: 2.284025417}}

predicate_gets_no_backward:
  about: The float ops that only compute a predicate get no backward.
  rules: [prune.propagation, prune.path]
  program: |
    x = data(float)
    if tanh(x) > 0.5:
        y = tanh(x * x)
    else:
        y = x * x
    dx = grad(y, x)
  ops: {tanh_grad: 1}
  steps:
    - {feed: {x: 1.25}, fetch: {dx: 0.4031635107}}
    - {feed: {x: 0.25}, fetch: {dx: 0.5}}

loop_condition_gets_no_backward:
  about: The float ops of a loop's condition get no backward.
  rules: [loop.condition, prune.path]
  program: |
    x = data(float)
    h = x
    while exp(h) < 20:
        h = exp(h)
    dx = grad(h, x)
  ops: {exp_grad: 1}
  steps:
    - {feed: {x: 0.25}, fetch: {h: 3.611146878, dx: 4.636804375}}

inner_grad_prunes_enclosing_block:
  about: A grad in a branch gives a backward to the outer ops on its path, and to no others.
  rules: [grad.in-region, prune.path]
  program: |
    x = data(float)
    near = sin(x)
    far = sin(near)
    if x > 0:
        y = grad(near * x, x)
    else:
        y = far * x
  ops: {sin_grad: 1}
  steps:
    - {feed: {x: 0.5}, fetch: {y: 0.9182168195}}
    - {feed: {x: -0.5}, fetch: {y: 0.2306347775}}

pruning_in_nested_regions:
  about: A stopped input stays stopped two regions down.
  rules: [prune.path, region.nesting]
  program: |
    x = data(float)
    x.stop_gradient = True
    w = data(float)
    h = w
    for i in range(3):
        if i < 2:
            h = tanh(h + tanh(x))
        else:
            h = h * tanh(x)
    dw = grad(h, w)
  ops: {tanh_grad: 1}
  steps:
    - {feed: {x: 0.5, w: -0.25}, fetch: {dw: 0.2903255937}}

array_is_one_value_for_paths:
  about: A write to an array that is read gets a backward even if its own slot is not read.
  rules: [prune.path, array.gradient]
  program: |
    x = data(float)
    a = array_write(array(float), 0, sin(x))
    a = array_write(a, 1, sin(x * x))
    dx = grad(array_read(a, 0), x)
  ops: {sin_grad: 2}
  steps:
    - {feed: {x: 0.5}, fetch: {dx: 0.8775825619}}

state_write_gets_no_backward:
  about: The ops that only feed a write in a loop get no backward.
  rules: [prune.path, state.gradient]
  program: |
    x = data(float)
    s = variable(float, init=0.5)
    h = x
    for i in range(2):
        assign(s, tanh(h))
        h = tanh(h * s)
    dx = grad(h, x)
  ops: {tanh_grad: 1}
  steps:
    - feed: {x: 1.5}
      fetch: {dx: 0.1037171572}
      state: {s: 0.7043411164}

unused_parallel_result_is_pruned:
  about: A collective that only feeds a metric gets no backward.
  rules: [prune.per-result, parallel.all-sum]
  program: |
    x = data(float[4])
    with parallel_do(x, places=2) as xs:
        y = tanh(xs)
        metric = all_sum(tanh(y))
    dx = grad(y, x)
  ops: {tanh_grad: 1, all_sum_grad: 0}
  steps:
    - feed: {x: [0.5, 1, -2, 0.25]}
      fetch: {metric: [-0.3142598179, 0.882151211, -0.3142598179, 0.882151211], dx: [
         0.786447733, 0.4199743416, 0.07065082485, 0.9400148488]}
