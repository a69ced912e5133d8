batch_norm_in_cond:
  about: batch_norm trains inside a branch, and its statistics move only when the branch runs.
  rules: [batch-norm.statistics, grad.saved-values, branch.gradient]
  origin: https://github.com/PaddlePaddle/Paddle/pull/60270
  program: |
    x = data(float[2, 1])
    train = data(bool)
    scale = parameter(float[1], init=2)
    bias = parameter(float[1], init=1)
    mu = variable(float[1], init=0)
    sigma = variable(float[1], init=1)
    if train:
        y = batch_norm(x, mu, sigma, scale, bias, momentum=0.5, eps=9)
    else:
        y = batch_norm(x, mu, sigma, scale, bias, training=False, eps=0.5)
    dx, dscale, dbias = grad(y * [[1], [3]], [x, scale, bias])
  steps:
    - feed: {x: [[2], [10]], train: true}
      fetch: {y: [[-0.6], [2.6]], dx: [[-0.144], [0.144]], dscale: 1.6, dbias: 4}
      state: {mu: 3, sigma: 8.5}
    - feed: {x: [[6], [9]], train: false}
      fetch: {y: [[3], [5]], dscale: 7, dbias: 4}
      state: {mu: 3, sigma: 8.5}

batch_norm_of_one_element_in_cond:
  about: With one element per channel and skip_single, batch_norm is the identity, backward too.
  rules: [batch-norm.statistics, grad.saved-values]
  origin: https://github.com/PaddlePaddle/Paddle/pull/60270
  program: |
    x = data(float[1, 2, 1, 1])
    p = data(bool)
    mu = variable(float[2], init=0)
    sigma = variable(float[2], init=1)
    y = x * 2
    if p:
        y = batch_norm(y, mu, sigma, skip_single=True)
    dx = grad(y * y, x)
  steps:
    - feed: {x: [[[[1]], [[3]]]], p: true}
      fetch: {y: [[[[2]], [[6]]]], dx: [[[[8]], [[24]]]]}
      state: {mu: 0, sigma: 1}
