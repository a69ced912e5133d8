array_captured_by_nested_loops:
  about: An inner loop reads an outer array without a gradient, and the loop around it writes a copy.
  rules: [array.gradient, region.nesting, region.capture]
  program: |
    x = data(float)
    a = array_write(array(float), 0, x)
    y = x
    for i in range(2):
        for j in range(1):
            y = y * stop_gradient(array_read(a, 0))
        y = y + sum(array_stack(array_write(a, 0, y)))
    dx = grad(y, x)
  dtypes: [f32]
  steps:
    - {feed: {x: 3}, fetch: {y: 108, dx: 36}}
