# What a compiler works out ahead of a run changes no result.

broadcast_to_no_rows_feeds_an_op:
  about: A row that is broadcast to no rows is not the row itself, also as another op's operand.
  rules: [op.zero-size, op.broadcast]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[1, 2])
    y = sum(broadcast_to(x * x, [0, 2]), axis=0)
  steps:
    - {feed: {x: [[2, 3]]}, fetch: {y: [0, 0]}}

constant_predicate_beside_dynamic_branch:
  about: The backward of a branch that is never taken has no saved values, and no shapes to check.
  rules: [branch.gradient, op.dynamic-shape]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[3])
    k = data(i64)
    y = x
    if False:
        y = cos(2 * take(x, arange(k)))
    dx = grad(y, x, seeds=x)
  steps:
    - {feed: {x: [1, 2, 3], k: 3}, fetch: {dx: [1, 2, 3]}}

saved_zeros_of_an_untaken_branch:
  about: One branch saves several scalars for a third derivative, and the other yields an input.
  rules: [branch.gradient, grad.higher-order]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    y = x
    if x < 0:
        y = tanh(x) * sin(x)
    d1 = grad(y * y * y * y, x)
    d2 = grad(d1, x)
    d3 = grad(d2, x)
  steps:
    - {feed: {x: 2}, fetch: {d1: 32, d2: 48, d3: 48}}

take_of_no_constant_positions:
  about: Positions that are known ahead of the run may be none at all.
  rules: [op.zero-size]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    y = take(x, arange(0))
  steps:
    - {feed: {x: [2, 3]}, fetch: {y: {shape: [0]}}}

condition_is_false_ahead_of_the_run:
  about: A loop that is known to make no trips gives its initial values.
  rules: [loop.zero-trips]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    y, k = x, 0
    while k < 0:
        y = y * x
        k += 1
  steps:
    - {feed: {x: 3}, fetch: {y: 3, k: 0}}

loop_measures_an_empty_array:
  about: An array that nothing ever writes has length 0, inside a loop too.
  rules: [array.value, region.capture]
  since: 2
  dtypes: [f32]
  program: |
    n = data(i64)
    nothing = array(float)
    total = 0
    for i in range(n):
        total += array_length(nothing) + 2
  steps:
    - {feed: {n: 3}, fetch: {total: 6}}
