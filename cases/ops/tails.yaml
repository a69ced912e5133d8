# Gradients far out, where a rule that reuses a rounded result loses every digit.

expm1_gradient_in_the_tail:
  about: The derivative of expm1 is exp, also where expm1 rounds to -1.
  rules: [op.tails]
  origin: https://github.com/jax-ml/jax/issues/39794
  since: 2
  program: |
    x = data(float[2])
    dx = grad(expm1(x), x)
    ratio = dx / exp(x)
  steps:
    - feed: {x: [-10, -40]}
      fetch: {ratio: [1, 1]}

exp_and_log_gradients_in_the_tails:
  about: The gradients of exp, log, log1p and sqrt keep their digits at both ends of the range.
  rules: [op.tails]
  since: 2
  dtypes: [f32]
  tolerance: {rtol: 1e-4, atol: 0}
  program: |
    x = data(float[2])
    y = data(float[2])
    of_exp = grad(exp(x), x)
    of_log, of_log1p, of_sqrt = grad(log(y), y), grad(log1p(y), y), grad(sqrt(y), y)
  steps:
    - feed: {x: [-60, 60], y: [4e-30, 1e30]}
      fetch:
        of_exp: [8.756510763e-27, 1.14200739e+26]
        of_log: [2.5e29, 1e-30]
        of_log1p: [1, 1e-30]
        of_sqrt: [2.5e14, 5e-16]

sigmoid_gradient_in_the_lower_tail:
  about: Far below zero, sigmoid and its gradient are exp, and not a difference that rounds to 0.
  rules: [op.tails]
  since: 2
  dtypes: [f32]
  tolerance: {rtol: 1e-4, atol: 0}
  program: |
    x = data(float[2])
    y = sigmoid(x)
    dx = grad(y, x)
  steps:
    - feed: {x: [-12, -40]}
      fetch:
        y: [6.144174602e-06, 4.248354255e-18]
        dx: [6.144136851e-06, 4.248354255e-18]

unlikely_class_keeps_its_gradient:
  about: A class that is 40 below the likeliest has a tiny share, and a tiny gradient of the loss.
  rules: [op.tails]
  since: 2
  dtypes: [f32]
  tolerance: {rtol: 1e-4, atol: 0}
  program: |
    x = data(float[3])
    shares = softmax(x)
    dx = grad(cross_entropy(x, 1), x)
  steps:
    - feed: {x: [5, -15, -35]}
      fetch:
        shares: [0.9999999979, 2.061153618e-09, 4.248354247e-18]
        dx: [0.9999999979, -0.9999999979, 4.248354247e-18]
