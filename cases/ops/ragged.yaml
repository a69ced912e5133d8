# Ops on ragged values: the rows of several sequences, end to end.

sequence_sum_per_sequence:
  about: Each sequence sums its own rows, and the same rows may be divided otherwise in the next step.
  rules: [op.value, ragged.rows]
  program: |
    x = data(float[None, 2], ragged=True)
    y = sequence_sum(x)
  steps:
    - feed: {x: {values: [[1, 2], [10, 20], [100, 200]], lengths: [2, 1]}}
      fetch: {y: [[11, 22], [100, 200]]}
    - feed: {x: {values: [[1, 2], [10, 20], [100, 200]], lengths: [1, 2]}}
      fetch: {y: [[1, 2], [110, 220]]}

sequence_sum_of_empty_sequences:
  about: An empty sequence sums to zero wherever it stands, and there may be no rows or no sequences.
  rules: [ragged.rows, op.zero-size]
  program: |
    x = data(float[None], ragged=True)
    y = sequence_sum(x)
  steps:
    - feed: {x: {values: [1, 2, 4], lengths: [0, 2, 0, 1, 0]}}
      fetch: {y: [0, 3, 0, 4, 0]}
    - feed: {x: {values: [], lengths: [0, 0]}}
      fetch: {y: [0, 0]}
    - feed: {x: {values: [], lengths: []}}
      fetch: {y: {shape: [0]}}

sequence_sum_of_integers:
  about: Integer rows sum exactly, and ones sum to the lengths.
  rules: [ragged.rows, op.integer]
  dtypes: [f32]
  program: |
    x = data(i64[None], ragged=True)
    totals, lengths = sequence_sum(x), sequence_sum(ones_like(x))
  steps:
    - feed: {x: {values: [9007199254740992, 1, -5], lengths: [2, 1]}}
      fetch: {totals: [9007199254740993, -5], lengths: [2, 1]}

sequence_sum_isolates_non_finite_rows:
  about: An infinity or a NaN stays in its own sequence.
  rules: [ragged.rows, op.non-finite]
  program: |
    x = data(float[None], ragged=True)
    y = sequence_sum(x)
  steps:
    - feed: {x: {values: [inf, 1, 2, nan, 3, 4], lengths: [2, 1, 1, 2]}}
      fetch: {y: [inf, 2, nan, 7]}

sequence_sum_gradient:
  about: Each row gets its sequence's seed, and the seed of an empty sequence goes nowhere.
  rules: [op.gradient, ragged.rows]
  program: |
    x = data(float[None, 2], ragged=True)
    dx = grad(sequence_sum(x), x, seeds=[[1, 2], [3, 4], [5, 6]])
  steps:
    - feed: {x: {values: [[7, 1], [2, 8], [3, 9]], lengths: [2, 0, 1]}}
      fetch: {dx: [[1, 2], [1, 2], [5, 6]]}
    - feed: {x: {values: {shape: [0, 2]}, lengths: [0, 0, 0]}}
      fetch: {dx: {shape: [0, 2]}}

sequence_sum_after_row_wise_ops:
  about: A lookup, a product and an activation keep the sequences, and pass gradients to dense operands.
  rules: [ragged.rows, op.gradient]
  program: |
    ids = data(i64[None], ragged=True)
    table = data(float[3, 2])
    w = data(float[2, 1])
    y = sequence_sum(relu(embedding(table, ids) @ w))
    dtable, dw = grad(y, [table, w], seeds=[[1], [10]])
  steps:
    - feed:
        ids: {values: [2, 0, 1, 2], lengths: [1, 3]}
        table: [[1, 2], [-3, 1], [4, -1]]
        w: [[2], [1]]
      fetch: {y: [[7], [11]], dtable: [[20, 10], [0, 0], [22, 11]], dw: [[54], [9]]}

sequence_sum_second_order:
  about: The square of a sum couples the rows of one sequence alone.
  rules: [op.higher-order, ragged.rows]
  program: |
    x = data(float[None], ragged=True)
    first = grad(square(sequence_sum(x)), x)
    second = grad(first, x, seeds=[1, 10, 100])
  steps:
    - feed: {x: {values: [1, 2, 4], lengths: [2, 0, 1]}}
      fetch: {first: [6, 6, 8], second: [22, 22, 200]}

sequence_sum_in_parallel_do:
  about: Places get equal numbers of sequences, however many rows those have.
  rules: [ragged.split]
  program: |
    x = data(float[None], ragged=True)
    with parallel_do(x, places=2) as shard:
        sums = sequence_sum(shard)
        rows = dim(shard, 0)
  steps:
    - feed: {x: {values: [1, 2, 4, 8, 16], lengths: [3, 1, 1]}}
      fetch: {sums: [7, 8, 16], rows: [4, 1]}
    - feed: {x: {values: [1, 2], lengths: [2]}}
      fetch: {sums: [3], rows: [2, 0]}

sequence_sum_gradient_through_parallel_do:
  about: A dense tensor with one row per sequence splits alongside, even where a place has no rows.
  rules: [ragged.split, op.gradient, parallel.gradient]
  program: |
    x = data(float[None], ragged=True)
    weights = data(float[None])
    with parallel_do(x, weights, places=2) as (own_x, own_weights):
        y = sequence_sum(own_x * own_x) * own_weights
    dx, dweights = grad(y, [x, weights])
  steps:
    - feed: {x: {values: [1, 2, 3], lengths: [1, 0, 2]}, weights: [10, 20, 30]}
      fetch: {dx: [20, 120, 180], dweights: [1, 0, 13]}
    - feed: {x: {values: [1, 2, 3], lengths: [0, 0, 3]}}
      fetch: {dx: [60, 120, 180], dweights: [0, 0, 14]}

sequence_sum_after_parallel_do:
  about: Rows that leave parallel_do form the sequences that went in.
  rules: [ragged.split, ragged.rows]
  program: |
    x = data(float[None], ragged=True)
    with parallel_do(x, places=2) as shard:
        shares = shard / sum(shard)
    y = sequence_sum(shares)
  steps:
    - feed: {x: {values: [1, 2, 5, 3], lengths: [1, 2, 1]}}
      fetch: {y: [0.125, 0.875, 1]}

sequence_sum_after_branch:
  about: A branch selects the sequences together with the rows.
  rules: [ragged.rows, branch.shape]
  program: |
    a = data(float[None], ragged=True)
    b = data(float[None], ragged=True)
    first = data(bool)
    if first:
        x = a * 10
    else:
        x = b * 100
    y = sequence_sum(x)
  steps:
    - feed:
        a: {values: [1, 2, 4], lengths: [2, 1]}
        b: {values: [1, 2, 4], lengths: [0, 1, 2]}
        first: true
      fetch: {y: [30, 40]}
    - feed: {first: false}
      fetch: {y: [0, 100, 600]}

target_assign_within_each_sequence:
  about: An index counts from the start of its own sequence, and any negative one is a mismatch.
  rules: [op.value, ragged.rows]
  program: |
    rows = data(float[None, 2], ragged=True)
    match = data(i64[3, 2])
    out, weight = target_assign(rows, match)
  steps:
    - feed:
        rows: {values: [[1, 2], [3, 4], [5, 6]], lengths: [2, 0, 1]}
        match: [[1, 0], [-1, -1], [-2, 0]]
      fetch:
        out: [[[3, 4], [1, 2]], [[0, 0], [0, 0]], [[0, 0], [5, 6]]]
        weight: [[1, 1], [0, 0], [0, 1]]

target_assign_of_labels:
  about: Integer rows take the given mismatch, with float weights, even when there are no rows.
  rules: [op.value, op.integer, op.zero-size]
  program: |
    labels = data(i64[None], ragged=True)
    match = data(i32[2, 2])
    out, weight = target_assign(labels, match, mismatch=9)
  steps:
    - feed: {labels: {values: [4, 5, 6], lengths: [1, 2]}, match: [[-1, 0], [1, 1]]}
      fetch: {out: [[9, 4], [6, 6]], weight: [[0, 1], [1, 1]]}
    - feed: {labels: {values: [], lengths: [0, 0]}, match: -1}
      fetch: {out: 9, weight: 0}

target_assign_has_no_gradient:
  about: A gradient with respect to the rows needs a rule that the op lacks.
  rules: [prune.missing-rule]
  program: |
    rows = data(float[None], ragged=True)
    out, weight = target_assign(rows, [[1, 0]])
    drows = grad(out, rows)
  raises: no_gradient
  steps:
    - feed: {rows: {values: [3, 5], lengths: [2]}}

target_assign_is_pruned_in_parallel_do:
  about: Targets that are made inside parallel_do need no gradient rule to train a parameter.
  rules: [ragged.split, prune.before-rules]
  program: |
    rows = data(float[None], ragged=True)
    match = data(i64[2, 2])
    w = parameter(float[2], init=[1, 2])
    with parallel_do(rows, match, places=2) as (own_rows, own_match):
        target, weight = target_assign(own_rows, own_match)
        losses = weight * square(w - target)
    minimize(sum(losses), sgd(0.25))
  steps:
    - feed: {rows: {values: [3, 5, 8], lengths: [2, 1]}, match: [[1, -1], [0, 0]]}
      fetch: {losses: [[16, 0], [49, 36]]}
      state: {w: [6.5, 5]}
