# Row-sparse gradients. Each must have the value of the dense one.

embedding_sparse_forward:
  about: Asking for a sparse gradient does not change the lookup.
  rules: [op.value]
  program: |
    table = parameter(float[3, 2], init=[[1, 2], [3, 4], [5, 6]])
    ids = data(i64[3])
    rows = embedding(table, ids, sparse=True)
  steps:
    - feed: {ids: [2, 0, 2]}
      fetch: {rows: [[5, 6], [1, 2], [5, 6]]}

embedding_sparse_with_repeated_ids:
  about: The rows of an id that is repeated, out of order, add up.
  rules: [sparse.gradient, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    table = data(float[4, 2])
    ids = data(i64[2, 2])
    dtable = grad(embedding(table, ids, sparse=True), table, seeds=[[[1, 2], [3, 4]], [[10, 20], [5, 6]]])
  steps:
    - feed: {table: [[5, 1], [-1, -3], [2, 4], [-4, 3]], ids: [[3, 0], [3, 1]]}
      fetch: {dtable: [[3, 4], [5, 6], [0, 0], [11, 22]]}

embedding_sparse_with_no_ids:
  about: A sparse gradient of no rows is zeros, and keeps nothing of the step before.
  rules: [sparse.gradient, op.zero-size]
  program: |
    table = data(float[2, 2])
    ids = data(i64[None])
    dtable = grad(square(embedding(table, ids, sparse=True)), table)
  steps:
    - feed: {table: [[1, 2], [3, 4]], ids: [1]}
      fetch: {dtable: [[0, 0], [6, 8]]}
    - feed: {ids: []}
      fetch: {dtable: 0}

embedding_sparse_plus_sparse:
  about: Two lookups of one table add their rows, shared or not.
  rules: [sparse.gradient]
  program: |
    table = data(float[4, 1])
    y = embedding(table, [0, 2], sparse=True) + 10 * embedding(table, [2, 3], sparse=True)
    dtable = grad(y, table, seeds=[[1], [2]])
  steps:
    - feed: {table: [[5], [1], [-3], [2]]}
      fetch: {dtable: [[1], [0], [12], [20]]}

embedding_sparse_plus_dense:
  about: A table that is also the output projection adds a dense gradient to the sparse one.
  rules: [sparse.gradient]
  program: |
    table = data(float[3, 2])
    logits = table @ embedding(table, 1, sparse=True)
    dtable = grad(logits, table, seeds=[1, 10, 100])
  steps:
    - feed: {table: [[1, 2], [3, 4], [5, 6]]}
      fetch: {dtable: [[3, 4], [561, 682], [300, 400]]}

embedding_sparse_of_computed_table:
  about: A sparse gradient flows on through the ops that made the table.
  rules: [sparse.gradient]
  program: |
    base = data(float[3, 2])
    scale = data(float[2])
    rows = embedding(base * scale, [2, 2], sparse=True)
    dbase, dscale = grad(rows, [base, scale], seeds=[[1, 2], [10, 20]])
  steps:
    - feed: {base: [[1, 2], [3, 4], [5, 6]], scale: [2, -1]}
      fetch: {dbase: [[0, 0], [0, 0], [22, -22]], dscale: [55, 132]}

embedding_sparse_gradient_as_operand:
  about: Repeated rows are merged before a nonlinear op sees the gradient, and absent rows count as zeros.
  rules: [sparse.gradient]
  program: |
    table = data(float[3, 1])
    dtable = grad(embedding(table, [2, 0, 2], sparse=True), table, seeds=[[1], [4], [2]])
    squared_norm, shifted = sum(square(dtable)), dtable + 1
  steps:
    - feed: {table: [[2], [-4], [-1]]}
      fetch: {squared_norm: 25, shifted: [[5], [1], [4]]}

embedding_sparse_second_order:
  about: A sparse gradient is differentiable.
  rules: [sparse.gradient, op.higher-order]
  program: |
    table = data(float[3, 1])
    first = grad(embedding(table, [2, 0, 2], sparse=True) ** 3, table)
    second = grad(first, table, seeds=[[1], [10], [100]])
  steps:
    - feed: {table: [[1], [5], [2]]}
      fetch: {first: [[3], [0], [24]], second: [[6], [0], [2400]]}

embedding_sparse_or_dense_by_branch:
  about: One table's gradient is sparse, dense or absent, by the branch that is taken.
  rules: [sparse.gradient, branch.gradient]
  program: |
    table = data(float[3, 1])
    mode = data(i64)
    if mode == 0:
        y = sum(embedding(table, [2, 2], sparse=True))
    elif mode == 1:
        y = sum(table * table)
    else:
        y = 1.0
    dtable = grad(y, table)
  steps:
    - feed: {table: [[1], [3], [5]], mode: 0}
      fetch: {dtable: [[0], [0], [2]]}
    - feed: {mode: 1}
      fetch: {dtable: [[2], [6], [10]]}
    - feed: {mode: 2}
      fetch: {dtable: 0}

embedding_sparse_gradient_leaves_branch:
  about: A sparse gradient that is taken inside a branch is a result like any other.
  rules: [sparse.gradient, grad.in-region]
  program: |
    table = data(float[3, 1])
    lookup = data(bool)
    if lookup:
        step = grad(square(embedding(table, [1, 1], sparse=True)), table)
    else:
        step = table
    y = table - step
  steps:
    - feed: {table: [[1], [3], [5]], lookup: true}
      fetch: {y: [[1], [-9], [5]]}
    - feed: {lookup: false}
      fetch: {y: 0}

embedding_sparse_in_while:
  about: Each trip adds the row that it looked up, and no trips add none.
  rules: [sparse.gradient, loop.gradient, loop.zero-trips]
  program: |
    table = data(float[3, 1])
    ids = data(i64[None])
    y, i = [1.0], 0
    while i < dim(ids, 0):
        y = y * embedding(table, ids[i], sparse=True)
        i += 1
    dtable = grad(y, table)
  steps:
    - feed: {table: [[2], [7], [3]], ids: [2, 0, 2]}
      fetch: {dtable: [[9], [0], [12]]}
    - feed: {ids: []}
      fetch: {dtable: 0}

embedding_sparse_in_for_with_empty_trip:
  about: Trips look up none, one and two rows, so the first saves an empty gradient.
  rules: [sparse.gradient, op.zero-size, grad.saved-values]
  program: |
    table = data(float[3, 1])
    y = 0.0
    for i in range(3):
        y = y * 10 + sum(square(embedding(table, arange(i), sparse=True)))
    dtable = grad(y, table)
  steps:
    - feed: {table: [[2], [3], [5]]}
      fetch: {y: 53, dtable: [[44], [6], [0]]}

embedding_sparse_of_carried_table:
  about: A carry's gradient is sparse in the last trip, and dense in those before.
  rules: [sparse.gradient, loop.gradient]
  program: |
    start = data(float[3, 1])
    table, y = start, [0.0]
    for i in range(2):
        y = y + embedding(table, i, sparse=True)
        table = table + 10 * flip(table)
    dstart = grad(y, start)
  steps:
    - feed: {start: [[5], [3], [2]]}
      fetch: {dstart: [[1], [11], [0]]}

embedding_sparse_in_parallel_do:
  about: The places' rows add up, where they share an id and where a place has none.
  rules: [sparse.gradient, parallel.gradient, op.zero-size]
  program: |
    table = data(float[3, 1])
    ids = data(i64[None])
    with parallel_do(ids, places=2) as own_ids:
        y = square(embedding(table, own_ids, sparse=True))
    dtable = grad(y, table)
  steps:
    - feed: {table: [[1], [3], [5]], ids: [2, 0, 2]}
      fetch: {dtable: [[2], [0], [20]]}
    - feed: {ids: [1]}
      fetch: {dtable: [[0], [6], [0]]}

embedding_sparse_with_sgd:
  about: A step of sgd moves a row once per lookup, and no other row.
  rules: [sparse.gradient, optimizer.update]
  program: |
    table = parameter(float[3, 2], init=[[1, 2], [3, 4], [5, 6]])
    ids = data(i64[None])
    minimize(sum(embedding(table, ids, sparse=True) * [1, 2]), sgd(0.5))
  steps:
    - feed: {ids: [2, 0, 2]}
      state: {table: [[0.5, 1], [3, 4], [4, 4]]}
    - feed: {ids: []}
      state: {table: [[0.5, 1], [3, 4], [4, 4]]}
    - feed: {ids: [1]}
      state: {table: [[0.5, 1], [2.5, 3], [4, 4]]}

embedding_sparse_with_momentum:
  about: A row keeps moving by its velocity in a step that does not look it up.
  rules: [sparse.gradient, optimizer.update]
  program: |
    table = parameter(float[3, 1], init=[[10], [20], [30]])
    ids = data(i64[None])
    minimize(sum(embedding(table, ids, sparse=True)), momentum(1, 0.5))
  steps:
    - feed: {ids: [0, 0]}
      state: {table: [[8], [20], [30]]}
    - feed: {ids: [1]}
      state: {table: [[7], [19], [30]]}
    - feed: {ids: [0]}
      state: {table: [[5.5], [18.5], [30]]}

embedding_sparse_with_adam:
  about: Repeated rows are summed before they are squared, and the moments of absent rows decay.
  rules: [sparse.gradient, optimizer.update]
  program: |
    table = parameter(float[3, 1], init=[[1], [2], [3]])
    ids = data(i64[None])
    minimize(sum(square(embedding(table, ids, sparse=True))), adam(0.25, 0.5, 0.75, 0.01))
  steps:
    - feed: {ids: [0, 0]}
      state:
        table: [[0.7506234414], [2], [3]]
    - feed: {ids: [1]}
      state:
        table: [[0.6238139339], [1.780247487], [3]]
    - feed: {ids: [0, 1]}
      state:
        table: [[0.4742324625], [1.537820162], [3]]

embedding_sparse_update_spares_earlier_read:
  about: A sparse update leaves an earlier read of the table as it was, and may have no rows at all.
  rules: [sparse.gradient, state.snapshot, optimizer.selection]
  since: 2
  program: |
    x = data(float)
    table = parameter(float[2, 1], init=[[1], [2]])
    before = table
    loss = x
    if x > 0:
        loss = sum(embedding(table, [1], sparse=True)) * x
    minimize(loss, sgd(0.5))
    doubled = before * 2
  steps:
    - {feed: {x: 3}, fetch: {before: [[1], [2]], doubled: [[2], [4]]}, state: {table: [[1], [0.5]]}}
    - {feed: {x: -3}, state: {table: [[1], [0.5]]}}
