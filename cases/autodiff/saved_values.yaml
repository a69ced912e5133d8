# What a region keeps for its backward.

empty_tensor_saved_by_loop:
  about: A zero-size value saved on each trip keeps its shape in the backward.
  rules: [grad.saved-values, op.zero-size]
  origin: https://github.com/PaddlePaddle/Paddle/pull/60270
  program: |
    e = data(float[None, 2])
    w = data(float[2])
    h = e
    for i in range(2):
        h = h * w
    de, dw = grad(sum(h) + sum(w), [e, w])
  steps:
    - feed: {e: {shape: [0, 2]}, w: [2, 3]}
      fetch: {de: {shape: [0, 2]}, dw: 1}
    - feed: {e: [[1, 1]]}
      fetch: {de: [[4, 9]], dw: [5, 7]}

each_trip_keeps_its_values:
  about: Each backward trip reads the values of its own forward trip.
  rules: [grad.saved-values, loop.gradient]
  origin: https://github.com/PaddlePaddle/Paddle/pull/27814
  program: |
    x0 = data(float)
    a0 = data(float)
    x, a = x0, a0
    for i in range(3):
        x = x * a
        a += 1
    dx, da = grad(x, [x0, a0])
  steps:
    - {feed: {x0: 2, a0: 1}, fetch: {x: 12, dx: 6, da: 22}}

loop_saves_results_of_ops:
  about: Rules that reuse an op's result get the result of the matching trip.
  rules: [grad.saved-values, loop.gradient]
  program: |
    x = data(float[2])
    h, i = x, 0
    while i < 3:
        h, i = sqrt(exp(tanh(h)) + x * x), i + 1
    dx = grad(h, x)
  steps:
    - feed: {x: [0.5, -1.5]}
      fetch: {h: [1.665458599, 2.213866524], dx: [0.3489791229, -0.7000182806]}

loop_saves_masks:
  about: A boolean mask that differs from trip to trip is kept for each.
  rules: [grad.saved-values, loop.gradient]
  program: |
    x = data(float[3])
    h = x
    for i in range(3):
        h = where(h > 4, h * 0.5, h * 3)
    dx = grad(h, x)
  steps:
    - {feed: {x: [1, 5, 20]}, fetch: {h: [4.5, 3.75, 2.5], dx: [4.5, 0.75, 0.125]}}

loop_saves_indices:
  about: An index that the body computes and then replaces is kept for each trip.
  rules: [grad.saved-values, loop.gradient]
  program: |
    x = data(float[4])
    k, y, i = 1, 1.0, 0
    while i < 3:
        y = y * x[k]
        k, i = (k + 2) % 4, i + 1
    dx = grad(y, x)
  steps:
    - {feed: {x: [7, 2, 11, 3]}, fetch: {y: 12, dx: [0, 12, 0, 4]}}

backward_sees_index_of_its_trip:
  about: The backward of each trip uses that trip's index, in reverse.
  rules: [grad.saved-values, loop.count]
  program: |
    x = data(float)
    w = data(float)
    h = x
    for i in range(3):
        h = h * astype(i + 2, float) + w
    dx, dw = grad(h, [x, w])
  steps:
    - {feed: {x: 1, w: 5}, fetch: {h: 109, dx: 24, dw: 17}}

branch_saves_predicate:
  about: The backward takes the branch that the forward took, though the predicate's state has changed since.
  rules: [grad.saved-values, branch.gradient]
  program: |
    x = data(float)
    first = variable(bool, init=True)
    if first:
        y = x * x
    else:
        y = x * 10
    assign(first, ~first)
    dx = grad(y, x)
  steps:
    - {feed: {x: 3}, fetch: {dx: 6}, state: {first: false}}
    - {fetch: {dx: 10}, state: {first: true}}

branches_save_unlike_values:
  about: The branches may save different numbers of values, of different ranks and dtypes.
  rules: [grad.saved-values, branch.gradient]
  program: |
    x = data(float[2, 2])
    p = data(bool)
    if p:
        y = sum(tanh(x @ x))
    else:
        y = x[argmax(x[0])][1] * 3
    dx = grad(y, x)
  steps:
    - {feed: {x: [[0.25, 0.5], [-0.75, 0.125]], p: true}, fetch: {dx: [
         [0.2433415283, -0.9800611193], [1.241620823, 0.009459903872]]}}
    - {feed: {p: false}, fetch: {dx: [[0, 0], [0, 3]]}}

empty_tensor_saved_by_branch:
  about: A branch saves a zero-size value, and its backward still gives the other operand zeros.
  rules: [grad.saved-values, op.zero-size]
  program: |
    e = data(float[0, 2])
    w = data(float[2, 2])
    p = data(bool)
    if p:
        y = sum(tanh(e @ w)) + sum(w * w)
    else:
        y = sum(w)
    de, dw = grad(y, [e, w])
  steps:
    - feed: {e: {shape: [0, 2]}, w: [[1, 2], [3, 4]], p: true}
      fetch: {de: {shape: [0, 2]}, dw: [[2, 4], [6, 8]]}

empty_tensor_saved_by_while:
  about: A while carries a zero-size value beside a full one, and both get their gradients.
  rules: [grad.saved-values, op.zero-size]
  program: |
    e = data(float[2, 0])
    x = data(float)
    a, h, i = e, x, 0
    while i < 2:
        a, h, i = a * h, h * x + sum(a), i + 1
    de, dx = grad(h, [e, x])
  steps:
    - {feed: {e: {shape: [2, 0]}, x: 3}, fetch: {de: {shape: [2, 0]}, dx: 27}}

absent_operand_in_loop:
  about: An op whose optional operands are absent is differentiated in a loop.
  rules: [grad.saved-values, loop.gradient]
  program: |
    x = data(float[3])
    bias = data(float[3])
    h = x
    for i in range(2):
        h = layer_norm(h, bias=bias) + layer_norm(x)
    dx, dbias = grad(h * [1, 2, -4], [x, bias])
  steps:
    - feed: {x: [1, 3, -2], bias: [0.5, -1, 2]}
      fetch: {dx: [0.7808678986, -0.4685172514, -0.3123506471], dbias: [
         1.334671128, 1.745476447, -4.080147575]}

sparse_gradient_in_loop:
  about: The sparse gradients of different trips add up, over repeated rows too.
  rules: [sparse.gradient, loop.gradient]
  program: |
    table = data(float[4, 2])
    ids = data(i64[2, 2])
    y = 0.0
    for i in range(2):
        y = y * 10 + sum(square(embedding(table, ids[i], sparse=True)))
    dtable = grad(y, table)
  steps:
    - feed: {table: [[1, 2], [3, 4], [5, 6], [7, 8]], ids: [[2, 0], [2, 2]]}
      fetch: {dtable: [[20, 40], [0, 0], [120, 144], [0, 0]]}

sparse_and_dense_branches:
  about: One branch may give a table a sparse gradient and the other a dense one.
  rules: [sparse.gradient, branch.gradient]
  program: |
    table = data(float[3, 2])
    ids = data(i64[2])
    p = data(bool)
    if p:
        y = sum(square(embedding(table, ids, sparse=True)))
    else:
        y = sum(table * [1, 10])
    dtable = grad(y, table)
  steps:
    - feed: {table: [[1, 2], [3, 4], [5, 6]], ids: [2, 2], p: true}
      fetch: {dtable: [[0, 0], [0, 0], [20, 24]]}
    - {feed: {p: false}, fetch: {dtable: [[1, 10], [1, 10], [1, 10]]}}

sparse_gradient_of_no_trips:
  about: A lookup in a while that makes no trip adds nothing to the table's dense gradient.
  rules: [sparse.gradient, loop.zero-trips]
  program: |
    table = data(float[2, 2])
    ids = data(i64[1])
    n = data(i64)
    y, i = sum(table * table), 0
    while i < n:
        y, i = y + sum(embedding(table, ids, sparse=True)), i + 1
    dtable = grad(y, table)
  steps:
    - {feed: {table: [[1, 2], [3, 4]], ids: [1], n: 0}, fetch: {dtable: [[2, 4], [6, 8]]}}
    - {feed: {n: 3}, fetch: {dtable: [[2, 4], [9, 11]]}}

dropout_mask_saved_by_loop:
  about: Each trip's backward uses that trip's mask, so the gradient times the input is the output.
  rules: [dropout.mask, grad.saved-values]
  program: |
    x = data(float[32])
    h = x
    for i in range(2):
        h = dropout(h, 0.5)
    mismatch = grad(h, x) * x - h
  steps:
    - {feed: {x: {normal: 1}}, fetch: {mismatch: 0}}

dropout_mask_shared_with_inner_grad:
  about: A grad in a branch uses the mask that the enclosing block drew.
  rules: [dropout.mask, grad.in-region]
  program: |
    x = data(float[32])
    p = data(bool)
    y = dropout(x, 0.5)
    if p:
        mismatch = grad(y, x) * x - y
    else:
        mismatch = x * 2
  steps:
    - {feed: {x: {normal: 2}, p: true}, fetch: {mismatch: 0}}

loop_saves_pooling_choices:
  about: The element that a pool chose differs from trip to trip, and each backward finds its own.
  rules: [grad.saved-values, loop.gradient]
  program: |
    x = data(float[1, 1, 2, 2])
    h, y = x, 0.0
    for i in range(2):
        y = y * 10 + sum(max_pool2d(h, 2))
        h = -h
    dx = grad(y, x)
  steps:
    - {feed: {x: [[[[1, 4], [-3, 2]]]]}, fetch: {y: 43, dx: [[[[0, 10], [-1, 0]]]]}}

branch_saves_broadcast_shapes:
  about: A branch's backward knows which dynamic dimension was broadcast in this run.
  rules: [grad.saved-values, op.dynamic-shape]
  program: |
    a = data(float[None])
    b = data(float[None])
    p = data(bool)
    if p:
        y = sum(a * b)
    else:
        y = sum(a) - sum(b)
    da, db = grad(y, [a, b])
  steps:
    - {feed: {a: [2], b: [1, 3, 5], p: true}, fetch: {da: [9], db: [2, 2, 2]}}
    - {feed: {a: [2, 4], b: [7]}, fetch: {da: [7, 7], db: [6]}}

ragged_rows_saved_by_loop:
  about: A ragged carry keeps its sequences, an empty one included, through the backward.
  rules: [grad.saved-values, ragged.rows]
  program: |
    x = data(float[None, 1], ragged=True)
    h = x
    for i in range(2):
        h = h * x
    y = sequence_sum(h)
    dx = grad(y * [[1], [10], [100]], x)
  steps:
    - feed: {x: {values: [[1], [2], [3]], lengths: [2, 0, 1]}}
      fetch: {y: [[9], [0], [27]], dx: [[3], [12], [2700]]}
