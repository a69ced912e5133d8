# Ops that add into a tensor or around it.

index_add_repeats_add_up:
  about: Each slice is added at its index, repeated indices add up, and the operand is unchanged.
  rules: [op.value]
  since: 2
  program: |
    x = data(float[3, 2])
    rows = index_add(x, [2, 0, 2], [[10, 20], [30, 40], [50, 60]])
    column = index_add(x, 1, [10, 20, 30], axis=1)
    grid = index_add(x, [[1, 1], [0, 1]], full([3, 2, 2], 8.0), axis=1)
    same = identity(x)
  steps:
    - feed: {x: [[1, 2], [3, 4], [5, 6]]}
      fetch:
        rows: [[31, 42], [3, 4], [65, 86]]
        column: [[1, 12], [3, 24], [5, 36]]
        grid: [[9, 26], [11, 28], [13, 30]]
        same: [[1, 2], [3, 4], [5, 6]]

index_add_counts_integers:
  about: The indices may be i32, and their number may change from step to step, down to none.
  rules: [op.integer, op.dynamic-shape, op.zero-size]
  since: 2
  program: |
    ids = data(i32[None])
    counts = index_add([0, 0, 7], ids, ones_like(ids, dtype=i64))
  steps:
    - feed: {ids: [1, 1, 0, 1]}
      fetch: {counts: [1, 3, 7]}
    - feed: {ids: []}
      fetch: {counts: [0, 0, 7]}

index_add_gradient:
  about: The operand gets the seed whole, and each added slice gets the seed at its index.
  rules: [op.gradient]
  since: 2
  program: |
    x = data(float[3])
    v = data(float[3])
    dx, dv = grad(index_add(x, [2, 0, 2], v), [x, v], seeds=[1, 2, 4])
  steps:
    - feed: {x: [1, 2, 3], v: [4, 5, 6]}
      fetch: {dx: [1, 2, 4], dv: [4, 1, 4]}

index_add_second_order:
  about: Two slices that share an index have a mixed second derivative.
  rules: [op.higher-order]
  since: 2
  program: |
    v = data(float[3])
    first = grad(square(index_add([1.0, 1.0], [1, 0, 1], v)), v)
    second = grad(first, v, seeds=[1, 10, 100])
  steps:
    - feed: {v: [1, 2, 3]}
      fetch: {first: [10, 6, 10], second: [202, 20, 202]}

pad_each_axis:
  about: Each axis has its own two widths, and one number stands for all of them.
  rules: [op.value, op.dynamic-shape]
  since: 2
  program: |
    x = data(float[None, 2])
    uneven, around = pad(x, [[1, 0], [0, 2]]), pad(x[0], 1)
  steps:
    - feed: {x: [[1, 2]]}
      fetch: {uneven: [[0, 0, 0, 0], [1, 2, 0, 0]], around: [0, 1, 2, 0]}
    - feed: {x: [[1, 2], [3, 4]]}
      fetch: {uneven: [[0, 0, 0, 0], [1, 2, 0, 0], [3, 4, 0, 0]]}

pad_of_nothing:
  about: Padding a tensor with no elements gives zeros alone.
  rules: [op.zero-size]
  since: 2
  program: |
    x = data(float[None])
    y = pad(x, [1, 2])
  steps:
    - feed: {x: []}
      fetch: {y: [0, 0, 0]}

pad_gradient:
  about: The seeds of the added zeros are dropped.
  rules: [op.gradient]
  since: 2
  program: |
    x = data(float[1, 2])
    dx = grad(pad(x, [[1, 0], [1, 1]]), x, seeds=[[1, 2, 3, 4], [5, 6, 7, 8]])
  steps:
    - feed: {x: [[1, 2]]}
      fetch: {dx: [[6, 7]]}
