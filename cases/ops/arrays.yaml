# The array ops on each kind of element.

array_of_integer_scalars:
  about: An array keeps its elements' dtype and rank 0, and stacks them to a vector.
  rules: [op.integer, op.rank-zero, array.value, array.stack]
  dtypes: [f32]
  program: |
    n = data(i64)
    a = array_write(array_write(array(i64), 0, n), 1, n + 2)
    last, length, stacked = array_read(a, 1), array_length(a), array_stack(a)
  steps:
    - feed: {n: 9007199254740993}
      fetch: {last: 9007199254740995, length: 2, stacked: [9007199254740993, 9007199254740995]}

array_read_of_unequal_elements:
  about: Elements of a dynamic type may differ in size, and each gradient has its own element's.
  rules: [op.dynamic-shape, op.zero-size, op.gradient, array.gradient]
  program: |
    x = data(float[3])
    a = array_write(array_write(array_write(array(float[None]), 0, x[:2]), 1, x[:0]), 2, x)
    i = data(i64)
    y = array_read(a, i)
    dx = grad(y * y, x)
  steps:
    - feed: {x: [1, 2, 3], i: 0}
      fetch: {y: [1, 2], dx: [2, 4, 0]}
    - feed: {i: 1}
      fetch: {y: {shape: [0]}, dx: [0, 0, 0]}

array_stack_gradient_by_row:
  about: Each element gets its own row of the seed.
  rules: [op.gradient, array.gradient, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    a = data(float[2])
    b = data(float[2])
    stacked = array_stack(array_write(array_write(array(float[2]), 0, a), 1, b))
    da, db = grad(stacked, [a, b], seeds=[[1, 2], [3, 4]])
  steps:
    - feed: {a: [2, 1], b: [-3, 4]}
      fetch: {da: [1, 2], db: [3, 4]}
