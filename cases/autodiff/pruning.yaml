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
