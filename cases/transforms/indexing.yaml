# Indexed updates, masks and sorting, and the short spellings of other ops.

slice_update_masks_a_broadcast_seed:
  about: Overwritten elements get no gradient, and another name keeps the old value.
  rules: [index.update-gradient, index.update]
  origin: https://github.com/pytorch/pytorch/issues/180164
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[5])
    s = data(float[2])
    y = x
    y[0:2] = s
    dx, ds = grad(sum(y), [x, s])
  steps:
    - feed: {x: [1, 2, 3, 4, 5], s: [10, 20]}
      fetch: {x: [1, 2, 3, 4, 5], y: [10, 20, 3, 4, 5], dx: [0, 0, 1, 1, 1], ds: [1, 1]}

mask_selects_rows:
  about: A mask gives a dynamic number of rows, none included.
  rules: [index.mask, op.zero-size]
  origin: https://github.com/PaddlePaddle/Paddle/issues/79559
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[3, 2])
    keep = data(bool[3])
    loss = sum(square(x[keep]))
    dx = grad(loss, x)
  steps:
    - feed: {x: [[1, 2], [3, 4], [5, 6]], keep: [true, false, true]}
      fetch: {loss: 66, dx: [[2, 4], [0, 0], [10, 12]]}
    - {feed: {keep: [false, false, false]}, fetch: {loss: 0, dx: 0}}

sort_gradient_uses_inverse_order:
  about: The seed of a sort goes back through the inverse permutation.
  rules: [sort.order, op.gradient]
  origin: https://github.com/ml-explore/mlx/issues/1428
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[4])
    y = sort(x)
    dx = grad(y, x, seeds=[10, 20, 30, 40])
  steps:
    - {feed: {x: [3, 9, 1, 7]}, fetch: {y: [1, 3, 7, 9], dx: [20, 40, 10, 30]}}

update_by_each_kind_of_index:
  about: An update takes numbers, scalars, slices with any step and an ellipsis, and its value broadcasts.
  rules: [index.update, op.broadcast]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[3, 3])
    i = data(i64)
    a, b, c, d = x, x, x, x
    a[i] = 0
    b[-1, i] = 10
    c[::-2, 1:] = [[10], [20]]
    d[..., i] += x[0]
  steps:
    - feed: {x: [[1, 2, 3], [4, 5, 6], [7, 8, 9]], i: 1}
      fetch:
        x: [[1, 2, 3], [4, 5, 6], [7, 8, 9]]
        a: [[1, 2, 3], [0, 0, 0], [7, 8, 9]]
        b: [[1, 2, 3], [4, 5, 6], [7, 10, 9]]
        c: [[1, 20, 20], [4, 5, 6], [7, 10, 10]]
        d: [[1, 3, 3], [4, 7, 6], [7, 11, 9]]

update_of_integers_and_booleans:
  about: Integer and boolean tensors are updated in their own dtypes, and an empty slice changes nothing.
  rules: [index.update, op.integer]
  since: 2
  dtypes: [f32]
  program: |
    n = data(i32[3])
    i = data(i32)
    counts, seen = n, n > 100
    counts[i] *= 3
    counts[2:2] = 7
    seen[i] = True
  steps:
    - feed: {n: [1, 2, 3], i: 1}
      fetch: {counts: [1, 6, 3], seen: [false, true, false]}

update_from_an_overlapping_slice:
  about: A slice that is shifted onto itself is read whole before any of it is written.
  rules: [index.update, index.update-gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[4])
    y = x
    y[1:] = y[:-1]
    y[:-1] += y[1:]
    dx = grad(y, x, seeds=[1, 10, 100, 1000])
  steps:
    - feed: {x: [1, 2, 4, 8]}
      fetch: {y: [2, 3, 6, 4], dx: [12, 110, 1100, 0]}

update_spares_a_view:
  about: A slice and a reshape that were taken earlier keep their elements, and updating one spares its source.
  rules: [index.update]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2, 2])
    y = x * 2
    row, flat = y[0], reshape(y, [4])
    y[0, 0] = 100
    flat[3] = -1
  steps:
    - feed: {x: [[1, 2], [3, 4]]}
      fetch: {y: [[100, 4], [6, 8]], row: [2, 4], flat: [2, 4, 6, -1]}

update_spares_a_saved_value:
  about: The backward of the ops before an update uses the tensor as it was.
  rules: [index.update-gradient, grad.saved-values]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[3])
    y = exp(x)
    z = y * y
    y[1] = 5
    dx = grad(y + z, x)
  steps:
    - feed: {x: [0, 1, -1]}
      fetch: {y: [1, 5, 0.3678794412], dx: [3, 14.7781122, 0.6385500076]}

update_spares_the_state:
  about: Updating a read of a parameter changes neither the parameter nor the next step.
  rules: [index.update, state.snapshot]
  since: 2
  dtypes: [f32]
  program: |
    w = parameter(float[2], init=[1, 2])
    y = w
    y[0] += 10
    dw = grad(y * y, w)
  steps:
    - fetch: {y: [11, 2], dw: [22, 4]}
      state: {w: [1, 2]}
    - fetch: {y: [11, 2]}
      state: {w: [1, 2]}

update_gradient_of_a_broadcast_value:
  about: A value that fills a slice of dynamic size gets the sum of that slice's seeds, which may be none.
  rules: [index.update-gradient, op.broadcast, op.dynamic-shape]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[None, 2])
    v = data(float[2])
    y = x
    y[1:] = v
    dx, dv = grad(y * y, [x, v])
  steps:
    - feed: {x: [[1, 2], [3, 4], [5, 6]], v: [7, -8]}
      fetch: {y: [[1, 2], [7, -8], [7, -8]], dx: [[2, 4], [0, 0], [0, 0]], dv: [28, -32]}
    - feed: {x: [[1, 2]]}
      fetch: {y: [[1, 2]], dx: [[2, 4]], dv: 0}

second_derivative_through_update:
  about: An element that is multiplied by another in place has mixed second derivatives.
  rules: [index.update-gradient, grad.higher-order]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[3])
    y = x
    y[0] *= y[2]
    dx = grad(sum(y * y), x)
    ddx = grad(dx, x, seeds=[1, 10, 100])
  steps:
    - feed: {x: [1, 2, 3]}
      fetch: {dx: [18, 4, 12], ddx: [1218, 20, 412]}

update_fills_a_carry:
  about: Each trip writes one element from the one before, and the backward has every earlier version.
  rules: [index.update-gradient, loop.gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[4])
    y = x
    for i in range(1, 4):
        y[i] = y[i] * y[i - 1]
    dx = grad(y, x)
  steps:
    - feed: {x: [2, 3, -1, 4]}
      fetch: {x: [2, 3, -1, 4], y: [2, 6, -6, -24], dx: [-11, -8, 30, -6]}

update_in_branch_of_while:
  about: A sort by swaps updates its carry in a branch, and leaves the initial value alone.
  rules: [index.update, region.fresh-result]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[3])
    y, i = x, 0
    while i < 2:
        if y[i] > y[i + 1]:
            y[i], y[i + 1] = y[i + 1], y[i]
            i = 0
        else:
            i = i + 1
  steps:
    - feed: {x: [3, 1, 2]}
      fetch: {x: [3, 1, 2], y: [1, 2, 3]}

places_update_a_whole_value:
  about: Each place updates its own copy of a value seen whole.
  rules: [index.update-gradient, parallel.split]
  since: 2
  dtypes: [f32]
  program: |
    k = data(i64[2])
    w = data(float[2])
    with parallel_do(k, places=2) as ks:
        y = w
        y[ks[0]] = 0
    dw = grad(y * y, w)
  steps:
    - feed: {k: [1, 0], w: [3, 4]}
      fetch: {w: [3, 4], y: [3, 0, 0, 4], dw: [6, 8]}

call_updates_its_argument:
  about: A function that updates its argument leaves the caller's tensor as it was, for a second call.
  rules: [index.update, call.value]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    @function
    def f(v):
        v[0] += v[1]
        return v
    h = x * x
    y = f(h) * f(h) + h
    dx = grad(y, x)
  steps:
    - feed: {x: [1, 2]}
      fetch: {y: [26, 20], dx: [22, 76]}

recompute_updates_its_input:
  about: A block that updates an outer tensor runs again from that tensor as it was.
  rules: [index.update-gradient, recompute.value]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    y = x * 2
    with recompute():
        y[0] += 1
        y = y * y
    dx = grad(y, x)
  steps:
    - feed: {x: [1, 2]}
      fetch: {y: [9, 16], dx: [12, 16]}

rows_update_a_whole_value:
  about: Each row updates its own copy of a value seen whole, at its own index.
  rules: [index.update-gradient, vmap.gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    k = data(i64[2])
    w = data(float[3])
    with vmap(x, k) as (e, j):
        y = w
        y[j] = e * e
    dx, dw = grad(y, [x, w], seeds=[[1, 2, 3], [10, 20, 30]])
  steps:
    - feed: {x: [2, 3], k: [2, 0], w: [5, 6, 7]}
      fetch: {y: [[5, 6, 4], [9, 6, 7]], dx: [12, 60], dw: [1, 22, 30]}

jvp_of_update_mask_and_sort:
  about: A tangent is overwritten, selected and reordered with its value.
  rules: [jvp.value, index.update-gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[4])
    y = x
    y[1] = x[0] * x[0]
    z = sort(y[y > 0])
    t = jvp(z, x, [1, 10, 100, 1000])
  steps:
    - feed: {x: [3, 5, -1, 2]}
      fetch: {z: [2, 3, 9], t: [1000, 1, 6]}

mask_of_computed_condition:
  about: One computed mask selects from floats and from integers, and the next op sees how many rows it gave.
  rules: [index.mask, op.dynamic-shape]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[None])
    keep = x > 0
    values, places = x[keep], arange(dim(x, 0))[keep]
    count = values.shape[0]
  steps:
    - feed: {x: [1, -2, 3, 0]}
      fetch: {values: [1, 3], places: [0, 2], count: 2}
    - feed: {x: [-1]}
      fetch: {values: {shape: [0]}, places: {shape: [0]}, count: 0}

mask_shrinks_a_carry:
  about: A carry loses rows to a mask on every trip, and two orders of gradient find their way back.
  rules: [index.mask, op.higher-order, loop.shape]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[4])
    h = x
    for i in range(2):
        h = h[h > min(h)] * x[0]
    dx = grad(sum(h * h), x)
    ddx = grad(dx, x)
  steps:
    - feed: {x: [2, 1, 4, 3]}
      fetch: {h: [16, 12], dx: [800, 0, 128, 96], ddx: [1648, 0, 288, 224]}

sort_along_each_axis:
  about: Sorting takes any axis and either direction, for floats and for integers.
  rules: [sort.order, op.value]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2, 3])
    rows = sort(x)
    columns = sort(x, axis=0, descending=True)
    order = argsort(astype(x, i32), axis=1)
  steps:
    - feed: {x: [[3, -1, 2], [0, 5, 4]]}
      fetch:
        rows: [[-1, 2, 3], [0, 4, 5]]
        columns: [[3, 5, 4], [0, -1, 2]]
        order: [[1, 2, 0], [0, 2, 1]]

sort_is_stable:
  about: Equal elements keep their order in both directions.
  rules: [sort.order]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[5])
    up, down = argsort(x), argsort(x, descending=True)
  steps:
    - feed: {x: [2, 1, 2, 1, 2]}
      fetch: {up: [1, 3, 0, 2, 4], down: [0, 2, 4, 1, 3]}

short_spellings:
  about: Transposes, sizes, new axes, ones and a range with a start mean what they do in NumPy.
  rules: [op.value, op.gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2, 3])
    outer = x[0][:, None] * x[None, 1, ...]
    y = x.T @ ones([x.shape[0], 1]) + outer[None].mT[0]
    total = 0
    for i in range(2, x.shape[1] + 2):
        total = total + i
    dx = grad(y, x)
  steps:
    - feed: {x: [[1, 2, 3], [4, 5, 6]]}
      fetch: {y: [[9, 13, 17], [12, 17, 22], [15, 21, 27]], total: 9, dx: [[18, 18, 18], [9, 9, 9]]}

update_gradient_at_indices_and_slices:
  about: A value gets the seeds at two indices around a slice, and a row is not reversed with the rows.
  rules: [index.update, index.update-gradient]
  since: 2
  dtypes: [f32]
  program: |
    v = data(float[2])
    row = data(float[2])
    i = data(i64)
    y = zeros([2, 3, 2])
    y[i, 1:, 0] = v
    y[0, ::-2] = row
    dv, drow = grad(y, [v, row], seeds=reshape(arange(12.0), [2, 3, 2]))
  steps:
    - feed: {v: [1, 2], row: [3, 4], i: 1}
      fetch: {y: [[[3, 4], [0, 0], [3, 4]], [[0, 0], [1, 0], [2, 0]]], dv: [8, 10], drow: [4, 6]}

long_sort_is_stable:
  about: Equal elements keep their order in a vector that is too long for an insertion sort.
  rules: [sort.order]
  since: 2
  dtypes: [f32]
  program: |
    n = data(i64)
    order = argsort(astype(arange(2000) % n, float))
    ranks = order % n * 2000 + order
    stable = all(ranks[1:] > ranks[:-1])
  steps:
    - {feed: {n: 3}, fetch: {stable: true}}
