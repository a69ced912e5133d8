# A grad in the outer region, through the whole of the inner one.

grad_in_if_through_if:
  about: A grad in a branch crosses an inner if and then the top level.
  rules: [grad.in-region, branch.gradient, region.nesting]
  program: |
    x = data(float)
    a = x * x
    if x > 0:
        if x > 2:
            y = a * x
        else:
            y = a * 5
        dx = grad(y, x)
    else:
        dx = a + 1
  steps:
    - {feed: {x: 3}, fetch: {dx: 27}}
    - {feed: {x: 1}, fetch: {dx: 10}}

grad_in_if_through_while:
  about: A grad in a branch sees all the trips of a while in that branch.
  rules: [grad.in-region, loop.gradient, region.nesting]
  program: |
    x = data(float)
    if x > 1:
        h = x
        while h < 10:
            h = h * x
        dx = grad(h, x)
    else:
        dx = x * 2
  steps:
    - {feed: {x: 2}, fetch: {dx: 32}}
    - {feed: {x: 12}, fetch: {dx: 1}}

grad_in_for_through_if:
  about: A grad in a loop crosses the branch that the current trip took.
  rules: [grad.in-loop, branch.gradient, region.nesting]
  program: |
    x = data(float)
    v = x
    for i in range(3):
        if v > 0:
            loss = v * v * v
        else:
            loss = v * v
        v = v - 0.25 * grad(loss, v)
  steps:
    - {feed: {x: 2}, fetch: {v: -0.25}}

grad_in_for_through_for:
  about: A grad in a loop sees all the trips of an inner loop, and one of its own.
  rules: [grad.in-loop, loop.gradient, region.nesting]
  program: |
    w = data(float)
    h, total = w, 0.0
    for i in range(2):
        for j in range(2):
            h = h * w
        total += grad(h, w)
  steps:
    - {feed: {w: 2}, fetch: {h: 32, total: 40}}

grad_in_while_through_while:
  about: An inner while's saved values start afresh for the grad of each outer trip.
  rules: [grad.in-loop, grad.saved-values, region.nesting]
  program: |
    x = data(float)
    n, digits = 3, 0.0
    while n > 0:
        h, j = x, 0
        while j < n:
            h, j = h * x, j + 1
        digits, n = digits * 100 + grad(h, x), n - 2
  steps:
    - {feed: {x: 2}, fetch: {digits: 3204}}

grad_in_for_through_parallel_do:
  about: A grad in a loop may cross an all_sum, since it stands outside the parallel_do.
  rules: [grad.in-loop, parallel.all-sum, region.nesting]
  program: |
    x = data(float[2])
    v = x
    for i in range(2):
        with parallel_do(v, places=2) as vs:
            y = all_sum(vs) * vs * vs
        v = grad(y, v)
  steps:
    - {feed: {x: [1, 2]}, fetch: {v: [1026, 1362]}}

grad_in_parallel_do_through_for:
  about: Each place differentiates its own run of a loop.
  rules: [parallel.grad-inside, loop.gradient, region.nesting]
  program: |
    x = data(float[2])
    w = data(float)
    with parallel_do(x, places=2) as xs:
        h = xs
        for i in range(2):
            h = h * w + xs
        dw = grad(h, w)
  steps:
    - {feed: {x: [1, 3], w: 2}, fetch: {dw: [5, 15]}}
