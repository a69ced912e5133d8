# Ops that move, pick and repeat elements.

reshape_in_row_major_order:
  about: Elements keep their row-major order, and -1 takes whatever size is left in this step.
  rules: [op.value, op.dynamic-shape, op.zero-size]
  program: |
    x = data(float[None, 3])
    y = reshape(x, [-1, 2])
  steps:
    - feed: {x: [[1, 2, 3], [4, 5, 6]]}
      fetch: {y: [[1, 2], [3, 4], [5, 6]]}
    - feed: {x: {shape: [0, 3]}}
      fetch: {y: {shape: [0, 2]}}

reshape_to_size_zero:
  about: A size of 0 means no elements, and not the operand's size on that axis.
  rules: [op.zero-size]
  program: |
    x = data(float[2, 0])
    y = reshape(x, [0, 5])
  steps:
    - feed: {x: {shape: [2, 0]}}
      fetch: {y: {shape: [0, 5]}}

reshape_after_permute_dims:
  about: A reshape follows the order of the elements, not their place in memory.
  rules: [op.value]
  dtypes: [f32]
  program: |
    x = data(i64[2, 3])
    y = reshape(permute_dims(x, [1, 0]), [6])
  steps:
    - feed: {x: [[1, 2, 3], [4, 5, 6]]}
      fetch: {y: [1, 4, 2, 5, 3, 6]}

reshape_to_and_from_rank_zero:
  about: One element changes rank either way, and its gradient changes back.
  rules: [op.rank-zero, op.gradient]
  program: |
    scalar = data(float)
    matrix = data(float[1, 1])
    raised, lowered = reshape(scalar, [1]), reshape(matrix, [])
    dscalar, dmatrix = grad(raised * lowered, [scalar, matrix])
  steps:
    - feed: {scalar: 2, matrix: [[5]]}
      fetch: {raised: [2], lowered: 5, dscalar: 5, dmatrix: [[2]]}

reshape_gradient:
  about: The seed goes back to the shape that the operand has in this step.
  rules: [op.gradient, op.dynamic-shape]
  program: |
    x = data(float[None, None])
    dx = grad(reshape(x, [3, 2]), x, seeds=[[1, 2], [3, 4], [5, 6]])
  steps:
    - feed: {x: [[2, -2, -4], [-3, 1, 3]]}
      fetch: {dx: [[1, 2, 3], [4, 5, 6]]}
    - feed: {x: [[-3, -2, 1, 5, 2, -4]]}
      fetch: {dx: [[1, 2, 3, 4, 5, 6]]}

permute_dims_in_a_cycle:
  about: Axis i of the result is axis axes[i] of the operand, and not the other way round.
  rules: [op.value, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    x = data(float[2, 2, 2])
    y = permute_dims(x, [1, 2, 0])
  steps:
    - feed: {x: [[[1, 2], [3, 4]], [[5, 6], [7, 8]]]}
      fetch: {y: [[[1, 5], [2, 6]], [[3, 7], [4, 8]]]}

permute_dims_gradient:
  about: The seed goes through the inverse permutation.
  rules: [op.gradient]
  program: |
    x = data(float[2, 2, 2])
    dx = grad(permute_dims(x, [2, 0, 1]), x, seeds=[[[1, 2], [3, 4]], [[5, 6], [7, 8]]])
  steps:
    - feed: {x: [[[-3, 3], [1, -2]], [[5, -4], [4, 2]]]}
      fetch: {dx: [[[1, 5], [2, 6]], [[3, 7], [4, 8]]]}

expand_dims_and_squeeze:
  about: Only the named axes of size 1 come and go, down to rank 0.
  rules: [op.value, op.rank-zero]
  program: |
    x = data(float[1, 2, 1])
    last, inner = expand_dims(x, axis=-1), expand_dims(x, axis=1)
    column, scalar = squeeze(x, axis=0), squeeze(x[:, 1:], axis=[0, 1, 2])
  steps:
    - feed: {x: [[[3], [4]]]}
      fetch: {last: [[[[3]], [[4]]]], inner: [[[[3], [4]]]], column: [[3], [4]], scalar: 4}

expand_dims_and_squeeze_gradient:
  about: The gradient keeps a dynamic axis that happens to have size 1.
  rules: [op.gradient, op.dynamic-shape]
  program: |
    x = data(float[None, None, 2])
    y = expand_dims(squeeze(x, axis=1), axis=2)
    dx = grad(y * y, x)
  steps:
    - feed: {x: [[[1, 2]], [[3, 4]]]}
      fetch: {y: [[[1], [2]], [[3], [4]]], dx: [[[2, 4]], [[6, 8]]]}
    - feed: {x: [[[5, 6]]]}
      fetch: {y: [[[5], [6]]], dx: [[[10, 12]]]}

broadcast_to_new_and_unit_axes:
  about: A tensor repeats along new leading axes and its own axes of size 1, no times included.
  rules: [op.value, op.broadcast, op.zero-size]
  program: |
    x = data(float[2, 1])
    y, empty = broadcast_to(x, [2, 2, 3]), broadcast_to(x, [2, 0])
  steps:
    - feed: {x: [[4], [-7]]}
      fetch: {y: [[[4, 4, 4], [-7, -7, -7]], [[4, 4, 4], [-7, -7, -7]]], empty: {shape: [2, 0]}}

broadcast_to_gradient:
  about: The seed is summed over each axis that was repeated in this step.
  rules: [op.gradient, op.broadcast, op.dynamic-shape]
  program: |
    x = data(float[None, None])
    dx = grad(broadcast_to(x, [2, 2, 2]), x, seeds=[[[1, 2], [4, 8]], [[16, 32], [64, 128]]])
  steps:
    - feed: {x: [[1, 2], [3, 4]]}
      fetch: {dx: [[17, 34], [68, 136]]}
    - feed: {x: [[1], [2]]}
      fetch: {dx: [[51], [204]]}
    - feed: {x: [[1, 2]]}
      fetch: {dx: [[85, 170]]}

concat_along_either_axis:
  about: Parts of different sizes join in the order given.
  rules: [op.value, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    a = data(float[2, 1])
    b = data(float[2, 2])
    across, down = concat([b, a], axis=-1), concat([a, a * 10])
  steps:
    - feed: {a: [[1], [2]], b: [[3, 4], [5, 6]]}
      fetch: {across: [[3, 4, 1], [5, 6, 2]], down: [[1], [2], [10], [20]]}

concat_with_empty_parts:
  about: An empty part adds nothing, and all parts may be empty.
  rules: [op.zero-size, op.dynamic-shape, op.integer]
  dtypes: [f32]
  program: |
    a = data(i32[None, 2])
    b = data(i32[None, 2])
    y = concat([a, b, a])
  steps:
    - feed: {a: {shape: [0, 2]}, b: [[1, 2]]}
      fetch: {y: [[1, 2]]}
    - feed: {b: {shape: [0, 2]}}
      fetch: {y: {shape: [0, 2]}}

concat_gradient:
  about: Each part gets its own stretch of the seed, and a part that is joined twice gets both.
  rules: [op.gradient]
  program: |
    a = data(float[2, 1])
    b = data(float[2, 2])
    da, db = grad(concat([a, b, a], axis=1), [a, b], seeds=[[1, 2, 3, 40], [5, 6, 7, 80]])
  steps:
    - feed: {a: [[3], [4]], b: [[2, 1], [-2, 3]]}
      fetch: {da: [[41], [85]], db: [[2, 3], [6, 7]]}

concat_gradient_of_dynamic_parts:
  about: The seed is cut where the parts meet in this step.
  rules: [op.gradient, op.dynamic-shape, op.zero-size]
  program: |
    a = data(float[None])
    b = data(float[None])
    da, db = grad(concat([a, b]), [a, b], seeds=[1, 2, 3])
  steps:
    - feed: {a: [7], b: [8, 9]}
      fetch: {da: [1], db: [2, 3]}
    - feed: {a: [7, 8], b: [9]}
      fetch: {da: [1, 2], db: [3]}
    - feed: {a: [], b: [7, 8, 9]}
      fetch: {da: {shape: [0]}, db: [1, 2, 3]}

concat_second_order:
  about: A product of two joins couples the parts in the second derivative.
  rules: [op.higher-order, op.dynamic-shape]
  program: |
    a = data(float[None])
    b = data(float[None])
    da = grad(concat([a, b]) * square(concat([b, a])), a)
    daa, dab = grad(da, [a, b])
  steps:
    - feed: {a: [2], b: [3, 5]}
      fetch: {da: [29], daa: [10], dab: [6, 4]}

stack_along_a_new_axis:
  about: The new axis may stand first or last, and scalars stack to a vector.
  rules: [op.value, op.rank-zero]
  program: |
    a = data(float[3])
    b = data(float[3])
    rows, columns, scalars = stack([a, b]), stack([a, b], axis=-1), stack([b[0], a[2]])
  steps:
    - feed: {a: [1, 2, 3], b: [4, 5, 6]}
      fetch: {rows: [[1, 2, 3], [4, 5, 6]], columns: [[1, 4], [2, 5], [3, 6]], scalars: [4, 3]}

stack_gradient:
  about: Each part gets its index of the new axis, and a part that is stacked twice gets both.
  rules: [op.gradient]
  program: |
    a = data(float[3])
    b = data(float[3])
    da, db = grad(stack([a, b, a], axis=1), [a, b], seeds=[[1, 2, 30], [4, 5, 60], [7, 8, 90]])
  steps:
    - feed: {a: [-4, 2, -2], b: [-1, -3, 1]}
      fetch: {da: [31, 64, 97], db: [2, 5, 8]}

flip_along_axes:
  about: A flip reverses one axis, or by default all of them.
  rules: [op.value]
  program: |
    x = data(float[2, 3])
    rows, columns, both = flip(x, axis=0), flip(x, axis=-1), flip(x)
  steps:
    - feed: {x: [[1, 2, 3], [4, 5, 6]]}
      fetch:
        rows: [[4, 5, 6], [1, 2, 3]]
        columns: [[3, 2, 1], [6, 5, 4]]
        both: [[6, 5, 4], [3, 2, 1]]

flip_gradient:
  about: The seed is flipped along the same axis alone.
  rules: [op.gradient]
  program: |
    x = data(float[2, 3])
    dx = grad(flip(x, axis=1), x, seeds=[[1, 2, 3], [4, 5, 6]])
  steps:
    - feed: {x: [[1, 4, -2], [2, -1, 3]]}
      fetch: {dx: [[3, 2, 1], [6, 5, 4]]}

take_replaces_an_axis:
  about: The indices' shape takes the place of the axis, so a rank 0 index removes it.
  rules: [op.value, op.rank-zero]
  program: |
    x = data(float[2, 3])
    indices = data(i32[2, 2])
    i = data(i64)
    picked, row, column = take(x, indices, axis=1), x[i], x[:, i]
  steps:
    - feed: {x: [[1, 2, 3], [4, 5, 6]], indices: [[2, 0], [1, 2]], i: 1}
      fetch: {picked: [[[3, 1], [2, 3]], [[6, 4], [5, 6]]], row: [4, 5, 6], column: [2, 5]}

take_last_row_of_dynamic_size:
  about: A negative literal index counts from the end that the tensor has in this step.
  rules: [op.dynamic-shape, op.integer]
  dtypes: [f32]
  program: |
    x = data(i64[None, 2])
    last = x[-1]
  steps:
    - feed: {x: [[1, 2], [3, 4], [5, 6]]}
      fetch: {last: [5, 6]}
    - feed: {x: [[7, 8]]}
      fetch: {last: [7, 8]}

take_gradient_with_repeated_indices:
  about: Seeds add up at an index that is taken twice, and one that is never taken gets zero.
  rules: [op.gradient, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    x = data(float[2, 3])
    dx = grad(take(x, [2, 0, 2], axis=1), x, seeds=[[1, 2, 4], [8, 16, 32]])
  steps:
    - feed: {x: [[-1, 1, -4], [5, 3, -2]]}
      fetch: {dx: [[2, 0, 5], [16, 0, 40]]}

take_gradient_with_no_indices:
  about: Taking nothing gives an empty result, and zeros as the gradient.
  rules: [op.gradient, op.zero-size, op.dynamic-shape]
  program: |
    x = data(float[3])
    indices = data(i64[None])
    y = take(x, indices)
    dx = grad(y * y, x)
  steps:
    - feed: {x: [3, 4, 5], indices: [1]}
      fetch: {y: [4], dx: [0, 8, 0]}
    - feed: {indices: []}
      fetch: {y: {shape: [0]}, dx: [0, 0, 0]}

take_second_order:
  about: The scatter that a gradient makes is differentiated as a gather, with a matrix of indices too.
  rules: [op.higher-order]
  program: |
    x = data(float[3])
    first = grad(take(x, [[2, 0], [2, 2]]) ** 3, x)
    second = grad(first, x, seeds=[1, 10, 100])
  steps:
    - feed: {x: [1, 5, 2]}
      fetch: {first: [3, 0, 36], second: [6, 0, 3600]}

take_along_axis_per_row:
  about: Each index picks within its own row or column.
  rules: [op.value]
  program: |
    x = data(float[2, 3])
    across = take_along_axis(x, [[2, 0], [1, 1]])
    down = take_along_axis(x, [[1, 0, 1]], axis=0)
  steps:
    - feed: {x: [[1, 2, 3], [4, 5, 6]]}
      fetch: {across: [[3, 1], [5, 5]], down: [[4, 2, 6]]}

take_along_axis_broadcasts:
  about: Off the axis, a size of 1 in the indices or in the operand broadcasts.
  rules: [op.broadcast]
  program: |
    x = data(float[2, 3])
    shared_indices = take_along_axis(x, [[2, 0]], axis=1)
    shared_row = take_along_axis(x[:1], [[2], [1]], axis=1)
  steps:
    - feed: {x: [[1, 2, 3], [4, 5, 6]]}
      fetch: {shared_indices: [[3, 1], [6, 4]], shared_row: [[3], [2]]}

take_along_axis_gradient:
  about: Seeds add up at repeated indices, and over the rows that share one row of the operand.
  rules: [op.gradient, op.broadcast, op.dynamic-shape]
  program: |
    x = data(float[None, 3])
    dx = grad(take_along_axis(x, [[2, 0], [2, 2]]), x, seeds=[[1, 2], [4, 8]])
  steps:
    - feed: {x: [[1, 2, 3], [4, 5, 6]]}
      fetch: {dx: [[2, 0, 1], [0, 0, 12]]}
    - feed: {x: [[1, 2, 3]]}
      fetch: {dx: [[2, 0, 13]]}

slice_with_steps:
  about: Bounds may be negative or left out, and a step skips elements on any axis.
  rules: [op.value]
  program: |
    x = data(float[3, 4])
    inner, corners = x[1:, -3:-1], x[::2, ::3]
  steps:
    - feed: {x: [[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]}
      fetch: {inner: [[6, 7], [10, 11]], corners: [[1, 4], [9, 12]]}

slice_backwards:
  about: A negative step starts from the end, and reaches element 0 only if no stop is given.
  rules: [op.value]
  program: |
    x = data(float[5])
    whole, stopped, skipping = x[::-1], x[3:0:-1], x[-2::-2]
  steps:
    - feed: {x: [1, 2, 3, 4, 5]}
      fetch: {whole: [5, 4, 3, 2, 1], stopped: [4, 3, 2], skipping: [4, 2]}

slice_past_the_end:
  about: Bounds are clamped to the size in this step, which may leave nothing.
  rules: [op.dynamic-shape, op.zero-size]
  program: |
    x = data(float[None])
    middle, tail = x[1:3], x[-2:]
  steps:
    - feed: {x: [1, 2, 3, 4]}
      fetch: {middle: [2, 3], tail: [3, 4]}
    - feed: {x: [1, 2]}
      fetch: {middle: [2], tail: [1, 2]}
    - feed: {x: [1]}
      fetch: {middle: {shape: [0]}, tail: [1]}

slice_gradient:
  about: Seeds return to the elements that were picked, in their order, with zeros between.
  rules: [op.gradient]
  program: |
    x = data(float[2, 5])
    forwards = grad(x[1:, 1::2], x, seeds=[[2, 3]])
    backwards = grad(x[:1, 3::-2], x, seeds=[[5, 7]])
  steps:
    - feed: {x: [[2, 3, 1, 5, -4], [-1, -2, 4, -3, 2]]}
      fetch:
        forwards: [[0, 0, 0, 0, 0], [0, 2, 0, 3, 0]]
        backwards: [[0, 7, 0, 5, 0], [0, 0, 0, 0, 0]]

slice_gradient_of_overlapping_windows:
  about: The gradients of overlapping slices add up, to second order and where the slices are empty.
  rules: [op.gradient, op.higher-order, op.dynamic-shape, op.zero-size]
  program: |
    x = data(float[None])
    first = grad(x[1:] * x[:-1], x)
    second = grad(first, x, seeds=x * x)
  steps:
    - feed: {x: [1, 2, 4]}
      fetch: {first: [2, 5, 2], second: [4, 17, 4]}
    - feed: {x: [3]}
      fetch: {first: [0], second: [0]}

permute_dims_second_order_after_other_moves:
  about: A gradient that only moves its seed is differentiated by making the forward moves again.
  rules: [op.higher-order, op.dynamic-shape]
  program: |
    x = data(float[None])
    seed = data(float[3, 2])
    y = flip(permute_dims(reshape(x, [2, -1]), [1, 0]), axis=0)
    dseed = grad(grad(y, x, seeds=seed), seed, seeds=[1, 2, 3, 4, 5, 6])
  steps:
    - feed: {x: [7, -1, 2, 0, 4, 9], seed: [[3, 1], [-2, 5], [8, 6]]}
      fetch: {dseed: [[3, 6], [2, 5], [1, 4]]}

broadcast_to_and_stack_second_order:
  about: Each element's second derivative sums the weights of all its copies.
  rules: [op.higher-order, op.broadcast]
  program: |
    x = data(float[2])
    copies = stack([broadcast_to(x, [2, 2]), broadcast_to(expand_dims(x, axis=1), [2, 2])])
    first = grad(copies ** 3, x, seeds=[[[1, 2], [4, 8]], [[16, 32], [64, 128]]])
    second = grad(first, x)
  steps:
    - feed: {x: [1, -2]}
      fetch: {first: [159, 2424], second: [318, -2424]}

take_along_axis_second_order:
  about: An element that is picked twice has twice the second derivative.
  rules: [op.higher-order]
  program: |
    x = data(float[2, 2])
    first = grad(take_along_axis(x, [[1, 1], [0, 1]]) ** 3, x)
    second = grad(first, x, seeds=[[1, 10], [100, 1000]])
  steps:
    - feed: {x: [[5, 2], [-1, 3]]}
      fetch: {first: [[0, 24], [3, 27]], second: [[0, 240], [-600, 18000]]}

concat_of_one_part_second_order:
  about: A concat of a single tensor is the identity, to the second order.
  rules: [op.higher-order]
  since: 2
  program: |
    x = data(float[2])
    y = concat([x])
    d1 = grad(y * y * y, x)
    d2 = grad(d1, x)
  steps:
    - {feed: {x: [1, 2]}, fetch: {d1: [3, 12], d2: [6, 12]}}

take_along_axis_gradient_with_broadcast_indices:
  about: One row of indices serves every row of the operand, backward too.
  rules: [op.gradient, op.broadcast]
  since: 2
  program: |
    x = data(float[2, 3])
    indices = data(i64[1, 2])
    dx = grad(take_along_axis(x, indices, axis=1), x, seeds=[[1, 2], [3, 4]])
  steps:
    - {feed: {x: 0, indices: [[2, 0]]}, fetch: {dx: [[2, 0, 1], [4, 0, 3]]}}
