# Calls of a `@function`, which reach the backend as calls.

calls_keep_their_own_saved_values:
  about: Two live calls of one function do not share what they save for the backward.
  rules: [call.saved-values]
  origin: https://github.com/PaddlePaddle/Paddle/pull/43688
  since: 2
  dtypes: [f32]
  program: |
    w = data(float)
    @function
    def f(v):
        return w * w * v
    p = f(1.0)
    q = f(3.0)
    loss = 10 * q + p
    dw = grad(loss, w)
  steps:
    - {feed: {w: 3}, fetch: {loss: 279, dw: 186}}

call_saves_a_dynamic_size:
  about: The backward of a call gets the sizes of its own forward run.
  rules: [call.saved-values, op.dynamic-shape]
  origin: https://github.com/pytorch/pytorch/issues/169712
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[None, 2])
    @function
    def shifted(v):
        return v + 1
    loss = sum(square(shifted(concat([x, x]))))
    dx = grad(loss, x)
  steps:
    - {feed: {x: [[1, 2], [3, 4], [5, 6]]}, fetch: {loss: 278, dx: [[8, 12], [16, 20], [24, 28]]}}
    - {feed: {x: [[2, -3]]}, fetch: {loss: 26, dx: [[12, -8]]}}

call_gives_several_results:
  about: A function takes tensors of any dtype and literals, sees outer values, and gives several results.
  rules: [call.value]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    n = data(i64)
    @function
    def f(v, k, scale):
        return v * scale + x, k + 1, sum(v) > 0
    y, m, p = f(x * x, n, 0.5)
    z, j, q = f(-y, m, 2.0)
  steps:
    - feed: {x: [1, -4], n: 3}
      fetch: {y: [1.5, 4], m: 4, p: true, z: [-2, -12], j: 5, q: false}

call_at_two_types:
  about: One function is called with two shapes and with two dtypes, and each call has its own types.
  rules: [call.value]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    m = data(float[2, 2])
    n = data(i64[2])
    @function
    def f(v):
        return v * v + sum(v)
    a, b, c = f(x), f(m), f(n)
    dx, dm = grad([a, b], [x, m])
  steps:
    - feed: {x: [1, 2], m: [[1, 0], [-1, 3]], n: [3, 4]}
      fetch: {a: [4, 7], b: [[4, 3], [4, 12]], c: [16, 23], dx: [4, 6], dm: [[6, 4], [2, 10]]}

calls_capture_different_values:
  about: Two functions with the same text capture different values, and are not taken for one.
  rules: [call.value, region.capture]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    w = data(float)
    def scaled(by, v):
        @function
        def f(u):
            return u * by
        return f(v)
    y = scaled(w, x) + 10 * scaled(w * w, x)
    dx, dw = grad(y, [x, w])
  steps:
    - feed: {x: 2, w: 3}
      fetch: {y: 186, dx: 93, dw: 122}

call_paths_differ_between_calls:
  about: The first call of a function has a stopped argument and the second a live one, which gets its gradient.
  rules: [call.paths]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    w = data(float[2])
    @function
    def f(a, b):
        return a * a * b
    y = f(stop_gradient(x), w) + 10 * f(x, stop_gradient(w))
    dx, dw = grad(y, [x, w])
  steps:
    - feed: {x: [1, 2], w: [3, -1]}
      fetch: {dx: [60, -40], dw: [1, 4]}

call_result_off_the_path_needs_no_rule:
  about: An op with no rule may lead to one result of a call while the gradient goes through the other.
  rules: [call.paths, prune.before-rules]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    @function
    def f(v):
        return opaque(v), v * v
    a, b = f(x)
    dx = grad(b, x)
  steps:
    - feed: {x: 3}
      fetch: {a: 3, dx: 6}

call_yields_its_argument_twice:
  about: A function that hands back its argument twice, and a captured value, gives three new values.
  rules: [call.value, region.fresh-result]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    w = data(float[2])
    @function
    def f(v):
        return v, v, w
    a, b, c = f(x)
    dx, dw, da, db = grad(2 * a + 3 * b * c + 5 * x, [x, w, a, b])
  steps:
    - feed: {x: [1, 2], w: [3, 4]}
      fetch: {dx: [16, 19], dw: [3, 6], da: 2, db: [9, 12]}

call_takes_one_value_twice:
  about: One value that is both arguments and a capture is three independent inputs to a grad inside.
  rules: [call.grad-inside, region.fresh-result]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    @function
    def f(a, b):
        y = a * b * b * x * x * x
        da, db, dx = grad(y, [a, b, x])
        return y, da, db, dx
    y, da, db, dx = f(x, x)
    total = grad(y, x)
  steps:
    - feed: {x: 2}
      fetch: {da: 32, db: 64, dx: 96, total: 192}

calls_write_state_in_order:
  about: Each call reads what the call before it wrote, and one whose result is unused still writes.
  rules: [call.effects, state.order, state.effects]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    s = variable(float, init=1)
    @function
    def f(v):
        old = s
        assign(s, old * 2 + v)
        return old
    a = f(x)
    f(x)
    b = f(x)
  steps:
    - feed: {x: 1}
      fetch: {a: 1, b: 7}
      state: {s: 15}
    - feed: {x: -2}
      fetch: {a: 15, b: 54}
      state: {s: 106}

call_trains_a_captured_parameter:
  about: A parameter that two calls read, around a write, gets the gradient of both reads.
  rules: [call.saved-values, state.gradient, optimizer.update]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    w = parameter(float[2], init=[1, 2])
    @function
    def layer(v):
        return v * w
    h = layer(x)
    assign(w, w + 1)
    minimize(sum(layer(h)), sgd(0.125))
  steps:
    - feed: {x: [2, -1]}
      state: {w: [1.25, 3.625]}
    - state: {w: [1.375, 5.65625]}

calls_draw_their_own_masks:
  about: Two calls of one function with equal arguments draw two masks, and each backward uses its own.
  rules: [call.effects, dropout.mask]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[64])
    @function
    def f(v):
        return dropout(v, 0.5)
    a, b = f(x), f(x)
    differ = any(a != b)
    gap = grad(a + 3 * b, x) * x - (a + 3 * b)
  steps:
    - feed: {x: {normal: 2}}
      fetch: {differ: true, gap: 0}

call_takes_and_gives_an_array:
  about: An array passes through two calls that append to it, and the array between them stays as it was.
  rules: [call.value, array.gradient, array.value]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    @function
    def append(a, v):
        return array_write(a, array_length(a), v * v)
    one = append(array(float[2]), x)
    two = append(one, array_read(one, 0))
    first, both = array_stack(one), array_stack(two)
    dx = grad(both, x)
  steps:
    - feed: {x: [1, 2]}
      fetch: {first: [[1, 4]], both: [[1, 4], [1, 16]], dx: [6, 36]}

call_keeps_sequences:
  about: A ragged value keeps its sequences into a function and out of it.
  rules: [call.value, ragged.rows]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[None], ragged=True)
    @function
    def f(v):
        return v * v, sequence_sum(v)
    squares, sums = f(x)
    y = sequence_sum(squares) * sums
    dx = grad(y, x)
  steps:
    - feed: {x: {values: [1, 2, 3], lengths: [2, 0, 1]}}
      fetch: {y: [15, 0, 27], dx: [11, 17, 27]}

third_derivative_through_calls:
  about: What two chained calls of one function save is differentiated twice more.
  rules: [call.saved-values, grad.higher-order]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    @function
    def f(v):
        return v * v * x
    d1 = grad(f(f(x)), x)
    d2 = grad(d1, x)
    d3 = grad(d2, x)
  steps:
    - feed: {x: 0.5}
      fetch: {d1: 0.109375, d2: 1.3125, d3: 13.125}

call_in_both_branches:
  about: The two branches call one function with their arguments swapped.
  rules: [call.saved-values, branch.gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    w = data(float)
    @function
    def f(a, b):
        return a * a * b
    if x > 0:
        y = f(x, w)
    else:
        y = f(w, x)
    dx, dw = grad(y, [x, w])
  steps:
    - feed: {x: 2, w: 3}
      fetch: {y: 12, dx: 12, dw: 4}
    - feed: {x: -2}
      fetch: {y: -18, dx: 9, dw: -12}

call_in_for:
  about: Each trip's call saves its own values, and so does a call of the same function after the loop.
  rules: [call.saved-values, loop.gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    @function
    def f(v):
        return v * x + 1
    h = x
    for i in range(3):
        h = f(h)
    dx = grad(f(h), x)
  steps:
    - feed: {x: 2}
      fetch: {h: 23, dx: 97}

call_in_condition_and_body_of_while:
  about: One function is called by the condition of a while and by its body, and only the body has a backward.
  rules: [call.saved-values, loop.condition]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    @function
    def f(v):
        return v * x
    h = x
    while f(h) < 20:
        h = f(h)
    dx = grad(h, x)
  steps:
    - feed: {x: 2}
      fetch: {h: 16, dx: 32}
    - feed: {x: 5}
      fetch: {h: 5, dx: 1}

call_in_parallel_do:
  about: Each place calls a function that captures a value seen whole.
  rules: [call.value, parallel.gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[4])
    w = data(float)
    @function
    def f(v):
        return sum(v * v) * w
    with parallel_do(x, places=2) as xs:
        y = f(xs)
    dx, dw = grad(y, [x, w], seeds=[1, 10])
  steps:
    - feed: {x: [1, 2, 3, 4], w: 2}
      fetch: {y: [10, 50], dx: [4, 8, 120, 160], dw: 255}

calls_take_different_branches:
  about: Two calls of one function take different branches, and each backward follows its own.
  rules: [call.saved-values, branch.gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    @function
    def f(v):
        if v > 0:
            y = v * v
        else:
            y = 3 * v
        return y
    dx = grad(f(x[0]) + 10 * f(x[1]), x)
  steps:
    - feed: {x: [2, -1]}
      fetch: {dx: [4, 30]}
    - feed: {x: [-2, 1]}
      fetch: {dx: [3, 20]}

calls_have_different_counts:
  about: Literal arguments give the loop of one function three trips, one trip and none.
  rules: [call.saved-values, loop.count]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    @function
    def power(v, n):
        h = v
        for i in range(n):
            h = h * v
        return h
    y = stack([power(x, 3), power(x, 1), power(x, 0)])
    dx = grad(y, x, seeds=[1, 100, 1000])
  steps:
    - feed: {x: 2}
      fetch: {y: [16, 4, 2], dx: 1432}

calls_make_different_trips:
  about: The while of one function makes other trips in each call, and keeps them apart for the backward.
  rules: [call.saved-values, loop.gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    @function
    def grow(v):
        h = v
        while h < 10:
            h = h * v
        return h
    y = grow(x[0]) * grow(x[1])
    dx = grad(y, x)
  steps:
    - feed: {x: [2, 4]}
      fetch: {y: 256, dx: [512, 128]}

parallel_do_in_call:
  about: A function that holds places and an all_sum is called on its own result.
  rules: [call.saved-values, parallel.all-sum]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[4])
    @function
    def f(v):
        with parallel_do(v, places=2) as vs:
            y = vs * all_sum(sum(vs))
        return y
    y = f(f(x))
    dx = grad(y, x, seeds=[1, 0, 0, 2])
  steps:
    - feed: {x: [1, 2, -1, 0.5]}
      fetch: {y: [15.625, 31.25, -15.625, 7.8125], dx: [53.125, 37.5, 37.5, 68.75]}

call_in_call:
  about: An inner function is called twice by an outer one, which is itself called twice.
  rules: [call.saved-values, region.nesting]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    w = data(float)
    @function
    def inner(v):
        return v * w
    @function
    def outer(v):
        return inner(v) + inner(v * v)
    y = outer(outer(x))
    dx, dw = grad(y, [x, w])
  steps:
    - feed: {x: 1, w: 2}
      fetch: {y: 40, dx: 108, dw: 56}
