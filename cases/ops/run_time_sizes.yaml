# reshape, broadcast_to and full, with sizes that are values.

reshape_to_run_time_size:
  about: A size may be fed, stand beside a -1, and differ in the next step.
  rules: [op.value, op.dynamic-shape]
  since: 2
  program: |
    x = data(float[4])
    n = data(i32)
    y = reshape(x, [n, -1])
  steps:
    - feed: {x: [1, 2, 3, 4], n: 2}
      fetch: {y: [[1, 2], [3, 4]]}
    - feed: {x: [1, 2, 3, 4], n: 1}
      fetch: {y: [[1, 2, 3, 4]]}

broadcast_to_run_time_size:
  about: A fed size sets the number of repeats, and the gradient sums over them.
  rules: [op.value, op.gradient, op.dynamic-shape]
  since: 2
  program: |
    x = data(float[2])
    n = data(i64)
    y = broadcast_to(x, [n, 2])
    dx = grad(y * y, x)
  steps:
    - feed: {x: [1, 2], n: 3}
      fetch: {y: [[1, 2], [1, 2], [1, 2]], dx: [6, 12]}
    - feed: {x: [1, 2], n: 1}
      fetch: {y: [[1, 2]], dx: [2, 4]}

full_of_run_time_size:
  about: A size may be computed from another tensor's, and may be 0.
  rules: [op.value, op.dynamic-shape, op.zero-size]
  since: 2
  program: |
    x = data(float[None])
    y = full([2, dim(x, 0) - 1], x[0])
  steps:
    - feed: {x: [5, 6, 7]}
      fetch: {y: [[5, 5], [5, 5]]}
    - feed: {x: [5]}
      fetch: {y: {shape: [2, 0]}}

gradient_through_run_time_sizes:
  about: A gradient returns to the operand's own shape, through reshape and through full.
  rules: [op.gradient, op.dynamic-shape]
  since: 2
  program: |
    x = data(float[None, 2])
    v = data(float)
    n = dim(x, 0)
    y = reshape(x, [2, n]) * full([n], v) * [[1], [10]]
    dx, dv = grad(y, [x, v])
  steps:
    - feed: {x: [[1, 2], [3, 4], [5, 6]], v: 2}
      fetch: {dx: [[2, 2], [2, 20], [20, 20]], dv: 156}
    - feed: {x: [[1, 2]], v: 3}
      fetch: {dx: [[3, 30]], dv: 21}
