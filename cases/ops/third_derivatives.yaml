# Third derivatives of fused ops, whose hand-written rules often stop at the second.

layer_norm_third_derivative:
  about: The statistics of layer_norm stay functions of the input at the third order.
  rules: [op.higher-order]
  origin: https://github.com/pytorch/pytorch/issues/186256
  since: 2
  program: |
    x = data(float[4])
    v = data(float[4])
    u = data(float[4])
    t = data(float)
    y = sum(layer_norm(x + t * v) * u)
    d1 = grad(y, t)
    d2 = grad(d1, t)
    d3 = grad(d2, t)
  steps:
    - feed: {x: [1, 2, 4, -1], v: [1, -2, 0.5, 3], u: [2, -1, 3, 1], t: 0}
      fetch: {d1: 4.13890692, d2: 3.730048038, d3: -3.1890188107}

batch_norm_third_derivative:
  about: The statistics of a batch stay functions of the input at the third order, beside a moving scale.
  rules: [op.higher-order]
  since: 2
  program: |
    x = data(float[4])
    v = data(float[4])
    u = data(float[4])
    t = data(float)
    stored_mean = variable(float[1], init=0)
    stored_var = variable(float[1], init=1)
    batch, scale = reshape(x + t * v, [4, 1]), reshape(1 + t, [1])
    y = sum(reshape(batch_norm(batch, stored_mean, stored_var, scale, scale), [4]) * u)
    d1 = grad(y, t)
    d2 = grad(d1, t)
    d3 = grad(d2, t)
  steps:
    - feed: {x: [1, 2, 4, -1], v: [1, -2, 0.5, 3], u: [2, -1, 3, 1], t: 0}
      fetch: {d1: 11.08035462, d2: 12.00786188, d3: 8.001125303}

softmax_third_derivative:
  about: The result that the rules of softmax reuse stays a function of the input at the third order.
  rules: [op.higher-order]
  since: 2
  program: |
    x = data(float[4])
    v = data(float[4])
    u = data(float[4])
    t = data(float)
    y = sum(softmax(x + t * v) * u)
    d1 = grad(y, t)
    d2 = grad(d1, t)
    d3 = grad(d2, t)
  steps:
    - feed: {x: [0.5, -1, 1.5, 0.25], v: [1, -2, 0.5, 1.5], u: [2, -1, 3, 1], t: 0}
      fetch: {d1: 0.1484422643, d2: -1.234818089, d3: 2.535261058}

cross_entropy_third_derivative:
  about: The softmax inside the gradients of cross_entropy and log_softmax is differentiable twice more.
  rules: [op.higher-order]
  since: 2
  program: |
    x = data(float[4])
    v = data(float[4])
    u = data(float[4])
    t = data(float)
    y = cross_entropy(x + t * v, 1) + sum(log_softmax(x + t * u) * v)
    d1 = grad(y, t)
    d2 = grad(d1, t)
    d3 = grad(d2, t)
  steps:
    - feed: {x: [0.5, -1, 1.5, 0.25], v: [1, -2, 0.5, 1.5], u: [2, -1, 3, 1], t: 0}
      fetch: {d1: 7.383667282, d2: -0.603842198, d3: 0.9926842087}

activations_third_derivative:
  about: The fused gradients of gelu, sigmoid and tanh are differentiable twice more.
  rules: [op.higher-order]
  since: 2
  program: |
    x = data(float[3])
    t = data(float[3])
    moved = x + t
    y = gelu(moved[0]) + sigmoid(moved[1]) + tanh(moved[2])
    d1 = grad(y, t)
    d2 = grad(d1, t)
    d3 = grad(d2, t)
  steps:
    - feed: {x: [0.75, -0.5, 0.25], t: 0}
      fetch:
        d1: [0.9992257217, 0.2350037122, 0.9400148488]
        d2: [0.4328850587, 0.05755679485, -0.4604543588]
        d3: [-0.7763699423, -0.09635675629, -1.541708101]

prod_third_derivative:
  about: The third derivative of prod is exact, with no zero among the factors and with two.
  rules: [op.higher-order]
  since: 2
  program: |
    x = data(float[4])
    v = data(float[4])
    t = data(float)
    y = prod(x + t * v)
    d1 = grad(y, t)
    d2 = grad(d1, t)
    d3 = grad(d2, t)
  steps:
    - {feed: {x: [1, 2, 4, -1], v: [1, -2, 0.5, 3], t: 0}, fetch: {d1: 23, d2: 22, d3: -138}}
    - {feed: {x: [0, 2, 0, -1]}, fetch: {d1: 0, d2: -2, d3: 24}}

prod_higher_derivatives_with_moving_seeds:
  about: Along the first of three axes, prod is differentiated four times, with seeds that depend on x.
  rules: [op.higher-order]
  since: 2
  program: |
    x = data(float[4, 1, 2])
    d1 = grad(prod(x, axis=0), x)
    d2 = grad(d1 * x * x, x)
    d3 = grad(d2 * (x + 1), x)
    d4 = grad(d3 * (x + 2), x)
  steps:
    - feed: {x: [[[1, 0.5]], [[2, 1.5]], [[0.5, 0]], [[3, 1]]]}
      fetch:
        d1: [[[3, 0]], [[1.5, 0]], [[6, 0.75]], [[1, 0]]]
        d3: [[[191.25, 5.25]], [[113.75, 2.25]], [[317, 23.25]], [[85.75, 3]]]
        d4: [[[2000, 138.5]], [[1271.75, 68.5]], [[2936, 315.25]], [[976, 89]]]
