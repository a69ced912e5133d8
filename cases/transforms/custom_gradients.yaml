# Functions with a `@custom_gradient`. No rule here is the true derivative, so that dropping it shows.

custom_rule_in_branch:
  about: A custom rule replaces the true derivative, inside a region too.
  rules: [custom.rule, branch.gradient]
  origin: https://github.com/pytorch/pytorch/pull/193724
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    p = data(bool)
    def rule(g, y, v):
        return 7 * g
    @custom_gradient(rule)
    def f(v):
        return v * v
    if p:
        y = f(x)
    else:
        y = x * x
    dx = grad(y, x)
  steps:
    - {feed: {x: [1, 2], p: true}, fetch: {y: [1, 4], dx: [7, 7]}}
    - {feed: {p: false}, fetch: {y: [1, 4], dx: [2, 4]}}

straight_through_rule_in_loop:
  about: A custom rule has a path though its body cuts every one.
  rules: [custom.paths, loop.gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    def rule(g, y, v):
        return g
    @custom_gradient(rule)
    def rounded(v):
        return floor(v)
    h = x
    for i in range(2):
        h = rounded(h * x)
    dx = grad(h, x)
  steps:
    - {feed: {x: 2.5}, fetch: {h: 15, dx: 18.5}}

custom_rule_leaves_the_value_alone:
  about: With no gradient, a function gives what its body gives, and its rule does nothing.
  rules: [custom.rule]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    def rule(g, y, v):
        return 7 * g
    @custom_gradient(rule)
    def f(v):
        return v * v + 1
    y = f(f(x))
  steps:
    - feed: {x: [1, -2]}
      fetch: {y: [5, 26]}

custom_rule_sees_the_whole_seed:
  about: A rule that clips gets the sum of the seeds of all uses, and the gradient of other paths is not clipped.
  rules: [custom.rule]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[3])
    def rule(g, y, v):
        return clip(g, -1, 1)
    @custom_gradient(rule)
    def f(v):
        return v
    y = f(x)
    dx = grad(y * [0.75, -3, 0.25] + y * [0.75, 2.5, 0.25] + 10 * x, x)
  steps:
    - feed: {x: [1, 2, 3]}
      fetch: {dx: [11, 9.5, 10.5]}

custom_rule_takes_results_then_arguments:
  about: A rule gets two seeds, two results and two arguments in that order, and gives two gradients.
  rules: [custom.rule]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    w = data(float)
    def rule(ga, gb, a, b, u, v):
        return ga * a + gb * u, ga * v - gb * b
    @custom_gradient(rule)
    def f(u, v):
        return u + v, u * v
    a, b = f(x, w)
    dx, dw = grad([a, b], [x, w], seeds=[1, 100])
  steps:
    - feed: {x: 2, w: 7}
      fetch: {dx: 209, dw: -1393}

custom_rule_with_integers:
  about: Integer arguments and results reach the rule, and have no seed or gradient.
  rules: [custom.rule, prune.propagation]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[3])
    n = data(i64)
    def rule(g, best, y, k, v):
        return g * one_hot(best, 3) * astype(k, float)
    @custom_gradient(rule)
    def f(k, v):
        return argmax(v), sum(v)
    best, y = f(n, x)
    dx = grad(3 * y, x)
  steps:
    - feed: {x: [1, 5, 2], n: 2}
      fetch: {best: 1, y: 8, dx: [0, 6, 0]}

unused_custom_result_has_a_zero_seed:
  about: The seed of a result that nothing uses is zeros of that result's size at run time.
  rules: [custom.rule, op.dynamic-shape]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[None])
    def rule(ga, gb, a, b, v):
        return v * (ga + sum(gb) + ga * astype(dim(gb, 0), float))
    @custom_gradient(rule)
    def f(v):
        return sum(v), concat([v, v])
    a, b = f(x)
    dx = grad(a, x)
  steps:
    - feed: {x: [1, 2]}
      fetch: {dx: [5, 10]}
    - feed: {x: [3]}
      fetch: {dx: [9]}

custom_rule_reaches_an_unused_argument:
  about: A parameter that the body ignores has a path through the rule, and is trained.
  rules: [custom.paths, optimizer.selection]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    w = parameter(float, init=1)
    def rule(g, y, v, p):
        return g, g * v
    @custom_gradient(rule)
    def f(v, p):
        return v * v
    minimize(f(x, w), sgd(0.5))
  steps:
    - feed: {x: 3}
      state: {w: -0.5}

custom_body_needs_no_rule:
  about: An op with no rule may stand in the body, and in a rule that is not differentiated.
  rules: [custom.paths, prune.before-rules]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    def rule(g, y, v):
        return opaque(g * v)
    @custom_gradient(rule)
    def f(v):
        return opaque(v) + 1
    dx = grad(2 * f(x), x)
  steps:
    - feed: {x: 3}
      fetch: {dx: 6}

missing_rule_in_custom_rule:
  about: A second order must pass through the rule, and so through an op there that has no rule.
  rules: [custom.higher-order, prune.missing-rule]
  since: 2
  dtypes: [f32]
  raises: no_gradient
  program: |
    x = data(float)
    def rule(g, y, v):
        return g * opaque(v)
    @custom_gradient(rule)
    def f(v):
        return v * v
    ddx = grad(grad(f(x), x), x)
  steps:
    - feed: {x: 3}

custom_body_hides_an_infinite_derivative:
  about: The body's own backward, which is NaN at zero, reaches no gradient.
  rules: [custom.paths]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    def rule(g, y, v):
        return g * v / (y + 1)
    @custom_gradient(rule)
    def norm(v):
        return sqrt(sum(v * v))
    dx = grad(norm(x), x)
  steps:
    - feed: {x: [0, 0]}
      fetch: {dx: 0}
    - feed: {x: [0, 3]}
      fetch: {dx: [0, 0.75]}

custom_rule_does_not_pass_a_cut:
  about: What a rule gives for a stopped argument, or for one in no_grad, goes nowhere.
  rules: [custom.paths, prune.flag, prune.no-grad]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    def rule(g, y, a, b, c):
        return g, 10 * g, 100 * g
    @custom_gradient(rule)
    def f(a, b, c):
        return a * b * c
    stopped = x * 2
    stopped.stop_gradient = True
    listed = x * 3
    y = f(x, stopped, listed)
    dx = grad(y, x)
    partial = grad(y, x, no_grad=[listed])
  steps:
    - feed: {x: 2}
      fetch: {dx: 301, partial: 1}

custom_identity_is_a_new_value:
  about: A body that hands back its argument reverses the gradient of its result alone, with both results kept.
  rules: [custom.rule, region.fresh-result]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    def rule(ga, gb, a, b, v):
        return -ga - 10 * gb
    @custom_gradient(rule)
    def reverse(v):
        return v, v
    a, b = reverse(x)
    dx, da = grad(a * x + b, [x, a])
  steps:
    - feed: {x: [1, 3]}
      fetch: {a: [1, 3], dx: -10, da: [1, 3]}

second_order_differentiates_the_rule:
  about: The second and third derivatives are those of the rule, and not those of the body.
  rules: [custom.higher-order]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    def rule(g, y, v):
        return g * v * v * v
    @custom_gradient(rule)
    def f(v):
        return v * v
    d1 = grad(f(x), x)
    d2 = grad(d1, x)
    d3 = grad(d2, x)
  steps:
    - feed: {x: 2}
      fetch: {d1: 8, d2: 12, d3: 12}

second_order_through_the_seed_of_a_rule:
  about: A seed that depends on the result is differentiated through the rule, and then by the rule again.
  rules: [custom.higher-order]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    def rule(g, y, v):
        return 3 * g * v
    @custom_gradient(rule)
    def f(v):
        return v * v
    y = f(x)
    d1 = grad(y * y, x)
    d2 = grad(d1, x)
  steps:
    - feed: {x: 2}
      fetch: {d1: 48, d2: 96}

custom_rule_in_custom_rule:
  about: A rule calls a function with a rule of its own, which the second order uses.
  rules: [custom.higher-order, region.nesting]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    def inner_rule(g, y, v):
        return 7 * g
    @custom_gradient(inner_rule)
    def inner(v):
        return v * v
    def outer_rule(g, y, v):
        return g * inner(v)
    @custom_gradient(outer_rule)
    def outer(v):
        return inner(v) + v
    d1 = grad(outer(x), x)
    d2 = grad(d1, x)
  steps:
    - feed: {x: 3}
      fetch: {d1: 9, d2: 7}

derivatives_in_custom_body_and_rule:
  about: A body takes a jvp and its rule a grad, with their arguments as inputs.
  rules: [custom.rule, grad.in-region]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    def rule(g, y, v):
        return 2 * grad(v * v * v * v, v, seeds=g)
    @custom_gradient(rule)
    def f(v):
        return jvp(v * v * v, v, 1)
    y = f(x)
    dx = grad(5 * y, x)
  steps:
    - feed: {x: 2}
      fetch: {y: 12, dx: 320}

custom_rule_captures_the_index:
  about: A rule that is defined in a loop sees the index of the trip that it belongs to.
  rules: [custom.rule, grad.saved-values]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[3])
    total = 0.0
    for i in range(3):
        def rule(g, y, v):
            return g * astype(i + 1, float)
        @custom_gradient(rule)
        def f(v):
            return v * v
        total = total + f(x[i])
    dx = grad(total, x)
  steps:
    - feed: {x: [5, 6, 7]}
      fetch: {total: 110, dx: [1, 2, 3]}

custom_rule_in_while:
  about: A rule clips the gradient of a carry on every trip of a while, and not at all without trips.
  rules: [custom.rule, loop.gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    def rule(g, y, v):
        return clip(g, -4, 4)
    @custom_gradient(rule)
    def clipped(v):
        return v
    h = x
    while h < 50:
        h = clipped(h) * x
    dx = grad(h, x)
  steps:
    - feed: {x: 3}
      fetch: {h: 81, dx: 70}
    - feed: {x: 60}
      fetch: {h: 60, dx: 1}

custom_rule_in_parallel_do:
  about: A rule clips the gradient of a value seen whole on each place, before the places are summed.
  rules: [custom.rule, parallel.gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[4])
    w = data(float)
    def rule(g, y, v):
        return clip(g, -5, 5)
    @custom_gradient(rule)
    def clipped(v):
        return v
    with parallel_do(x, places=2) as xs:
        y = xs * clipped(w)
    dw = grad(y, w)
  steps:
    - feed: {x: [1, 2, 3, 4], w: 2}
      fetch: {dw: 8}

branches_in_custom_body_and_rule:
  about: The body branches on its argument, and the rule on its seed.
  rules: [custom.rule, branch.select]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    seed = data(float)
    def rule(g, y, v):
        if g > 0:
            dv = g * y
        else:
            dv = g * 0.5
        return dv
    @custom_gradient(rule)
    def f(v):
        if v > 0:
            y = v * v
        else:
            y = -v
        return y
    y = f(x)
    dx = grad(y, x, seeds=seed)
  steps:
    - feed: {x: 3, seed: 2}
      fetch: {y: 9, dx: 18}
    - feed: {x: -3, seed: -2}
      fetch: {y: 3, dx: -1}

while_in_custom_body:
  about: A body finds a root by a while, and its rule stands in for the backward of all the trips.
  rules: [custom.paths, loop.condition]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    def rule(g, y, v):
        return g / y
    @custom_gradient(rule)
    def root(v):
        r = v
        while abs(r * r - v) > 0.01:
            r = (r + v / r) / 2
        return r
    y = root(x)
    dx = grad(y, x)
  steps:
    - feed: {x: 9}
      fetch: {y: 3.000091554, dx: 0.333323161}

for_in_custom_rule:
  about: A rule sums a series in a loop, which the second order differentiates.
  rules: [custom.higher-order, loop.gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    def rule(g, y, v):
        total = g
        for i in range(3):
            total = g + v * total
        return total
    @custom_gradient(rule)
    def f(v):
        return v * v
    d1 = grad(f(x), x)
    d2 = grad(d1, x)
  steps:
    - feed: {x: 2}
      fetch: {d1: 15, d2: 17}

parallel_do_in_custom_body_and_rule:
  about: A body and its rule each run on places of their own.
  rules: [custom.rule, parallel.all-sum]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[4])
    def rule(g, y, v):
        with parallel_do(g, places=2) as gs:
            dv = all_sum(gs)
        return dv
    @custom_gradient(rule)
    def f(v):
        with parallel_do(v, places=2) as vs:
            y = vs * sum(vs)
        return y
    y = f(x)
    dx = grad(y, x, seeds=[1, 2, 10, 20])
  steps:
    - feed: {x: [1, 2, 3, 4]}
      fetch: {y: [3, 6, 21, 28], dx: [11, 22, 11, 22]}

custom_rule_in_call:
  about: A rule holds inside a function, with the arguments of each call.
  rules: [custom.rule, call.saved-values]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    def rule(g, y, v):
        return g * (v + 1)
    @custom_gradient(rule)
    def f(v):
        return v * v
    @function
    def layer(v):
        return 2 * f(v)
    dx = grad(layer(layer(x)), x)
  steps:
    - feed: {x: 2}
      fetch: {dx: 108}

custom_rule_in_recompute:
  about: A block that runs again keeps the rule of a function in it.
  rules: [custom.rule, recompute.value]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    def rule(g, y, v):
        return g * (y - v)
    @custom_gradient(rule)
    def f(v):
        return v * v
    with recompute():
        y = f(x * x) * x
    dx = grad(y, x)
  steps:
    - feed: {x: 3}
      fetch: {y: 243, dx: 1377}

call_and_recompute_in_custom_body_and_rule:
  about: A body and its rule call one function, in blocks, and the second order differentiates the rule's call.
  rules: [custom.higher-order, call.value, recompute.value]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    @function
    def cube(v):
        return v * v * v
    def rule(g, y, v):
        with recompute():
            dv = g * cube(v + 1)
        return dv
    @custom_gradient(rule)
    def f(v):
        with recompute():
            y = cube(v)
        return y
    y = f(x)
    d1 = grad(y, x)
    d2 = grad(d1, x)
  steps:
    - feed: {x: 2}
      fetch: {y: 8, d1: 27, d2: 27}
