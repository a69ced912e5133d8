# Matrix products.

matmul_of_matrices:
  about: Rows of the first matrix meet columns of the second.
  rules: [op.value, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    a = data(float[2, 3])
    b = data(float[3, 4])
    y = a @ b
  steps:
    - feed: {a: [[-3, 1, -1], [5, 4, -4]], b: [[2, 4, -4, -2], [1, 3, 5, -3], [-1, 3, -4, 1]]}
      fetch:
        y: [[-4, -12, 21, 2], [18, 20, 16, -26]]

matmul_with_vectors:
  about: A vector is a row on the left and a column on the right, and its axis is dropped.
  rules: [op.value, op.rank-zero]
  program: |
    m = data(float[2, 2])
    v = data(float[2])
    left, right, inner = v @ m, m @ v, v @ v
  steps:
    - feed: {m: [[1, 2], [3, 4]], v: [10, -1]}
      fetch: {left: [7, 16], right: [8, 26], inner: 101}

matmul_broadcasts_batches:
  about: The axes before the last two broadcast.
  rules: [op.broadcast]
  program: |
    a = data(float[2, 1, 1, 2])
    b = data(float[3, 2, 2])
    y = a @ b
  steps:
    - feed:
        a: [[[[5, 3]]], [[[2, 4]]]]
        b: [[[1, 5], [-1, -2]], [[3, 4], [2, -4]], [[-3, -1], [2, 3]]]
      fetch:
        y: [[[[2, 19]], [[21, 8]], [[-9, 4]]], [[[-2, 2]], [[14, -8]], [[2, 10]]]]

matmul_of_integers:
  about: An integer product is exact past 2**53.
  rules: [op.integer]
  dtypes: [f32]
  program: |
    a = data(i64[1, 2])
    b = data(i64[2, 2])
    y = a @ b
  steps:
    - feed: {a: [[134217729, 2]], b: [[134217729, -1], [3, 5]]}
      fetch: {y: [[18014398777917447, -134217719]]}

matmul_over_no_inner_elements:
  about: With an inner size of 0 the product is a matrix of zeros.
  rules: [op.zero-size]
  program: |
    a = data(float[2, 0])
    b = data(float[0, 3])
    y = a @ b
  steps:
    - feed: {a: {shape: [2, 0]}, b: {shape: [0, 3]}}
      fetch: {y: 0}

matmul_gradient:
  about: With square matrices, only the values show a missing transpose.
  rules: [op.gradient, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    a = data(float[2, 2])
    b = data(float[2, 2])
    da, db = grad(a @ b, [a, b], seeds=[[1, -2], [3, 5]])
  steps:
    - feed: {a: [[1, 2], [3, 4]], b: [[5, -1], [2, 7]]}
      fetch: {da: [[7, -12], [10, 41]], db: [[10, 13], [14, 16]]}

matmul_gradient_with_vectors:
  about: In a bilinear form each vector's gradient is a vector, and the matrix's an outer product.
  rules: [op.gradient, op.rank-zero]
  program: |
    u = data(float[2])
    m = data(float[2, 3])
    v = data(float[3])
    du, dm, dv = grad((u @ m) @ v + 10 * (u @ (m @ v)), [u, m, v])
  steps:
    - feed: {u: [-4, -1], m: [[-3, 1, 5], [4, 2, -2]], v: [-2, 3, -3]}
      fetch:
        du: [-66, 44]
        dm: [[88, -132, 132], [22, -33, 33]]
        dv: [88, -66, -198]

matmul_gradient_of_shared_weights:
  about: A matrix or a vector that a whole batch shares sums its gradient over the batch.
  rules: [op.gradient, op.broadcast]
  program: |
    x = data(float[2, 2, 3])
    w = data(float[3, 2])
    v = data(float[2])
    dx, dw, dv = grad(x @ w @ v, [x, w, v], seeds=[[1, -2], [3, 4]])
  steps:
    - feed:
        x: [[[2, -1, -3], [-2, -4, 1]], [[3, 4, 5], [2, -1, -4]]]
        w: [[-4, 5], [-2, -3], [4, 1]]
        v: [5, 4]
      fetch:
        dx: [[[0, -22, 24], [0, 44, -48]], [[0, -66, 72], [0, -88, 96]]]
        dw: [[115, 92], [75, 60], [-30, -24]]
        dv: [-146, 64]

matmul_gradient_of_dynamic_batch:
  about: A dynamic batch of size 1 broadcasts, and its gradient is summed.
  rules: [op.gradient, op.dynamic-shape, op.broadcast]
  program: |
    a = data(float[None, 1, 2])
    b = data(float[None, 2, 1])
    da, db = grad(a @ b, [a, b], seeds=[[[1]], [[10]]])
  steps:
    - feed: {a: [[[1, 2]], [[3, 4]]], b: [[[5], [6]], [[7], [8]]]}
      fetch: {da: [[[5, 6]], [[70, 80]]], db: [[[1], [2]], [[30], [40]]]}
    - feed: {a: [[[1, 2]]]}
      fetch: {da: [[[75, 86]]], db: [[[1], [2]], [[10], [20]]]}

matmul_gradient_of_empty_batch:
  about: Weights that meet no rows get zeros.
  rules: [op.gradient, op.zero-size]
  program: |
    x = data(float[0, 2])
    w = data(float[2, 3])
    dx, dw = grad(x @ w, [x, w])
  steps:
    - feed: {x: {shape: [0, 2]}, w: [[2, 5, -2], [-1, 4, 3]]}
      fetch: {dx: {shape: [0, 2]}, dw: 0}

matmul_second_order:
  about: One factor's gradient is a function of the other factor and of the seed.
  rules: [op.higher-order]
  program: |
    a = data(float[2, 3])
    b = data(float[3, 2])
    seed = data(float[2, 2])
    da = grad(a @ b, a, seeds=seed)
    dab, daseed = grad(da, [b, seed], seeds=a)
  steps:
    - feed: {a: [[2, -1, 1], [-2, -3, 4]], b: [[1, 5], [4, -3], [-1, 3]], seed: [[3, 2], [5, 4]]}
      fetch:
        dab: [[-4, -4], [-18, -14], [23, 18]]
        daseed: [[-3, 16], [-18, 11]]
