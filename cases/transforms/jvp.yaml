# Forward mode.

jvp_of_one_side_of_where:
  about: A tangent passes through where though the other side has none.
  rules: [jvp.value]
  origin: https://github.com/ml-explore/mlx/issues/3627
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    y = where(x > 0, 9, x * x)
    t = jvp(y, x, [1, 3])
  steps:
    - {feed: {x: [1, -2]}, fetch: {y: [9, 4], t: [0, -12]}}

jvp_through_constant_carry:
  about: A carry that starts with no tangent gains one in the loop.
  rules: [jvp.paths, prune.per-result]
  origin: https://github.com/pymc-devs/pytensor/pull/1207
  since: 2
  dtypes: [f32]
  program: |
    w = data(float)
    vs = data(float[3])
    h = 1.0
    for i in range(3):
        h = w * h + vs[i]
    t = jvp(h, w, 1)
  steps:
    - {feed: {w: 2, vs: [1, 2, 3]}, fetch: {h: 19, t: 18}}

jvp_sums_over_its_inputs:
  about: Each of two targets gets the sum over two inputs, whose tangents broadcast as the inputs do.
  rules: [jvp.value, op.broadcast]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2, 2])
    w = data(float[2])
    tx = data(float[2, 2])
    y, z = x * w + w, x @ w
    ty, tz = jvp([y, z], [x, w], [tx, 2])
  steps:
    - feed: {x: [[1, 2], [3, 4]], w: [5, -1], tx: [[1, 0], [-1, 2]]}
      fetch: {ty: [[9, 6], [3, 8]], tz: [11, 7]}

jvp_of_elementary_functions:
  about: The elementary functions each have a forward rule, and pow has one for each operand.
  rules: [jvp.value]
  since: 2
  program: |
    x = data(float[2])
    t = data(float[2])
    y = stack([exp(x), log(x), sqrt(x), sin(x), tanh(x), sigmoid(x), gelu(x), x ** x, 1 / x])
    ty = jvp(y, x, t)
  steps:
    - feed: {x: [0.5, 2], t: [1, -3]}
      fetch:
        ty: [[1.648721271, -22.1671683], [2, -1.5], [0.7071067812, -1.060660172],
             [0.8775825619, 1.24844051], [0.786447733, -0.2119524746],
             [0.2350037122, -0.3149807562], [0.8674951247, -3.255695403],
             [0.2169777095, -20.31776617], [-4, 0.75]]

jvp_of_reductions_and_moves:
  about: A tangent follows the elements that reductions and moves choose, with a zero among the factors of prod.
  rules: [jvp.value]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2, 2])
    reduced = concat([max(x, axis=1), prod(x, axis=0), var(x, axis=1)])
    moved = concat([take(x, [1, 1], axis=0)[:, 0], cumulative_sum(flip(x[0]))])
    a, b = jvp([reduced, moved], x, [[1, 2], [4, 8]])
  steps:
    - feed: {x: [[3, 0], [-1, 5]]}
      fetch: {a: [1, 8, 11, 10, -1.5, 12], b: [4, 4, 2, 3]}

jvp_of_network_ops:
  about: A tangent passes through convolution, pooling, layer_norm and cross_entropy.
  rules: [jvp.value]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[1, 1, 3, 4])
    w = data(float[1, 1, 2, 2])
    tx = data(float[1, 1, 3, 4])
    logits = reshape(max_pool2d(conv2d(x, w), [2, 1]), [1, 3])
    loss = cross_entropy(layer_norm(logits), [1])
    tlogits, tloss = jvp([logits, loss], [x, w], [tx, 0.5])
  steps:
    - feed: {x: {normal: 1}, w: [[[[1, -1], [0.5, 2]]]], tx: {normal: 2}}
      fetch: {tlogits: [[-3.981910732, 1.816490871, -6.324370124]], tloss: -3.238399213}

jvp_passes_through_another_input:
  about: An input that depends on another adds its tangent to the one that reaches it, and may be a target.
  rules: [jvp.value, grad.intermediate]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    h = x * x
    y = h * x
    ty, th = jvp([y, h], [x, h], [1, 10])
  steps:
    - feed: {x: 3}
      fetch: {ty: 57, th: 16}

jvp_without_a_path_is_zeros:
  about: A target that no tangent reaches gets zeros of its own size at run time.
  rules: [jvp.paths, op.dynamic-shape]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[None])
    w = data(float[None])
    a, b, c = jvp([w * w, floor(x), x * w[0]], x, 1)
  steps:
    - feed: {x: [1.5, 2.5], w: [3]}
      fetch: {a: [0], b: [0, 0], c: [3, 3]}
    - feed: {x: [1.5], w: [2, 3, 4]}
      fetch: {a: [0, 0, 0], b: [0], c: [2]}

jvp_stops_at_cuts:
  about: A flag and stop_gradient cut a tangent, and no_grad cuts it for one call.
  rules: [jvp.paths, prune.flag, prune.no-grad]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    flagged = x * x
    flagged.stop_gradient = True
    listed = x * 3
    y = flagged * x + stop_gradient(x) * listed
    cut = jvp(y, x, 1, no_grad=[listed])
    whole = jvp(y, x, 1)
  steps:
    - feed: {x: 2}
      fetch: {cut: 4, whole: 10}

missing_rule_under_jvp:
  about: An op with no rule between the input and the target is an error in forward mode too.
  rules: [jvp.paths, prune.missing-rule]
  since: 2
  dtypes: [f32]
  raises: no_gradient
  program: |
    x = data(float)
    t = jvp(opaque(x) * x, x, 1)
  steps:
    - feed: {x: 2}

jvp_of_a_parameter:
  about: Every read of a parameter gets the tangent, a write passes none, and the write is not repeated.
  rules: [jvp.value, state.gradient, state.effects]
  since: 2
  dtypes: [f32]
  program: |
    w = parameter(float, init=2)
    before = w * w
    written = assign(w, before + 1)
    t = jvp(before + 10 * w * w + 100 * written, w, 1)
  steps:
    - fetch: {t: 104}
      state: {w: 5}

jvp_uses_the_forward_mask:
  about: A tangent is dropped where its value was.
  rules: [jvp.value, dropout.mask]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[64])
    y = dropout(x, 0.5)
    gap = jvp(y, x, x) - y
  steps:
    - feed: {x: {normal: 3}}
      fetch: {gap: 0}

jvp_through_array:
  about: A slot that holds a constant has no tangent, and an overwritten one has that of its last value.
  rules: [jvp.value, array.gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    a = array_write(array_write(array(float), 0, x), 1, 4.0)
    a = array_write(a, 2, array_read(a, 0) * x)
    a = array_write(a, 0, 5 * x)
    t = jvp(array_stack(a), x, 2)
  steps:
    - feed: {x: 3}
      fetch: {t: [10, 0, 12]}

jvp_of_grad:
  about: Forward over reverse gives a Hessian times a vector, through a loop.
  rules: [jvp.higher-order, grad.higher-order]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    v = data(float[2])
    h = x
    for i in range(2):
        h = h * flip(x) + x
    hv = jvp(grad(sum(h * h), x), x, v)
  steps:
    - feed: {x: [1, 2], v: [1, -1]}
      fetch: {hv: [6, 116]}

grad_of_jvp:
  about: A jvp is differentiable in its input and in its tangent.
  rules: [jvp.higher-order]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    v = data(float[2])
    t = jvp(x * x * flip(x), x, v)
    dx, dv = grad(t, [x, v], seeds=[1, 10])
  steps:
    - feed: {x: [1, 2], v: [3, -1]}
      fetch: {t: [11, 8], dx: [-30, 106], dv: [44, 41]}

jvp_of_jvp:
  about: The tangents of two levels are not confused, though the inner one is the input itself.
  rules: [jvp.higher-order]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    inner = jvp(x * x * x, x, x)
    outer = jvp(x * inner, x, 1)
  steps:
    - feed: {x: 2}
      fetch: {inner: 24, outer: 96}

jvp_through_branch:
  about: A tangent takes the branch that its value took, where one branch yields a constant and an outer value.
  rules: [jvp.value, branch.gradient, region.fresh-result]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    if x > 0:
        a, b = sqrt(x), x * x
    else:
        a, b = 1.0, x
    ta, tb = jvp([a, b], x, 2)
  steps:
    - feed: {x: 4}
      fetch: {ta: 0.5, tb: 16}
    - feed: {x: -4}
      fetch: {ta: 0, tb: 2}

jvp_through_while:
  about: A tangent moves between two carries for as many trips as the while makes, none included.
  rules: [jvp.value, loop.gradient, loop.zero-trips]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    a, b = x, 1.0
    while a < 20:
        a, b = a * x + b, a
    ta, tb = jvp([a, b], x, 1)
  steps:
    - feed: {x: 2}
      fetch: {ta: 44, tb: 14}
    - feed: {x: 25}
      fetch: {ta: 1, tb: 0}

jvp_through_fed_count:
  about: A tangent grows with its carry, for as many trips as are fed.
  rules: [jvp.value, loop.count, loop.shape]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[1])
    n = data(i64)
    h = x
    for i in range(n):
        h = concat([h * x, x])
    t = jvp(h, x, 1)
  steps:
    - feed: {x: [2], n: 2}
      fetch: {t: [12, 4, 1]}
    - feed: {n: 0}
      fetch: {t: [1]}

jvp_through_parallel_do:
  about: The tangent of a split tensor is split, that of a whole value is seen whole, and all_sum sums both.
  rules: [jvp.value, parallel.all-sum]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[4])
    w = data(float)
    with parallel_do(x, places=2) as xs:
        y = xs * all_sum(sum(xs) * w)
    t = jvp(y, [x, w], [[1, 0, 0, 2], 10])
  steps:
    - feed: {x: [1, 2, 3, 4], w: 0.5}
      fetch: {t: [106.5, 203, 304.5, 416]}

jvp_through_calls:
  about: Two calls of one function have tangents in different arguments.
  rules: [jvp.paths, call.paths]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    w = data(float)
    @function
    def f(a, b):
        return a * a * b
    t = jvp(f(x, w) + 10 * f(w, x), x, 1)
  steps:
    - feed: {x: 2, w: 3}
      fetch: {t: 102}

jvp_through_recompute:
  about: A tangent passes through a block with the state that it saw, and the block writes once.
  rules: [jvp.value, recompute.effects]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    s = variable(float, init=2)
    with recompute():
        y = x * x * s
        assign(s, s + 1)
    t = jvp(y, x, 1)
  steps:
    - feed: {x: 3}
      fetch: {t: 12}
      state: {s: 3}

jvp_beside_a_custom_rule:
  about: A function with a custom rule may stand before the input of a jvp, and a grad then uses its rule.
  rules: [jvp.paths, custom.paths]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    def rule(g, y, v):
        return 7 * g
    @custom_gradient(rule)
    def f(v):
        return v * v
    h = f(x)
    t = jvp(h * h, h, 1)
    dx = grad(t, x)
  steps:
    - feed: {x: 3}
      fetch: {t: 18, dx: 14}

jvp_in_branch:
  about: A jvp inside a branch reaches through the ops of the enclosing block.
  rules: [jvp.value, grad.in-region]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    h = x * x
    if x > 0:
        t = jvp(h * x, x, 1)
    else:
        t = jvp(h, x, 10)
  steps:
    - feed: {x: 2}
      fetch: {t: 12}
    - feed: {x: -2}
      fetch: {t: -40}

jvp_in_for:
  about: A jvp inside a loop sees one trip, with the carry as an independent input.
  rules: [jvp.value, grad.in-loop]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    h, total = x, 0.0
    for i in range(3):
        h = h * x
        total = total + jvp(h, x, astype(i + 1, float))
  steps:
    - feed: {x: 2}
      fetch: {h: 16, total: 34}

jvp_in_while:
  about: Newton's method takes its slope by a jvp on each trip, and is differentiated from outside.
  rules: [jvp.higher-order, grad.in-loop]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    r = x
    while r * r - x > 0.5:
        error = r * r - x
        r = r - error / jvp(error, r, 1)
    dx = grad(r, x)
  steps:
    - feed: {x: 4}
      fetch: {r: 2.05, dx: 0.29}

jvp_in_parallel_do:
  about: A jvp inside is per place, with the shard as an independent input.
  rules: [jvp.value, parallel.grad-inside]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[4])
    with parallel_do(x, places=2) as xs:
        t = jvp(sum(xs * xs) * sum(x), xs, [1, 10])
  steps:
    - feed: {x: [1, 2, 3, -4]}
      fetch: {t: [84, -148]}

jvp_in_call_and_recompute:
  about: A function takes a jvp of its argument inside a block, and two calls of it are differentiated.
  rules: [jvp.higher-order, call.grad-inside, recompute.value]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    @function
    def slope(v):
        with recompute():
            t = jvp(v * v * x, v, 1)
        return t
    y = slope(slope(x))
    dx = grad(y, x)
  steps:
    - feed: {x: 3}
      fetch: {y: 108, dx: 108}
