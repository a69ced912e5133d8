# The backward of array_stack is an op of its own, which needs a gradient rule in turn.

second_derivative_through_array_stack:
  about: A gradient through array_stack is differentiable.
  rules: [grad.higher-order, array.stack, array.gradient]
  program: |
    x = data(float[2])
    rows = array_stack(array_write(array(float[2]), 0, x))
    dx = grad(rows * rows * rows, x)
    ddx = grad(dx, x)
  steps:
    - {feed: {x: [2, 3]}, fetch: {dx: [12, 27], ddx: [12, 18]}}
