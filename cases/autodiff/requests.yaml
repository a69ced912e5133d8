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
