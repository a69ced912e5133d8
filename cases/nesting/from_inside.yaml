# Every pair of nested regions, with the grad in the inner one.

grad_under_if_in_if:
  about: A grad in an inner else branch asks for values of both enclosing blocks.
  rules: [grad.in-region, region.nesting]
  program: |
    x = data(float)
    a = x * x
    if x > 0:
        b = a * x
        if x > 5:
            da, db = a * 2, b * 2
        else:
            da, db = grad(a * b, [a, b])
    else:
        da, db = x * 3, x * 4
  steps:
    - {feed: {x: 2}, fetch: {da: 16, db: 4}}
    - {feed: {x: -1}, fetch: {da: -3, db: -4}}

grad_under_while_in_if:
  about: A grad in a while reaches through the branch around it to an input.
  rules: [grad.in-region, grad.in-loop, region.nesting]
  program: |
    x = data(float)
    a = x * x
    if x > 0:
        b = a * x
        g = 1.0
        while g < 100:
            g = grad(b * g, x)
    else:
        g = a * 2
  steps:
    - {feed: {x: 2}, fetch: {g: 144}}
    - {feed: {x: -2}, fetch: {g: 8}}

grad_under_for_in_if:
  about: A for in a branch descends on a loss that uses a value of the branch.
  rules: [grad.in-loop, region.nesting]
  program: |
    x = data(float)
    if x > 0:
        target = x * x
        v = x
        for i in range(2):
            v = v - 0.25 * grad(square(v - target), v)
    else:
        v = x * 3
  steps:
    - {feed: {x: 3}, fetch: {v: 7.5}}
    - {feed: {x: -3}, fetch: {v: -9}}

grad_under_parallel_do_in_if:
  about: Each place's grad reaches through the branch around the parallel_do.
  rules: [parallel.grad-inside, grad.in-region, region.nesting]
  program: |
    x = data(float[4])
    w = data(float)
    if w > 0:
        scale = w * w
        with parallel_do(x, places=2) as xs:
            g = grad(sum(xs) * scale, w)
    else:
        g = x[:2] * w
  steps:
    - {feed: {x: [1, 2, 3, 4], w: 3}, fetch: {g: [18, 42]}}
    - {feed: {w: -1}, fetch: {g: [-1, -2]}}

grad_under_if_in_while:
  about: A grad in a branch reaches through the ops of the current trip to its carry.
  rules: [grad.in-loop, grad.in-region, region.nesting]
  program: |
    x = data(float)
    h, i = x, 0
    while i < 3:
        cube = h * h * h
        if i == 1:
            h = grad(cube, h)
        else:
            h = h + 1
        i += 1
  steps:
    - {feed: {x: 2}, fetch: {h: 28}}

grad_under_while_in_while:
  about: The carries of both loops are independent inputs to a grad in the inner one.
  rules: [grad.in-loop, region.nesting]
  program: |
    w = data(float)
    outer, total, i = w, 0.0, 0
    while i < 2:
        inner, j = outer * w, 0
        while j < 2:
            total += grad(inner * outer * w, w)
            inner, j = inner * w, j + 1
        outer, i = outer * w, i + 1
  steps:
    - {feed: {w: 2}, fetch: {total: 120}}

grad_under_for_in_while:
  about: A grad in an inner for asks for the carry of the outer while.
  rules: [grad.in-loop, grad.intermediate, region.nesting]
  program: |
    x = data(float)
    h = x
    while h < 50:
        square_h, total = h * h, 0.0
        for j in range(2):
            total += grad(square_h * astype(j + 1, float), h)
        h = total
  steps:
    - {feed: {x: 2}, fetch: {h: 72}}

grad_under_parallel_do_in_while:
  about: A while descends on the sum of per-place gradients with respect to its carry.
  rules: [parallel.grad-inside, grad.in-loop, region.nesting]
  program: |
    x = data(float[2])
    w = data(float)
    v, i = w, 0
    while i < 2:
        with parallel_do(x, places=2) as xs:
            g = grad(square(v - xs), v)
        v, i = v - 0.125 * sum(g), i + 1
  steps:
    - {feed: {x: [1, 3], w: 10}, fetch: {v: 4}}

grad_under_if_in_for:
  about: On each trip one of two grads runs, through the body and the top level.
  rules: [grad.in-loop, grad.in-region, region.nesting]
  program: |
    x = data(float)
    a = x * x
    digits = 0.0
    for i in range(3):
        b = a * astype(i + 1, float)
        if i == 1:
            g = grad(b * x, x)
        else:
            g = grad(b, x)
        digits = digits * 100 + g
  steps:
    - {feed: {x: 2}, fetch: {digits: 42412}}

grad_under_while_in_for:
  about: Each trip of a for solves for a root by Newton's method in a while.
  rules: [grad.in-loop, region.nesting]
  program: |
    a = data(float[2])
    total = 0.0
    for i in range(2):
        root = a[i]
        while root * root - a[i] > 0.5:
            error = root * root - a[i]
            root = root - error / grad(error, root)
        total = total * 10 + root
  steps:
    - {feed: {a: [4, 2]}, fetch: {total: 22}}

grad_under_for_in_for:
  about: A grad under two fors passes through an op of the outer body on every inner trip.
  rules: [grad.in-region, grad.in-loop, region.nesting]
  program: |
    x = data(float[2])
    total = zeros_like(x)
    for i in range(2):
        row = x[i] * x[i]
        for j in range(2):
            total = total * 2 + grad(row * x[j], x)
  steps:
    - {feed: {x: [2, 3]}, fetch: {total: [162, 67]}}

grad_under_parallel_do_in_for:
  about: On each trip, every place replaces its shard by a gradient with respect to it.
  rules: [parallel.grad-inside, grad.in-loop, region.nesting]
  program: |
    x = data(float[4])
    h = x
    for i in range(2):
        with parallel_do(h, places=2) as hs:
            h = grad(hs[0] * hs[0] * hs[1], hs)
  steps:
    - {feed: {x: [1, 3, 2, -1]}, fetch: {h: [12, 36, -32, 16]}}

grad_under_if_in_parallel_do:
  about: Places in different branches take different gradients through the same op.
  rules: [parallel.grad-inside, grad.in-region, region.nesting]
  program: |
    x = data(float[2])
    with parallel_do(x, places=2) as xs:
        h = xs * xs
        if xs > 0:
            g = grad(h * xs, xs)
        else:
            g = grad(h, xs)
  steps:
    - {feed: {x: [2, -3]}, fetch: {g: [12, -6]}}

grad_under_while_in_parallel_do:
  about: Each place descends for as many trips as it needs.
  rules: [parallel.grad-inside, grad.in-loop, region.nesting]
  program: |
    x = data(float[2])
    with parallel_do(x, places=2) as xs:
        v = xs
        while v > 1:
            v = v - 0.25 * grad(v * v, v)
  steps:
    - {feed: {x: [6, 1.25]}, fetch: {v: [0.75, 0.625]}}

grad_under_for_in_parallel_do:
  about: A grad in a for reaches a shared input through its place's ops and the top level.
  rules: [parallel.grad-inside, grad.in-region, region.nesting]
  program: |
    x = data(float[4])
    w = data(float)
    scale = w * w
    with parallel_do(x, places=2) as xs:
        scaled = xs * scale
        g = 0.0
        for i in range(2):
            g = g * 10 + grad(scaled[i], w)
  steps:
    - {feed: {x: [1, 2, 3, 4], w: 1.5}, fetch: {g: [36, 102]}}

grad_under_parallel_do_in_parallel_do:
  about: To an inner place, the outer shard is a whole value and its own shard is independent of it.
  rules: [parallel.grad-inside, region.nesting]
  program: |
    x = data(float[4])
    with parallel_do(x, places=2) as half:
        with parallel_do(half, places=2) as one:
            g = grad(one * sum(half * half), half)
  steps:
    - {feed: {x: [1, 2, 3, 4]}, fetch: {g: [2, 4, 4, 8, 18, 24, 24, 32]}}
