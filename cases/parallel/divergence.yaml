# Even shards on places that go different ways, as an engine with real devices runs them.

places_take_different_branches:
  about: A value that every place sees whole gets the gradient of the branch that each place took.
  rules: [parallel.gradient, branch.gradient]
  origin: https://github.com/jax-ml/jax/issues/40823
  since: 2
  program: |
    x = data(float[2])
    w = data(float)
    with parallel_do(x, places=2) as xs:
        if xs[0] > 0:
            y = 7 * w
        else:
            y = w * w
    dw = grad(sum(y), w)
  steps:
    - {feed: {x: [1, -1], w: 5}, fetch: {y: [35, 25], dw: 17}}

places_diverge_and_meet_again:
  about: Places take their own branches and trips, and then meet at an all_sum, with no gradient.
  rules: [parallel.all-sum, region.nesting]
  since: 2
  program: |
    x = data(float[4])
    with parallel_do(x, places=4) as xs:
        h = sum(xs)
        if h < 0:
            h = -h
        while h < 10:
            h = h * 2
        total = all_sum(h)
  steps:
    - {feed: {x: [1, -3, 20, 7]}, fetch: {h: [16, 12, 20, 14], total: 62}}

one_place_alone_uses_the_whole_value:
  about: A value seen whole gets its gradient from the one place whose branch uses it, whichever that is.
  rules: [parallel.gradient, branch.gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[4])
    w = data(float[2])
    with parallel_do(x, places=2) as xs:
        if sum(xs) > 0:
            y = xs * w
        else:
            y = xs * xs
    dx, dw = grad(y, [x, w])
  steps:
    - {feed: {x: [1, 2, -3, -4], w: [10, 20]}, fetch: {dx: [10, 20, -6, -8], dw: [1, 2]}}
    - {feed: {x: [-1, -2, 3, 4]}, fetch: {dx: [-2, -4, 10, 20], dw: [3, 4]}}

places_make_different_trips:
  about: A value seen whole gets the gradient of as many trips as each place made, none included.
  rules: [parallel.gradient, loop.gradient, loop.zero-trips]
  since: 2
  program: |
    counts = data(i64[2])
    w = data(float)
    with parallel_do(counts, places=2) as own:
        h = w
        for i in range(own[0]):
            h = h * w
    dw = grad(h, w, seeds=[1, 10])
  steps:
    - {feed: {counts: [1, 3], w: 2}, fetch: {h: [4, 16], dw: 324}}
    - {feed: {counts: [2, 0]}, fetch: {h: [8, 2], dw: 22}}

places_branch_on_different_trips:
  about: In a loop of constant length, each place takes the branch that uses a whole value on other trips.
  rules: [parallel.gradient, region.nesting]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    w = data(float)
    with parallel_do(x, places=2) as xs:
        h = sum(xs)
        for i in range(3):
            if h < 5:
                h = h * w
            else:
                h = h + 1
    dx, dw = grad(h, [x, w])
  steps:
    - {feed: {x: [1, 4], w: 2}, fetch: {h: [8, 10], dx: [8, 2], dw: 16}}

whole_value_starts_a_carry:
  about: A carry that starts the same on all places, and then meets the shard, sums its gradient once.
  rules: [parallel.gradient, loop.gradient]
  since: 2
  program: |
    x = data(float[2])
    w = data(float)
    with parallel_do(x, places=2) as xs:
        h = w * w
        for i in range(2):
            h = h * sum(xs)
    dx, dw = grad(h, [x, w])
  steps:
    - {feed: {x: [2, 3], w: 5}, fetch: {h: [100, 225], dx: [100, 150], dw: 130}}

result_ignores_the_shard:
  about: A result that is computed from whole values alone still gets the seed of each place.
  rules: [parallel.gradient, parallel.join]
  since: 2
  program: |
    x = data(float[4])
    w = data(float[2])
    with parallel_do(x, places=2) as xs:
        y = w * w
    dw = grad(y, w, seeds=[1, 2, 10, 20])
  steps:
    - {feed: {x: 0, w: [3, 5]}, fetch: {y: [9, 25, 9, 25], dw: [66, 220]}}

grad_inside_different_branches:
  about: A grad inside gives each place the gradient of its own branch, with no sum over the places.
  rules: [parallel.grad-inside, branch.gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    w = data(float)
    with parallel_do(x, places=2) as xs:
        if xs[0] > 0:
            y = 3 * w
        else:
            y = w * w
        dw = grad(y, w)
  steps:
    - {feed: {x: [3, -1], w: 5}, fetch: {dw: [3, 10]}}

all_sum_of_different_branches:
  about: The seeds of all places reach, through all_sum, the branch that each place took.
  rules: [parallel.all-sum, branch.gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    w = data(float)
    with parallel_do(x, places=2) as xs:
        if xs[0] > 0:
            term = xs[0] * w
        else:
            term = xs[0] * xs[0]
        total = all_sum(term)
    dx, dw = grad(total, [x, w], seeds=[1, 10])
  steps:
    - {feed: {x: [3, -2], w: 5}, fetch: {total: 19, dx: [55, -44], dw: 33}}

all_sum_is_used_by_different_branches:
  about: The gradient of an all_sum adds what each place's own branch made of it.
  rules: [parallel.all-sum, branch.gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    with parallel_do(x, places=2) as xs:
        total = all_sum(sum(xs))
        if xs[0] > 0:
            y = total * 7
        else:
            y = total * total
    dx = grad(y, x)
  steps:
    - {feed: {x: [6, -1]}, fetch: {y: [35, 25], dx: 17}}

all_sum_of_an_all_sum:
  about: An all_sum of what is already the same on four places multiplies it by four, backward too.
  rules: [parallel.all-sum]
  since: 2
  program: |
    x = data(float[4])
    with parallel_do(x, places=4) as xs:
        y = all_sum(all_sum(xs * xs))
    dx = grad(y, x, seeds=[1, 0, 2, 0])
  steps:
    - {feed: {x: [1, 2, 3, 4]}, fetch: {y: 120, dx: [24, 48, 72, 96]}}

training_on_different_branches:
  about: A parameter's update sums the gradients of places that took different branches.
  rules: [parallel.gradient, optimizer.update, branch.gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    w = parameter(float, init=4)
    with parallel_do(x, places=2) as xs:
        if xs[0] > 0:
            loss = 2 * w
        else:
            loss = w * w
    minimize(sum(loss), sgd(0.25))
  steps:
    - {feed: {x: [2, -1]}, state: {w: 1.5}}
    - {feed: {x: [-1, 5]}, state: {w: 0.25}}
