# Bodies that `vmap` runs once for each row.

rows_take_different_branches:
  about: Under vmap, a row's untaken branch reaches no gradient.
  rules: [vmap.untaken, vmap.control]
  origin: https://github.com/jax-ml/jax/pull/5658
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[3])
    with vmap(x) as e:
        if e > 0.5:
            y = sqrt(e)
        else:
            y = 3 * e
    dx = grad(sum(y), x)
  steps:
    - {feed: {x: [4, 0, -1]}, fetch: {y: [2, 0, -3], dx: [0.25, 3, 3]}}

gradient_per_row:
  about: A grad inside vmap is per row, of a shared parameter too.
  rules: [vmap.grad-inside]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[3, 2])
    w = parameter(float[2], init=[2, -1])
    with vmap(x) as row:
        dw = grad(square(sum(row * w)), w)
  steps:
    - {feed: {x: [[1, 1], [2, 1], [0, 3]]}, fetch: {dw: [[2, 2], [12, 6], [0, -18]]}}

vmap_stacks_each_result:
  about: Rows of two tensors are taken together, and results of any rank and dtype are stacked.
  rules: [vmap.rows]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[3, 2])
    k = data(i64[3])
    w = data(float[2, 2])
    with vmap(x, k) as (row, j):
        y = w @ row
        picked = row[j]
        best = argmax(row)
  steps:
    - feed: {x: [[1, 2], [4, 3], [5, 6]], k: [1, 1, 0], w: [[1, 0], [1, -1]]}
      fetch: {y: [[1, -1], [4, 1], [5, -1]], picked: [2, 3, 5], best: [1, 0, 1]}

vmap_keeps_axes_within_the_row:
  about: Axes, sizes and broadcasting refer to the row, though the number of rows would fit them too.
  rules: [vmap.rows, op.broadcast]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2, 2, 2])
    c = data(float[2])
    with vmap(x, c) as (m, scale):
        y = cumulative_sum(m.T, axis=0) * scale + c
        flat = concat([reshape(m, [-1]), sum(m, axis=0)])
  steps:
    - feed: {x: [[[1, 2], [3, 4]], [[5, 6], [7, 8]]], c: [1, -10]}
      fetch:
        y: [[[2, -7], [4, -3]], [[-49, -80], [-109, -160]]]
        flat: [[1, 2, 3, 4, 4, 6], [5, 6, 7, 8, 12, 14]]

vmap_gradient_sums_over_rows:
  about: A mapped tensor gets each row's gradient in that row, and a value seen whole gets their sum.
  rules: [vmap.gradient, region.capture]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[3, 2])
    w = data(float[2])
    with vmap(x) as row:
        y = square(row @ w)
    dx, dw = grad(y, [x, w], seeds=[1, 10, 100])
  steps:
    - feed: {x: [[1, 1], [2, 1], [0, 3]], w: [2, -1]}
      fetch: {dx: [[4, -2], [120, -60], [-1200, 600]], dw: [122, -1738]}

vmap_over_no_rows:
  about: The number of rows may change from step to step, and with none the results keep their other sizes.
  rules: [vmap.rows, op.zero-size, op.dynamic-shape]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[None, 2])
    w = data(float[2])
    with vmap(x) as row:
        y = concat([row * w, w])
    dx, dw = grad(y, [x, w])
  steps:
    - feed: {x: [[1, 2], [3, 4]], w: [5, 6]}
      fetch: {y: [[5, 12, 5, 6], [15, 24, 5, 6]], dx: [[5, 6], [5, 6]], dw: [6, 8]}
    - feed: {x: []}
      fetch: {y: {shape: [0, 4]}, dx: {shape: [0, 2]}, dw: 0}
    - feed: {x: [[7, 8]]}
      fetch: {y: [[35, 48, 5, 6]], dx: [[5, 6]], dw: [8, 9]}

vmap_result_ignores_the_row:
  about: A row and a whole value that are yielded as they are give new values, and the whole one is repeated.
  rules: [vmap.gradient, region.fresh-result]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[3])
    w = data(float)
    with vmap(x) as e:
        a, b, c = e, e, w
    dx, dw, da = grad(2 * a + 3 * b + c * [1, 10, 100], [x, w, a])
  steps:
    - feed: {x: [1, 2, 3], w: 5}
      fetch: {c: 5, dx: 5, dw: 111, da: 2}

vmap_maps_a_tensor_that_it_also_sees_whole:
  about: To a grad inside, a row is independent of the whole tensor; from outside, both paths count.
  rules: [vmap.grad-inside, vmap.gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    with vmap(x) as e:
        y = e * e * sum(x)
        de, whole = grad(y, [e, x])
    dx = grad(y, x)
  steps:
    - feed: {x: [1, 3]}
      fetch: {de: [8, 24], whole: [[1, 1], [9, 9]], dx: [18, 34]}

vmap_result_off_the_path_needs_no_rule:
  about: Paths run through each mapped tensor and each result separately.
  rules: [vmap.gradient, prune.per-result, prune.before-rules]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    z = data(float[2])
    with vmap(x, z) as (a, b):
        y = a * opaque(b)
        other = opaque(a)
    dx = grad(y, x)
  steps:
    - feed: {x: [1, 2], z: [3, 4]}
      fetch: {other: [1, 2], dx: [3, 4]}

rows_take_from_one_table:
  about: Rows read one parameter at indices of their own, and a repeated index adds up in the update.
  rules: [vmap.gradient, sparse.gradient, optimizer.update]
  since: 2
  dtypes: [f32]
  program: |
    ids = data(i64[3])
    table = parameter(float[3, 2], init=[[1, 2], [3, 4], [5, 6]])
    with vmap(ids) as i:
        loss = sum(square(table[i]))
    minimize(sum(loss), sgd(0.125))
  steps:
    - feed: {ids: [2, 0, 2]}
      fetch: {loss: [61, 5, 61]}
      state: {table: [[0.75, 1.5], [3, 4], [2.5, 3]]}

rows_are_clipped_before_the_sum:
  about: Per-row gradients are scaled each by its own norm, and are differentiable from outside.
  rules: [vmap.grad-inside, grad.higher-order]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2, 2])
    w = data(float[2])
    with vmap(x) as row:
        dw = grad(square(row @ w) / 2, w)
        clipped = dw / maximum(sqrt(sum(dw * dw)), 1)
    total = sum(clipped, axis=0)
    dx = grad(sum(square(dw)), x)
  steps:
    - feed: {x: [[3, 4], [0.5, 0]], w: [1, 0.5]}
      fetch: {total: [0.85, 0.8], dx: [[400, 325], [0.5, 0.125]]}

second_derivative_through_vmap:
  about: What each row saves is differentiated again, for a mapped tensor and for a whole value.
  rules: [vmap.gradient, grad.higher-order]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    w = data(float)
    with vmap(x) as e:
        y = e * e * w * w
    dw = grad(y, w)
    dxw, dww = grad(dw, [x, w])
  steps:
    - feed: {x: [1, 3], w: 2}
      fetch: {dw: 40, dxw: [8, 24], dww: 20}

rows_branch_and_loop_apart:
  about: With no gradient, each row takes its own branches and makes its own trips, none included.
  rules: [vmap.control]
  since: 2
  dtypes: [f32]
  program: |
    n = data(i64[4])
    with vmap(n) as k:
        steps = 0
        while k > 1:
            if k % 2 == 0:
                k = k // 2
            else:
                k = 3 * k + 1
            steps = steps + 1
  steps:
    - feed: {n: [6, 1, 4, 5]}
      fetch: {steps: [8, 0, 2, 5]}

rows_share_a_value_in_different_branches:
  about: A value seen whole gets the gradient of the branch that each row took, under a predicate of either kind.
  rules: [vmap.control, vmap.gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[3])
    w = data(float)
    with vmap(x) as e:
        if e > 0:
            y = e * w
        else:
            y = w * w
        if w > 0:
            y = y * e
    dx, dw = grad(y, [x, w])
  steps:
    - feed: {x: [2, -1, 3], w: 5}
      fetch: {y: [20, -25, 45], dx: [20, 25, 30], dw: 3}
    - feed: {w: -5}
      fetch: {y: [-10, 25, -15], dx: [-5, 0, -5], dw: -5}

untaken_branch_of_a_row_spares_a_whole_value:
  about: A division by zero in one row's untaken branch does not reach the gradient that all rows share.
  rules: [vmap.untaken]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[3])
    w = data(float)
    with vmap(x) as e:
        if e != 0:
            y = w / e
        else:
            y = w
    dw = grad(y, w)
  steps:
    - feed: {x: [2, 0, 4], w: 3}
      fetch: {y: [1.5, 3, 0.75], dw: 1.75}

rows_have_different_counts:
  about: Each row's for makes its own number of trips, and a row that has finished keeps its carry.
  rules: [vmap.control, loop.count]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[3])
    n = data(i64[3])
    w = data(float)
    with vmap(x, n) as (e, count):
        h = e
        for i in range(count):
            h = h * w + e
    dx, dw = grad(h, [x, w])
  steps:
    - feed: {x: [1, 2, 3], n: [3, 0, 1], w: 2}
      fetch: {h: [15, 2, 9], dx: [15, 1, 3], dw: 20}

rows_make_different_trips:
  about: A carry that starts the same for all rows is differentiated through each row's own trips of a while.
  rules: [vmap.control, loop.gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[3])
    w = data(float)
    with vmap(x) as e:
        h = w
        while h < 10:
            h = h * e
    dx, dw = grad(h, [x, w])
  steps:
    - feed: {x: [2, 12, 3], w: 1.5}
      fetch: {h: [12, 18, 13.5], dx: [18, 1.5, 9], dw: 29}

rows_have_sizes_of_their_own:
  about: A mask leaves each row another number of elements, of which a result of static shape is made.
  rules: [vmap.rows, index.mask]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[3, 2])
    with vmap(x) as row:
        y = prod(row[row > 0])
    dx = grad(y, x)
  steps:
    - feed: {x: [[2, 3], [-1, 4], [-5, -6]]}
      fetch: {y: [6, 4, 1], dx: [[3, 2], [0, 1], [0, 0]]}

rows_fill_their_own_arrays:
  about: Each row extends its own copy of an outer array, and reads it at its own index.
  rules: [vmap.rows, array.gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    k = data(i64[2])
    w = data(float)
    start = array_write(array(float), 0, w)
    with vmap(x, k) as (e, j):
        a = array_write(start, 1, e * w)
        y = array_read(a, j) * e
    dx, dw = grad(y, [x, w])
  steps:
    - feed: {x: [2, 3], k: [1, 0], w: 5}
      fetch: {y: [20, 15], dx: [20, 5], dw: 7}

vmap_in_branch:
  about: A branch maps over the rows, and the other over the columns.
  rules: [vmap.gradient, branch.gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2, 2])
    p = data(bool)
    if p:
        with vmap(x) as v:
            y = prod(v)
    else:
        with vmap(x.T) as v:
            y = prod(v)
    dx = grad(y, x, seeds=[1, 10])
  steps:
    - feed: {x: [[1, 2], [3, 4]], p: true}
      fetch: {y: [2, 12], dx: [[2, 1], [40, 30]]}
    - feed: {p: false}
      fetch: {y: [3, 8], dx: [[3, 40], [1, 20]]}

vmap_in_for:
  about: Each trip maps over its carry, with the index and the carry itself seen whole.
  rules: [vmap.gradient, loop.gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    h = x
    for i in range(2):
        with vmap(h) as e:
            y = e * h[i] + 1
        h = y
    dx = grad(h, x)
  steps:
    - feed: {x: [2, -1]}
      fetch: {h: [-4, 2], dx: [-7, 6]}

vmap_in_while:
  about: A while maps over a carry that has more rows on every trip.
  rules: [vmap.gradient, loop.shape]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[1])
    h = x
    while dim(h, 0) < 4:
        with vmap(h) as e:
            y = e * x[0]
        h = concat([h, y])
    dx = grad(h, x)
  steps:
    - feed: {x: [2]}
      fetch: {h: [2, 4, 4, 8], dx: 21}

vmap_in_parallel_do:
  about: Each place takes per-row gradients of its shard, and the places then sum their squares.
  rules: [vmap.grad-inside, parallel.all-sum]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[4])
    w = data(float)
    with parallel_do(x, places=2) as xs:
        with vmap(xs) as e:
            dw = grad(e * w * w, w)
        total = all_sum(sum(dw * dw))
    dx = grad(total[0], x)
  steps:
    - feed: {x: [1, 2, 3, -1], w: 0.5}
      fetch: {dw: [1, 2, 3, -1], total: 15, dx: [2, 4, 6, -2]}

vmap_in_vmap:
  about: Two maps give a value for each pair of rows, and each tensor's gradient sums over the other's rows.
  rules: [vmap.gradient, region.nesting]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2, 2])
    z = data(float[3, 2])
    with vmap(x) as a:
        with vmap(z) as b:
            d = sum(square(a - b))
    dx, dz = grad(d, [x, z], seeds=[[1, 2, 3], [-1, 0, 1]])
  steps:
    - feed: {x: [[0, 1], [2, 3]], z: [[1, 1], [0, 2], [4, 0]]}
      fetch: {d: [[1, 1, 17], [5, 5, 13]], dx: [[-26, 2], [-6, 2]], dz: [[4, 4], [0, 4], [28, -12]]}

call_in_vmap:
  about: One function is called with its first argument mapped, with its second, and outside the map.
  rules: [vmap.gradient, call.paths]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    w = data(float)
    @function
    def f(a, b):
        return a * a * b
    with vmap(x) as e:
        y = f(e, w) + 10 * f(w, e)
    dx, dw = grad(y * f(w, w), [x, w])
  steps:
    - feed: {x: [1, 3], w: 2}
      fetch: {y: [42, 138], dx: [352, 416], dw: 3520}

vmap_in_call_and_recompute:
  about: A function maps inside a block, and is called with two numbers of rows.
  rules: [vmap.gradient, call.saved-values, recompute.value]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    w = data(float)
    @function
    def f(v):
        with recompute():
            with vmap(v) as e:
                y = e * e * w
        return y
    y = f(concat([f(x), x]))
    dx, dw = grad(y, [x, w])
  steps:
    - feed: {x: [1, 2], w: 0.5}
      fetch: {y: [0.125, 2, 0.5, 2], dx: [1.5, 6], dw: 17.75}

recompute_in_vmap:
  about: Each row's block runs again with that row, and with a parameter as it was before a later write.
  rules: [vmap.gradient, recompute.effects]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    w = parameter(float, init=2)
    with vmap(x) as e:
        with recompute():
            y = square(e * w)
    assign(w, w + 5)
    dx, dw = grad(y, [x, w])
  steps:
    - feed: {x: [1, 3]}
      fetch: {dx: [8, 24], dw: 40}
      state: {w: 7}

custom_rule_in_vmap:
  about: A rule clips the gradient of a value seen whole in each row, before the rows are summed.
  rules: [vmap.gradient, custom.rule]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[3])
    w = data(float)
    def rule(g, y, v):
        return clip(g, -2, 2)
    @custom_gradient(rule)
    def clipped(v):
        return v
    with vmap(x) as e:
        y = e * clipped(w * e)
    dx, dw = grad(y, [x, w])
  steps:
    - feed: {x: [1, 3, -5], w: 2}
      fetch: {dx: [4, 10, -14], dw: 17}

vmap_in_custom_body_and_rule:
  about: A body and its rule each map over the rows.
  rules: [vmap.rows, custom.rule]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2, 2])
    def rule(g, y, v):
        with vmap(g, v) as (seed, row):
            dv = seed * flip(row) + seed
        return dv
    @custom_gradient(rule)
    def f(v):
        with vmap(v) as row:
            y = sum(row)
        return y
    y = f(x)
    dx = grad(y, x, seeds=[1, 10])
  steps:
    - feed: {x: [[1, 2], [3, 4]]}
      fetch: {y: [3, 7], dx: [[3, 2], [50, 40]]}

jacobian_by_rows_and_by_columns:
  about: Mapping over seeds gives the rows of a Jacobian, and mapping over tangents gives its columns.
  rules: [vmap.grad-inside, jvp.value]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    basis = data(float[2, 2])
    y = x * x * x[0]
    with vmap(basis) as e:
        rows = grad(y, x, seeds=e)
        columns = jvp(y, x, e)
  steps:
    - feed: {x: [2, 3], basis: [[1, 0], [0, 1]]}
      fetch: {rows: [[12, 0], [9, 12]], columns: [[12, 9], [0, 12]]}

jvp_through_vmap:
  about: Each row gets its own row of a mapped tangent and the whole of another, through its own branch.
  rules: [vmap.control, jvp.value]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    w = data(float)
    with vmap(x) as e:
        if e > 0:
            y = e * e * w
        else:
            y = e + w
    t = jvp(y, [x, w], [[1, 2], 100])
  steps:
    - feed: {x: [3, -1], w: 2}
      fetch: {t: [912, 102]}
