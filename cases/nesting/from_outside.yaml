# Every pair of nested regions, differentiated from top level.

cond_in_loop:
  about: Gradients pass through a branch inside a loop.
  rules: [region.nesting, loop.gradient, branch.gradient]
  origin: https://github.com/jax-ml/jax/issues/5900
  program: |
    w = data(float)
    p, go = 1.0, True
    for i in range(5):
        if go:
            p = p * w
            go = p < 7
    dw = grad(p, w)
  steps:
    - {feed: {w: 2}, fetch: {p: 8, dw: 12}}

cond_in_loop_from_input:
  about: A branch inside a loop is differentiated on each trip as it was taken.
  rules: [region.nesting, grad.saved-values]
  program: |
    x = data(float)
    v = x * 1
    for i in range(2):
        if i < 1:
            v = v * 3
        else:
            v = v * v
    dx = grad(v, x)
  steps:
    - {feed: {x: 2}, fetch: {v: 36, dx: 36}}

if_in_if:
  about: Each of the four paths through two levels of branches has its own gradient.
  rules: [region.nesting, branch.gradient]
  program: |
    x = data(float)
    w = data(float)
    if x > 0:
        h = x * w
        if w > 0:
            y = h * x
        else:
            y = h * w
    else:
        if w > 0:
            y = x * 5
        else:
            y = w * 7
    dx, dw = grad(y, [x, w])
  steps:
    - {feed: {x: 2, w: 3}, fetch: {dx: 12, dw: 4}}
    - {feed: {w: -3}, fetch: {dx: 9, dw: -12}}
    - {feed: {x: -2}, fetch: {dx: 0, dw: 7}}
    - {feed: {w: 3}, fetch: {dx: 5, dw: 0}}

while_in_if:
  about: A while in a branch is differentiated with the ops before and after it there.
  rules: [region.nesting, loop.gradient]
  program: |
    x = data(float)
    if x > 1:
        h = x * x
        while h < 20:
            h = h * x
        y = h * 3
    else:
        y = x * 7
    dx = grad(y, x)
  steps:
    - {feed: {x: 2}, fetch: {y: 96, dx: 240}}
    - {feed: {x: -1}, fetch: {dx: 7}}

for_in_if:
  about: Each branch may hold a for with its own number of trips.
  rules: [region.nesting, loop.gradient]
  program: |
    x = data(float)
    h = x
    if x > 0:
        for i in range(2):
            h = h * x
    else:
        for i in range(3):
            h = h * 2 + x * x
    dx = grad(h, x)
  steps:
    - {feed: {x: 2}, fetch: {dx: 12}}
    - {feed: {x: -2}, fetch: {dx: -20}}

parallel_do_in_if:
  about: A parallel_do in a branch passes gradients only when the branch runs.
  rules: [region.nesting, parallel.gradient]
  program: |
    x = data(float[4])
    w = data(float)
    if w > 0:
        with parallel_do(x, places=2) as xs:
            y = xs * xs * w
    else:
        y = x * 5
    dx, dw = grad(y, [x, w])
  steps:
    - {feed: {x: [1, 2, 3, -4], w: 2}, fetch: {dx: [4, 8, 12, -16], dw: 30}}
    - {feed: {w: -2}, fetch: {dx: 5, dw: 0}}

if_in_while:
  about: A branch that triples the carry on two trips of four gives a gradient of nine.
  rules: [region.nesting, branch.gradient]
  program: |
    x = data(float)
    v, i = x, 0
    while i < 4:
        if i % 2 == 0:
            v = v * 3
        else:
            v = v + 1
        i += 1
    dx = grad(v, x)
  steps:
    - {feed: {x: 2}, fetch: {v: 22, dx: 9}}

while_in_while:
  about: An inner while makes a different number of trips each time, the last time none.
  rules: [region.nesting, grad.saved-values]
  program: |
    x = data(float)
    h, i = x, 0
    while i < 3:
        j = i
        while j < 2:
            h, j = h * x, j + 1
        h, i = h + x, i + 1
    dx = grad(h, x)
  steps:
    - {feed: {x: 2}, fetch: {h: 24, dx: 38}}

for_in_while:
  about: A for runs in full on each trip of a while that its result ends.
  rules: [region.nesting, loop.gradient]
  program: |
    x = data(float)
    w = data(float)
    h = x
    while h < 30:
        for j in range(2):
            h = h * w + 1
    dx, dw = grad(h, [x, w])
  steps:
    - {feed: {x: 1.5, w: 2}, fetch: {h: 39, dx: 16, dw: 65}}

parallel_do_in_while:
  about: A while splits its carry anew on each trip, and the places exchange a sum.
  rules: [region.nesting, parallel.all-sum]
  program: |
    x = data(float[2])
    h, i = x, 0
    while i < 2:
        with parallel_do(h, places=2) as hs:
            h = hs * all_sum(hs)
        i += 1
    dx = grad(h * [1, 10], x)
  steps:
    - {feed: {x: [1, 2]}, fetch: {h: [27, 54], dx: [594, 837]}}

if_in_for:
  about: A branch on the data routes each trip's gradient to a different captured value.
  rules: [region.nesting, branch.gradient]
  program: |
    x = data(float[3])
    up = data(float)
    down = data(float)
    h = 1.0
    for i in range(3):
        if x[i] > 0:
            h = h * up + x[i]
        else:
            h = h * down
    dx, dup, ddown = grad(h, [x, up, down])
  steps:
    - {feed: {x: [1, -1, 4], up: 2, down: 5}, fetch: {h: 34, dx: [10, 0, 1], dup: 25, ddown: 6}}

while_in_for:
  about: Each element drives a while of its own length.
  rules: [region.nesting, grad.saved-values]
  program: |
    x = data(float[3])
    y = 0.0
    for i in range(3):
        v = x[i]
        while v < 10:
            v = v * v
        y = y + v
    dx = grad(y, x)
  steps:
    - {feed: {x: [2, 12, 5]}, fetch: {y: 53, dx: [32, 1, 10]}}

for_in_for:
  about: An inner for captures the outer carry, and both indices choose the data.
  rules: [region.nesting, region.capture]
  program: |
    m = data(float[2, 3])
    h = 1.0
    for i in range(2):
        row = 0.0
        for j in range(3):
            row = row * 2 + m[i][j] * h
        h = row
    dm = grad(h, m)
  steps:
    - {feed: {m: [[1, 2, 3], [-1, 4, 1]]}, fetch: {h: 55, dm: [[20, 10, 5], [44, 22, 11]]}}

parallel_do_in_for:
  about: A carry that every place sees whole gets their summed gradient on each trip.
  rules: [region.nesting, parallel.gradient]
  program: |
    x = data(float[4])
    w = data(float)
    h = w
    for i in range(2):
        with parallel_do(x, places=2) as xs:
            parts = sum(xs) * h * h
        h = sum(parts)
    dx, dw = grad(h, [x, w])
  steps:
    - {feed: {x: [1, 2, 3, -4], w: 1.5}, fetch: {h: 40.5, dx: 60.75, dw: 108}}

if_in_parallel_do:
  about: Places that take different branches each differentiate their own.
  rules: [region.nesting, parallel.gradient]
  program: |
    x = data(float[4])
    w = data(float)
    with parallel_do(x, places=2) as xs:
        if sum(xs) > 0:
            y = xs * xs * w
        else:
            y = xs * w * w
    dx, dw = grad(y, [x, w])
  steps:
    - {feed: {x: [1, 2, 3, -7], w: 3}, fetch: {y: [3, 12, 27, -63], dx: [6, 12, 9, 9], dw: -19}}

while_in_parallel_do:
  about: Places that make different numbers of trips each keep their own values.
  rules: [region.nesting, grad.saved-values]
  program: |
    x = data(float[3])
    w = data(float)
    with parallel_do(x, places=3) as xs:
        h = xs
        while h < 10:
            h = h * w
    dx, dw = grad(h, [x, w])
  steps:
    - {feed: {x: [2, 11, 6], w: 2}, fetch: {h: [16, 11, 12], dx: [8, 1, 2], dw: 30}}

for_in_parallel_do:
  about: A shared value's gradient is summed over both the trips and the places.
  rules: [region.nesting, parallel.gradient]
  program: |
    x = data(float[4])
    w = data(float)
    with parallel_do(x, places=2) as xs:
        h = xs
        for i in range(2):
            h = h * w + sum(xs)
    dx, dw = grad(h, [x, w])
  steps:
    - {feed: {x: [1, 2, 3, 5], w: 2}, fetch: {h: [13, 17, 36, 44], dx: 10, dw: 66}}

parallel_do_in_parallel_do:
  about: An inner all_sum spans the inner places alone, backward too.
  rules: [region.nesting, parallel.all-sum]
  program: |
    x = data(float[4])
    with parallel_do(x, places=2) as half:
        with parallel_do(half, places=2) as one:
            y = one * all_sum(one)
    dx = grad(y * [1, 10, 100, 1000], x)
  steps:
    - {feed: {x: [1, 2, 3, 4]}, fetch: {y: [3, 6, 21, 28], dx: [24, 51, 5000, 11300]}}

four_kinds_deep:
  about: A gradient reaches a top-level value from under all four kinds of region.
  rules: [region.nesting, region.capture]
  program: |
    x = data(float[2])
    w = data(float)
    with parallel_do(x, places=2) as xs:
        h = xs
        for i in range(2):
            if h < 5:
                while h < 5:
                    h = h * w
            else:
                h = h * h
    dx, dw = grad(h, [x, w])
  steps:
    - {feed: {x: [1.5, 6], w: 2}, fetch: {h: [36, 1296], dx: [48, 864], dw: 72}}
