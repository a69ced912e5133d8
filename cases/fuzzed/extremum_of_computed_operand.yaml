min_of_a_fused_operand:
  about: The gradient of a min finds its element, however the operand would round if computed again.
  rules: [op.gradient]
  program: |
    x = data(float[3, 2])
    b = data(float[2])
    dx = grad(min(x * (2 - b * b), axis=0), x)
  steps:
    - feed: {x: [[-2, 3], [4, -5], [6, -7]], b: [-1.23, -0.31]}
      fetch: {dx: [[0.4871, 0], [0, 0], [0, 1.9039]]}
