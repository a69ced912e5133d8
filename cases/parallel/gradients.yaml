# Gradients through parallel_do, and inside it.

gradient_of_all_sum:
  about: The gradient of a sum over places reaches every place.
  rules: [parallel.all-sum]
  origin: https://github.com/jax-ml/jax/pull/1633
  program: |
    x = data(float[2])
    with parallel_do(x, places=2) as xs:
        total = all_sum(xs)
        y = total * xs
    dx = grad(y * [1, 10], x)
  steps:
    - {feed: {x: [1, 2]}, fetch: {y: [3, 6], dx: [24, 51]}}

shared_value_sums_over_places:
  about: A shared value's gradient is the sum over the places, and not their mean.
  rules: [parallel.gradient]
  program: |
    x = data(float[3, 2])
    w = data(float[2])
    with parallel_do(x, places=3) as xs:
        y = xs * w
    dx, dw = grad(y, [x, w], seeds=[[1, 2], [3, 4], [5, 6]])
  steps:
    - feed: {x: [[1, 2], [3, 4], [5, 6]], w: [10, 100]}
      fetch: {dx: [[10, 200], [30, 400], [50, 600]], dw: [35, 56]}

uneven_shards_get_their_seeds:
  about: With uneven shards, each row's seed goes back to the place that made the row.
  rules: [parallel.gradient, parallel.split]
  program: |
    x = data(float[5])
    with parallel_do(x, places=3) as xs:
        y = xs * sum(xs)
    dx = grad(y, x, seeds=[1, 2, 3, 4, 5])
  steps:
    - {feed: {x: [1, 2, 3, 4, 5]}, fetch: {dx: [8, 11, 46, 53, 50]}}

empty_place_adds_its_gradient:
  about: A place with no rows adds nothing for its rows, and its full share for a shared term.
  rules: [parallel.gradient, op.zero-size]
  program: |
    x = data(float[1])
    w = data(float)
    with parallel_do(x, places=2) as xs:
        y = sum(xs * w) + w * w
    dx, dw = grad(y, [x, w], seeds=[1, 10])
  steps:
    - {feed: {x: [5], w: 3}, fetch: {y: [24, 9], dx: [3], dw: 71}}

one_place_is_the_identity:
  about: On one place all_sum changes nothing, and a rank 0 result still gains an axis.
  rules: [parallel.gradient, parallel.join, parallel.all-sum]
  program: |
    x = data(float[2])
    with parallel_do(x, places=1) as xs:
        y = all_sum(sum(xs * xs))
    dx = grad(y, x)
  steps:
    - {feed: {x: [2, 3]}, fetch: {y: [13], dx: [4, 6]}}

split_and_seen_whole:
  about: A tensor that is both split and captured gets both kinds of gradient.
  rules: [parallel.gradient, region.capture]
  program: |
    x = data(float[2])
    with parallel_do(x, places=2) as xs:
        y = xs * sum(x * x)
    dx = grad(y * [1, 10], x)
  steps:
    - {feed: {x: [1, 2]}, fetch: {y: [5, 10], dx: [47, 134]}}

tensor_split_twice:
  about: A tensor that is listed twice gets the gradients of both its shards.
  rules: [parallel.gradient, region.fresh-result]
  program: |
    x = data(float[4])
    with parallel_do(x, x, places=2) as (a, b):
        y = a * a + 10 * b
    dx = grad(y, x)
  steps:
    - {feed: {x: [1, 2, 3, -4]}, fetch: {dx: [12, 14, 16, 2]}}

places_yield_shard_and_outer_value:
  about: An outer value that every place yields is repeated, and gets the seed of each copy.
  rules: [region.fresh-result, parallel.join, parallel.gradient]
  program: |
    x = data(float[2])
    w = data(float)
    with parallel_do(x, places=2) as xs:
        same, copies = xs, w
    dx, dw = grad(same * copies * [1, 10], [x, w])
  steps:
    - {feed: {x: [2, 5], w: 3}, fetch: {copies: [3, 3], dx: [3, 30], dw: 52}}

result_rows_differ_from_shard_rows:
  about: A result's seed is split by the rows that each place gave, which need not be an even split.
  rules: [parallel.join, parallel.gradient]
  program: |
    x = data(float[3])
    with parallel_do(x, places=2) as xs:
        y = concat([xs, xs * xs])
    dx = grad(y, x, seeds=[1, 2, 3, 4, 5, 6])
  steps:
    - {feed: {x: [1, 2, 3]}, fetch: {y: [1, 2, 1, 4, 3, 9], dx: [7, 18, 41]}}

unused_shard_gets_zeros:
  about: A split tensor that only makes a mask gets zeros, and an integer one beside it shifts nothing.
  rules: [parallel.gradient, grad.unreachable]
  program: |
    gate = data(float[2])
    k = data(i64[2])
    x = data(float[2])
    with parallel_do(gate, k, x, places=2) as (gates, ks, xs):
        y = where(gates > 0, xs * xs, xs * astype(ks, float))
    dgate, dx = grad(y, [gate, x])
  steps:
    - {feed: {gate: [1, -1], k: [5, 7], x: [3, 4]}, fetch: {dgate: 0, dx: [6, 7]}}

all_sum_of_shared_value:
  about: The all_sum of a shared value counts it once per place, and so does every place's seed.
  rules: [parallel.all-sum, parallel.gradient]
  program: |
    x = data(float[3])
    w = data(float)
    with parallel_do(x, places=3) as xs:
        y = xs * all_sum(w)
    dw = grad(y, w)
  steps:
    - {feed: {x: [1, 2, 4], w: 5}, fetch: {y: [15, 30, 60], dw: 21}}

normalised_across_places:
  about: A softmax over uneven shards, built from all_sum, has the gradient of the whole softmax.
  rules: [parallel.all-sum, parallel.split]
  program: |
    x = data(float[3])
    with parallel_do(x, places=2) as xs:
        e = exp(xs)
        y = e / all_sum(sum(e))
    dx = grad(y * [1, 3, -2], x)
  steps:
    - feed: {x: [0.5, -1, 1.5]}
      fetch: {y: [0.2537161816, 0.05661173224, 0.6896720861], dx: [
         0.4962162797, 0.2239442824, -0.7201605622]}

batch_size_changes_the_split:
  about: The split follows each step's batch size, backward too.
  rules: [parallel.split, parallel.gradient, op.dynamic-shape]
  program: |
    x = data(float[None])
    with parallel_do(x, places=2) as xs:
        y = square(sum(xs))
    dx = grad(y, x)
  steps:
    - {feed: {x: [1, 2, 4]}, fetch: {y: [9, 16], dx: [6, 6, 8]}}
    - {feed: {x: [3, 5]}, fetch: {y: [9, 25], dx: [6, 10]}}

ragged_gradient_across_places:
  about: The gradient of a ragged input is joined from places that hold unequal numbers of rows.
  rules: [ragged.split, parallel.gradient]
  program: |
    x = data(float[None, 1], ragged=True)
    with parallel_do(x, places=2) as xs:
        y = square(sequence_sum(xs))
    dx = grad(y, x)
  steps:
    - feed: {x: {values: [[1], [2], [4], [5]], lengths: [1, 2, 1]}}
      fetch: {y: [[1], [36], [25]], dx: [[2], [12], [12], [10]]}

sparse_gradients_of_places_add:
  about: A row that two places look up is updated by the sum of their sparse gradients.
  rules: [sparse.gradient, parallel.gradient]
  program: |
    ids = data(i64[4])
    table = parameter(float[3, 1], init=[[1], [2], [3]])
    with parallel_do(ids, places=2) as part:
        y = square(embedding(table, part, sparse=True))
    minimize(sum(y), sgd(0.125))
  steps:
    - {feed: {ids: [2, 0, 2, 2]}, state: {table: [[0.75], [2], [0.75]]}}

parameter_declared_on_places:
  about: A parameter that parallel_do declares is one parameter, and every place sees its update.
  rules: [state.persistence, parallel.gradient, optimizer.update]
  program: |
    x = data(float[2])
    with parallel_do(x, places=2) as xs:
        w = parameter(float, init=3)
        y = xs * w
    minimize(sum(y), sgd(0.25))
  steps:
    - {feed: {x: [1, 3]}, fetch: {y: [3, 9]}, state: {w: 2}}
    - {fetch: {y: [2, 6]}, state: {w: 1}}

each_place_keeps_its_read:
  about: The backward of each place uses the state as that place wrote it.
  rules: [parallel.state, state.snapshot, parallel.gradient]
  program: |
    x = data(float[2])
    s = variable(float, init=10)
    with parallel_do(x, places=2) as xs:
        assign(s, s + sum(xs))
        y = xs * s
    dx = grad(y, x)
  steps:
    - {feed: {x: [1, 5]}, fetch: {dx: [11, 15]}, state: {s: 11}}

grad_inside_is_per_place:
  about: A grad inside gives each place its own gradient of a shared value, with no sum.
  rules: [parallel.grad-inside]
  program: |
    x = data(float[4])
    w = data(float)
    with parallel_do(x, places=2) as xs:
        dxs, dw = grad(sum(xs * xs) * w, [xs, w])
  steps:
    - {feed: {x: [1, 2, 3, 4], w: 3}, fetch: {dxs: [6, 12, 18, 24], dw: [5, 25]}}

shard_is_independent_inside:
  about: A grad inside does not follow a shard back to the value that it was computed from.
  rules: [parallel.grad-inside]
  program: |
    x = data(float[2])
    w = data(float)
    scaled = x * w
    with parallel_do(scaled, places=2) as part:
        dw = grad(part * w, w)
  steps:
    - {feed: {x: [2, 5], w: 3}, fetch: {dw: [6, 15]}}

gradients_reduced_by_all_sum:
  about: Places that sum their gradients and apply them take the step of the whole batch.
  rules: [parallel.grad-inside, parallel.all-sum, parallel.state]
  program: |
    x = data(float[4])
    w = parameter(float, init=2)
    with parallel_do(x, places=2) as xs:
        g = grad(sum(square(w - xs)), w)
        assign(w, w - 0.0625 * all_sum(g))
  steps:
    - {feed: {x: [1, 2, 5, 8]}, fetch: {g: [2, -18]}, state: {w: 3}}
    - {fetch: {g: [6, -14]}, state: {w: 3.5}}

per_place_gradient_is_differentiable:
  about: From outside, the gradients that the places took are differentiated and summed.
  rules: [parallel.grad-inside, grad.higher-order, parallel.gradient]
  program: |
    x = data(float[2])
    w = data(float)
    with parallel_do(x, places=2) as xs:
        g = grad(xs * xs * xs * w, xs)
    dx, dw = grad(g, [x, w])
  steps:
    - {feed: {x: [1, 2], w: 5}, fetch: {g: [15, 60], dx: [30, 60], dw: 15}}

matrix_result_rows_differ_from_an_even_split:
  about: The seed of a result with static columns is split by the rows that each place gave.
  rules: [parallel.join, parallel.gradient]
  since: 2
  program: |
    x = data(float[3, 1])
    with parallel_do(x, places=2) as xs:
        y = concat([xs, xs * xs])
    dx = grad(y, x, seeds=[[1], [2], [3], [4], [5], [6]])
  steps:
    - {feed: {x: [[1], [2], [3]]}, fetch: {dx: [[7], [18], [41]]}}
