# Lookups by label, and losses.

embedding_of_any_rank:
  about: Each id becomes its row, whatever the rank and the integer dtype of the ids.
  rules: [op.value, op.rank-zero, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    table = data(float[3, 2])
    ids = data(i32[2, 2])
    single = data(i64)
    rows, row = embedding(table, ids), embedding(table, single)
  steps:
    - feed: {table: [[1, 2], [3, 4], [5, 6]], ids: [[2, 0], [2, 1]], single: 1}
      fetch: {rows: [[[5, 6], [1, 2]], [[5, 6], [3, 4]]], row: [3, 4]}

embedding_gradient:
  about: Seeds add up in the row of a repeated id, and id 0 is no exception.
  rules: [op.gradient, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    table = data(float[3, 2])
    dtable = grad(embedding(table, [[0, 2], [0, 0]]), table, seeds=[[[1, 2], [3, 4]], [[10, 20], [30, 50]]])
  steps:
    - feed: {table: [[3, -1], [-4, -2], [1, 2]]}
      fetch: {dtable: [[41, 72], [0, 0], [3, 4]]}

one_hot_adds_a_last_axis:
  about: The new axis comes last, in the dtype that is asked for.
  rules: [op.value, op.rank-zero, op.zero-size]
  program: |
    ids = data(i64[None])
    floats, integers = one_hot(ids, 3), one_hot(ids, 4, dtype=i32)
    single = one_hot(dim(ids, 0), 3)
  steps:
    - feed: {ids: [2, 0]}
      fetch:
        floats: [[0, 0, 1], [1, 0, 0]]
        integers: [[0, 0, 1, 0], [1, 0, 0, 0]]
        single: [0, 0, 1]
    - feed: {ids: []}
      fetch: {floats: {shape: [0, 3]}, single: [1, 0, 0]}

cross_entropy_per_label:
  about: There is one loss per label, with the classes on the last axis at any rank.
  rules: [op.value, op.rank-zero, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    logits = data(float[2, 2, 3])
    labels = data(i32[2, 2])
    losses, single = cross_entropy(logits, labels), cross_entropy(logits[0, 1], 2)
  steps:
    - feed:
        logits: [[[0.5, 1.5, 0], [-1.25, -0.5, -2]], [[-0.75, -0.25, 1.25], [1.75, 0.75, -1.75]]]
        labels: [[2, 0], [1, 1]]
      fetch:
        losses: [[1.964368784, 1.277975744], [1.806355712, 1.335097596]]
        single: 2.027975744

cross_entropy_of_large_logits:
  about: A confident wrong answer has a large finite loss, and a gradient that is not clipped.
  rules: [op.non-finite, op.gradient]
  program: |
    logits = data(float[2, 2])
    losses = cross_entropy(logits, [0, 1])
    dlogits = grad(losses, logits, seeds=[2, 3])
  steps:
    - feed: {logits: [[-500, 500], [-500, 500]]}
      fetch: {losses: [1000, 0], dlogits: [[-2, 2], [0, 0]]}

cross_entropy_gradient:
  about: Each row's gradient is its seed times the probabilities less the one-hot label.
  rules: [op.gradient, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    logits = data(float[3, 3])
    dlogits = grad(cross_entropy(logits, [2, 0, 0]), logits, seeds=[1, -2, 4])
  steps:
    - feed: {logits: [[-0.25, -1.75, -1], [0, 1.5, -1.5], [1.25, -1.25, 0.25]]}
      fetch:
        dlogits: [[0.5897976637, 0.1316016471, -0.7213993108],
                  [1.649419216, -1.571194069, -0.07822514654],
                  [-1.241311656, 0.226446929, 1.014864727]]

cross_entropy_gradient_of_empty_batch:
  about: With no rows the summed loss is 0 and the gradient is empty.
  rules: [op.zero-size, op.dynamic-shape, op.gradient]
  program: |
    logits = data(float[None, 2])
    labels = data(i64[None])
    loss = sum(cross_entropy(logits, labels))
    dlogits = grad(loss, logits)
  steps:
    - feed: {logits: [[3, 3]], labels: [1]}
      fetch: {loss: 0.6931471806, dlogits: [[0.5, -0.5]]}
    - feed: {logits: {shape: [0, 2]}, labels: []}
      fetch: {loss: 0, dlogits: {shape: [0, 2]}}

cross_entropy_second_order:
  about: The probabilities in the gradient are differentiated too.
  rules: [op.higher-order]
  program: |
    logits = data(float[2, 3])
    first = grad(cross_entropy(logits, [1, 2]), logits, seeds=[1, 3])
    second = grad(first, logits, seeds=[[1, 0, -2], [4, -1, 2]])
  steps:
    - feed: {logits: [[-1.5, 0.75, 2], [-0.5, 0.25, 0.5]]}
      fetch:
        second: [[0.05724380247, 0.3255213652, -0.3827651677],
                 [1.411570202, -2.453602428, 1.042032226]]

smooth_l1_on_both_sides_of_beta:
  about: The loss is quadratic below beta and linear with slope 1 above; beta 0 leaves the magnitude.
  rules: [op.value, op.broadcast]
  program: |
    x = data(float[4])
    y = data(float)
    default, wide, sharp = smooth_l1(x, y), smooth_l1(x, y, beta=2), smooth_l1(x, y, beta=0)
  steps:
    - feed: {x: [-3, 0.5, 1, 2.5], y: 1}
      fetch: {default: [3.5, 0.125, 0, 1], wide: [3, 0.0625, 0, 0.5625], sharp: [4, 0.5, 0, 1.5]}

smooth_l1_gradient:
  about: The slope is the difference over beta, capped at 1, and the target gets its negative.
  rules: [op.gradient, op.broadcast]
  program: |
    x = data(float[2, 2])
    y = data(float[2])
    dx, dy = grad(smooth_l1(x, y, beta=2), [x, y], seeds=[[1, 2], [4, 8]])
  steps:
    - feed: {x: [[-3, 0.5], [2, 6]], y: [1, 2]}
      fetch: {dx: [[-1, -1.5], [2, 8]], dy: [-1, -6.5]}

smooth_l1_second_order:
  about: The curvature is 1 / beta inside, at a difference of zero too, and 0 outside.
  rules: [op.higher-order]
  program: |
    x = data(float[3])
    second = grad(grad(smooth_l1(x, 1, beta=0.5), x), x, seeds=[1, 3, 5])
  steps:
    - feed: {x: [1, 0.75, 3]}
      fetch: {second: [2, 6, 0]}

smooth_l1_with_beta_zero:
  about: With beta 0 the loss is the distance, and nothing divides by beta, forward or backward.
  rules: [op.value, op.gradient]
  since: 2
  program: |
    x = data(float[2])
    y = data(float[2])
    loss = smooth_l1(x, y, beta=0)
    dx, dy = grad(loss, [x, y], seeds=[2, 3])
  steps:
    - {feed: {x: [1.5, 2], y: [1, 5]}, fetch: {loss: [0.5, 3], dx: [2, -3], dy: [-2, 3]}}
