# Blocks under `recompute`, which may run again for their backward.

recompute_moves_statistics_once:
  about: Running a block again for its backward does not repeat its writes.
  rules: [recompute.effects, batch-norm.statistics]
  origin: https://github.com/pytorch/pytorch/issues/96136
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[3, 1])
    m = variable(float[1], init=0)
    s = variable(float[1], init=1)
    with recompute():
        y = batch_norm(x, m, s)
    dx = grad(sum(y * [[1], [2], [4]]), x)
  steps:
    - feed: {x: [[1], [2], [6]]}
      fetch: {dx: [[-0.088174382], [0.11021599], [-0.022041612]]}
      state: {m: [0.3]}

recompute_keeps_its_mask:
  about: A recomputed dropout has the mask of its forward run.
  rules: [recompute.mask, dropout.mask]
  origin: https://github.com/pytorch/pytorch/issues/190717
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[64])
    with recompute():
        y = square(dropout(x, 0.5))
    gap = grad(y, x) * x - 2 * y
  steps:
    - {feed: {x: {normal: 1}}, fetch: {gap: 0}}

recompute_acts_as_its_statements:
  about: With no gradient, a block rebinds names, gives values of any dtype and writes once.
  rules: [recompute.value, recompute.effects]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    runs = variable(i64, init=0)
    h = x + 1
    with recompute():
        h = h * x
        largest = argmax(h)
        assign(runs, runs + 1)
  steps:
    - feed: {x: [2, -4]}
      fetch: {h: [6, 12], largest: 1}
      state: {runs: 1}
    - feed: {x: [3, 1]}
      fetch: {h: [12, 2], largest: 0}
      state: {runs: 2}

recomputed_layers_share_a_weight:
  about: Two blocks in a row capture one weight, whose gradient adds up over both.
  rules: [recompute.value, region.capture]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[1, 2])
    w = data(float[2, 2])
    with recompute():
        h = tanh(x @ w)
    with recompute():
        h = tanh(h @ w)
    dx, dw = grad(h, [x, w])
  steps:
    - feed: {x: [[1, -0.5]], w: [[0.5, 1], [-0.25, 0.75]]}
      fetch:
        h: [[0.13776825, 0.7489456672]]
        dx: [[0.3800345849, -0.1172654068]]
        dw: [[1.187739522, 0.3017153696], [0.2222402929, 0.2144131068]]

recompute_sees_the_state_of_its_forward_run:
  about: A parameter that is written after a block has its old value in the block's backward.
  rules: [recompute.effects, state.snapshot]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    w = parameter(float, init=2)
    with recompute():
        y = w * w * x * x
    assign(w, w + 5)
    dx, dw = grad(y, [x, w])
  steps:
    - feed: {x: 3}
      fetch: {dx: 24, dw: 36}
      state: {w: 7}

recompute_keeps_a_predicate_that_it_changes:
  about: A branch flips the state that selected it, and the backward still goes through that branch.
  rules: [recompute.effects, branch.gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    flag = variable(bool, init=True)
    with recompute():
        if flag:
            y = x * x * x
        else:
            y = 5 * x
        assign(flag, ~flag)
    dx = grad(y, x)
  steps:
    - feed: {x: 2}
      fetch: {y: 8, dx: 12}
    - fetch: {y: 10, dx: 5}

recompute_keeps_the_mask_of_each_trip:
  about: A recomputed loop has, on each trip, the mask that the trip drew in the forward run.
  rules: [recompute.mask, loop.gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[64])
    with recompute():
        y = zeros_like(x)
        for i in range(3):
            y = y + square(dropout(x, 0.5)) * astype(i + 1, float)
    gap = grad(y, x) * x - 2 * y
  steps:
    - feed: {x: 0.5}
      fetch: {gap: 0}

recompute_trains_with_momentum:
  about: The parameters that only a block reads are trained, and the next step recomputes with the new ones.
  rules: [recompute.value, optimizer.update]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    w = parameter(float[2], init=[1, -1])
    with recompute():
        b = parameter(float, init=0.5)
        loss = sum(square(w * x + b))
    minimize(loss, momentum(0.125, 0.5))
  steps:
    - feed: {x: [1, 2]}
      fetch: {loss: 4.5}
      state: {w: [0.625, -0.25], b: 0.5}
    - fetch: {loss: 1.265625}
      state: {w: [0.15625, 0.125], b: 0.21875}

recompute_result_off_the_path_needs_no_rule:
  about: An op with no rule may lead to one result of a block while the gradient goes through the other.
  rules: [recompute.value, prune.per-result, prune.before-rules]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    with recompute():
        a = opaque(x) * x
        b = x * x
    dx = grad(b * stop_gradient(a), x)
  steps:
    - feed: {x: 3}
      fetch: {dx: 54}

flags_inside_recompute:
  about: A flag and a no_grad inside and outside a block cut the same paths when it runs again.
  rules: [recompute.value, prune.flag, prune.no-grad]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    outer = x * x
    with recompute():
        cut = x * 3
        cut.stop_gradient = True
        y = cut * x + outer * x
    dx = grad(y, x)
    partial = grad(y, x, no_grad=[outer])
  steps:
    - feed: {x: 2}
      fetch: {dx: 18, partial: 10}

recompute_yields_an_outer_value:
  about: A block that only renames an outer value, and yields one value twice, gives new values.
  rules: [recompute.value, region.fresh-result]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    with recompute():
        a = x
        b = x * x
        c = b
    dx, da, db = grad(2 * a + 3 * b + 5 * c + 7 * x, [x, a, b])
  steps:
    - feed: {x: [1, 2]}
      fetch: {dx: [25, 41], da: 2, db: 3}

recompute_extends_an_array:
  about: A block overwrites one slot of an outer array and appends another, and finds the old array again.
  rules: [recompute.value, array.gradient, array.value]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    a = array_write(array(float), 0, x * x)
    with recompute():
        old = array_read(a, 0)
        b = array_write(array_write(a, 0, old * x), 1, old * old)
    y = array_stack(b)
    dx = grad(y, x, seeds=[1, 10])
  steps:
    - feed: {x: 2}
      fetch: {y: [8, 16], dx: 332}

recompute_keeps_sequences:
  about: A ragged value keeps its sequences through a block, with other lengths in the next step.
  rules: [recompute.value, ragged.rows, op.dynamic-shape]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[None], ragged=True)
    with recompute():
        h = x * x
    y = square(sequence_sum(h))
    dx = grad(y, x)
  steps:
    - feed: {x: {values: [1, 2, 3], lengths: [1, 2]}}
      fetch: {y: [1, 169], dx: [4, 104, 156]}
    - feed: {x: {values: [2, -1], lengths: [0, 2, 0]}}
      fetch: {y: [0, 25, 0], dx: [40, -20]}

third_derivative_through_recompute:
  about: A block that runs again at each of three orders still writes once, and reads what it first read.
  rules: [recompute.effects, grad.higher-order]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    s = variable(float, init=2)
    with recompute():
        y = sin(s * x)
        assign(s, s + 1)
    d1 = grad(y, x)
    d2 = grad(d1, x)
    d3 = grad(d2, x)
  steps:
    - feed: {x: 0.5}
      fetch: {d1: 1.080604612, d2: -3.365883939, d3: -4.322418447}
      state: {s: 3}

grad_in_recompute:
  about: A grad inside a block reaches through the ops before the block, and is differentiated from outside.
  rules: [recompute.value, grad.in-region, grad.higher-order]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    h = x * x
    with recompute():
        slope = grad(h * x, x)
    curvature = grad(slope * x, x)
  steps:
    - feed: {x: 2}
      fetch: {slope: 12, curvature: 36}

recompute_in_branch:
  about: A block in a branch runs, writes and has a backward only on the steps that take the branch.
  rules: [recompute.effects, branch.gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    runs = variable(i64, init=0)
    y = 3 * x
    if x > 0:
        with recompute():
            y = y * y
            assign(runs, runs + 1)
    dx = grad(y, x)
  steps:
    - feed: {x: 2}
      fetch: {dx: 36}
      state: {runs: 1}
    - feed: {x: -2}
      fetch: {dx: 3}
      state: {runs: 1}

recompute_in_for:
  about: Each trip's block runs again with that trip's carry and index.
  rules: [recompute.value, loop.gradient]
  since: 2
  dtypes: [f32]
  program: |
    xs = data(float[3])
    w = data(float)
    h = w
    for i in range(3):
        with recompute():
            h = h * h * xs[i] + w
    dxs, dw = grad(h, [xs, w])
  steps:
    - feed: {xs: [1, -0.5, 2], w: 1}
      fetch: {h: 3, dxs: [8, -16, 1], dw: 21}

recompute_in_while:
  about: Each trip's block runs again with the state that it saw on that trip.
  rules: [recompute.effects, loop.gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    s = variable(float, init=1)
    h = x
    while h < 20:
        with recompute():
            h = h * x * s
        assign(s, s + 1)
    dx = grad(h, x)
  steps:
    - feed: {x: 2}
      fetch: {h: 96, dx: 192}
      state: {s: 4}
    - feed: {x: 30}
      fetch: {h: 30, dx: 1}
      state: {s: 4}

recompute_in_parallel_do:
  about: Each place runs its block again on its own shard, before an all_sum.
  rules: [recompute.value, parallel.gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[4])
    w = data(float)
    with parallel_do(x, places=2) as xs:
        with recompute():
            h = sum(square(xs * w))
        y = h * all_sum(h)
    dx, dw = grad(y, [x, w], seeds=[1, -1])
  steps:
    - feed: {x: [1, 2, 0, -1], w: 0.5}
      fetch: {y: [1.875, 0.375], dx: [1.25, 2.5, 0, 0.25], dw: 12}

recomputed_while_is_ended_by_state:
  about: A while that counts a state up to its bound makes the same trips again, though the state is at the bound.
  rules: [recompute.effects, loop.condition]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    n = variable(i64, init=0)
    with recompute():
        h = x
        while n < 3:
            h = h * x
            assign(n, n + 1)
    dx = grad(h, x)
  steps:
    - feed: {x: 2}
      fetch: {h: 16, dx: 32}
      state: {n: 3}
    - fetch: {h: 2, dx: 1}
      state: {n: 3}

parallel_do_in_recompute:
  about: Places that run again meet again at their all_sum.
  rules: [recompute.value, parallel.all-sum]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[4])
    with recompute():
        with parallel_do(x, places=2) as xs:
            y = xs * all_sum(sum(xs * xs))
    dx = grad(y, x, seeds=[1, 0, 0, 2])
  steps:
    - feed: {x: [1, 2, -1, 3]}
      fetch: {y: [15, 30, -15, 45], dx: [29, 28, -14, 72]}

recompute_in_recompute:
  about: An inner block that runs again within the second run of an outer one still writes once.
  rules: [recompute.effects, region.nesting]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    s = variable(float, init=2)
    with recompute():
        h = x * x
        with recompute():
            h = h * h * s
            assign(s, s + 1)
        y = h * x * s
    dx = grad(y, x)
  steps:
    - feed: {x: 2}
      fetch: {y: 192, dx: 480}
      state: {s: 3}

recompute_in_call:
  about: The block of a function runs again with the arguments of its own call.
  rules: [recompute.value, call.saved-values]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    w = data(float)
    @function
    def layer(v):
        with recompute():
            y = v * v * w
        return y
    dx, dw = grad(layer(layer(x)), [x, w])
  steps:
    - feed: {x: 2, w: 0.5}
      fetch: {dx: 4, dw: 12}

call_in_recompute:
  about: A write inside a function happens once per call, whether or not the call is recomputed.
  rules: [recompute.effects, call.effects]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    s = variable(float, init=1)
    @function
    def f(v):
        return v * v * assign(s, s + 1)
    with recompute():
        h = f(x)
    dx = grad(f(h), x)
  steps:
    - feed: {x: 1.5}
      fetch: {dx: 162}
      state: {s: 3}
