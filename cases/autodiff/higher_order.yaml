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
