# An op that writes state as it runs, inside regions.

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

batch_norm_in_for:
  about: Each trip moves the statistics once, and is differentiated with its own batch's.
  rules: [batch-norm.statistics, state.effects, loop.gradient]
  program: |
    x = data(float[3, 1])
    scale = parameter(float[1], init=2)
    mu = variable(float[1], init=0)
    sigma = variable(float[1], init=1)
    h = x
    for i in range(2):
        h = batch_norm(h * x, mu, sigma, scale, momentum=0.75)
    dx, dscale = grad(h * [[1], [3], [-2]], [x, scale])
  steps:
    - feed: {x: [[1], [2], [-0.5]]}
      fetch: {dx: [[-0.6048503459], [1.112926993], [3.241987162]], dscale: 3.736516728}
      state: {mu: 0.7910341682, sigma: 2.911823282}

batch_norm_in_while:
  about: A while trains batch_norm's scale and bias, and without trips it leaves the statistics alone.
  rules: [batch-norm.statistics, loop.zero-trips]
  program: |
    x = data(float[3, 1])
    n = data(i64)
    scale = parameter(float[1], init=2)
    bias = parameter(float[1], init=1)
    mu = variable(float[1], init=0)
    sigma = variable(float[1], init=1)
    h, i = x, 0
    while i < n:
        h, i = batch_norm(h, mu, sigma, scale, bias, momentum=0.75), i + 1
    minimize(sum(h * [[1], [3], [-2]]), sgd(0.25))
  steps:
    - {feed: {x: [[2], [10], [3]], n: 0}, state: {mu: 0, sigma: 1, scale: 2, bias: 1}}
    - feed: {n: 2}
      state: {mu: 1.1875, sigma: 3.937499211, scale: 0.8760956212, bias: 0.5}

inference_before_training_keeps_its_statistics:
  about: The backward of an inference batch_norm uses the statistics from before a branch moved them.
  rules: [batch-norm.statistics, state.snapshot]
  program: |
    x = data(float[2, 1])
    p = data(bool)
    mu = variable(float[1], init=1)
    sigma = variable(float[1], init=4)
    y = batch_norm(x, mu, sigma, training=False)
    if p:
        batch_norm(x, mu, sigma, momentum=0.75)
    dx = grad(y * y, x)
  steps:
    - feed: {x: [[2], [10]], p: true}
      fetch: {dx: [[0.49999875], [4.49998875]]}
      state: {mu: 2.25, sigma: 7}

empty_batch_in_branch:
  about: An empty batch in a branch leaves the statistics alone and gives the scale a zero gradient.
  rules: [batch-norm.statistics, op.zero-size, grad.saved-values]
  program: |
    x = data(float[0, 2])
    p = data(bool)
    scale = parameter(float[2], init=[2, 3])
    mu = variable(float[2], init=[4, 5])
    sigma = variable(float[2], init=[6, 7])
    if p:
        y = batch_norm(x, mu, sigma, scale)
    else:
        y = x * scale
    dx, dscale = grad(y, [x, scale])
  steps:
    - feed: {x: {shape: [0, 2]}, p: true}
      fetch: {dx: {shape: [0, 2]}, dscale: 0}
      state: {mu: [4, 5], sigma: [6, 7]}

batch_norm_per_place:
  about: Each place normalises by its own shard, and place 0's statistics are kept.
  rules: [batch-norm.statistics, parallel.state, parallel.gradient]
  program: |
    x = data(float[6, 1])
    scale = parameter(float[1], init=2)
    mu = variable(float[1], init=0)
    sigma = variable(float[1], init=1)
    with parallel_do(x, places=2) as xs:
        y = batch_norm(xs, mu, sigma, scale, momentum=0.75)
    dscale = grad(y * [[1], [3], [-2], [2], [-1], [4]], scale)
  steps:
    - feed: {x: [[1], [10], [7], [4], [-2], [5]]}
      fetch: {dscale: 7.267105155}
      state: {mu: 1.5, sigma: 4.25}
