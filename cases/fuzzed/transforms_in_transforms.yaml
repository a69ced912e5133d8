# Transforms that work alone, and that an engine may not have tried together.

update_in_recompute_in_branch:
  about: A recomputed block may update a value of its own, inside a branch too.
  rules: [recompute.value, index.update-gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    y = x
    if x[0] > 0:
        with recompute():
            h = 2 * x
            h[0] = x[1]
            y = h * x
    dx = grad(y, x)
  steps:
    - {feed: {x: [1, 3]}, fetch: {y: [3, 18], dx: [3, 13]}}

second_jvp_of_a_step:
  about: A tangent that is zero everywhere has a tangent too.
  rules: [jvp.higher-order]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    d2 = jvp(jvp(sign(x), x, 1.0), x, 1.0)
  steps:
    - {feed: {x: 2}, fetch: {d2: 0}}

call_broadcasts_to_a_fed_size:
  about: The size of a call's result may be the value of its argument.
  rules: [call.value, op.dynamic-shape]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    n = data(i64)
    @function
    def repeated(v, count):
        return broadcast_to(v, [count])
    y = repeated(x, n)
  steps:
    - {feed: {x: 3, n: 2}, fetch: {y: [3, 3]}}

rows_of_a_place_branch_on_a_shared_value:
  about: On each place, each row takes its own branch, which uses a value that all places see.
  rules: [vmap.control, parallel.split]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    w = data(float)
    with parallel_do(x, places=1) as shard:
        with vmap(shard) as v:
            y = v
            if v > 0:
                y = v * w
  steps:
    - {feed: {x: [2, -1], w: 3}, fetch: {y: [6, -1]}}
