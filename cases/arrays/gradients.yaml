# Gradients through writes, reads and stacks.

array_saved_by_branch:
  about: An array read inside a branch passes gradients to what was written outside it.
  rules: [array.gradient, grad.saved-values]
  origin: https://github.com/PaddlePaddle/Paddle/pull/60270
  program: |
    x = data(float[2])
    p = data(bool)
    a = array_write(array_write(array(float[2]), 0, x), 1, x * x)
    if p:
        y = array_read(a, 0) * array_read(a, 1)
    else:
        y = array_read(a, 1)
    dx = grad(y, x)
  steps:
    - feed: {x: [1, 2], p: true}
      fetch: {y: [1, 8], dx: [3, 12]}
    - feed: {p: false}
      fetch: {dx: [2, 4]}

rows_taken_in_loop:
  about: Gradients of rows taken on different trips add up.
  rules: [region.capture, array.gradient, loop.gradient]
  origin: https://github.com/tensorflow/tensorflow/issues/3114
  program: |
    t = data(float[3])
    rows = data(i64[3])
    a = array(float)
    for i in range(3):
        a = array_write(a, i, t[rows[i]])
    dt = grad(array_stack(a) * [1, 10, 100], t)
  steps:
    - {feed: {t: [1, 2, 3], rows: [2, 0, 2]}, fetch: {dt: [10, 0, 101]}}

array_slot_overwritten:
  about: Reads add into a slot's gradient, and a write takes it over.
  rules: [array.gradient, array.value]
  origin: https://github.com/PaddlePaddle/Paddle/pull/60575
  program: |
    x = data(float)
    y = data(float)
    a = array_write(array(float), 0, x)
    p, q = array_read(a, 0), array_read(a, 0)
    a = array_write(a, 0, y)
    loss = p * q + 10 * array_read(a, 0)
    dx, dy = grad(loss, [x, y])
  steps:
    - {feed: {x: 2, y: 3}, fetch: {loss: 34, dx: 4, dy: 10}}

unread_element_gets_zeros:
  about: A value that is written and never read gets zeros of its own shape.
  rules: [array.gradient]
  program: |
    x = data(float[2])
    y = data(float[2])
    k = data(i64)
    a = array_write(array_write(array(float[2]), 0, x), 1, y)
    dx, dy = grad(square(array_read(a, k)), [x, y])
  steps:
    - {feed: {x: [1, 2], y: [3, 4], k: 1}, fetch: {dx: 0, dy: [6, 8]}}
    - {feed: {k: 0}, fetch: {dx: [2, 4], dy: 0}}

stack_and_read_add_up:
  about: An element that is both stacked and read gets the sum of the two gradients.
  rules: [array.gradient, array.stack]
  program: |
    x = data(float)
    y = data(float)
    a = array_write(array_write(array(float), 0, x), 1, y)
    dx, dy = grad(sum(array_stack(a) * [1, 10]) + square(array_read(a, 1)), [x, y])
  steps:
    - {feed: {x: 2, y: 3}, fetch: {dx: 1, dy: 16}}

array_versions_fork:
  about: Two arrays made from one pass their gradients to the element that they share.
  rules: [array.value, array.gradient]
  program: |
    x = data(float)
    y = data(float)
    base = array_write(array(float), 0, x)
    left = array_write(base, 1, y)
    right = array_write(base, 1, y * y)
    dx, dy = grad(array_stack(left) * [1, 10] + array_stack(right) * [100, 1000], [x, y])
  steps:
    - {feed: {x: 2, y: 3}, fetch: {dx: 101, dy: 6010}}

scan_outputs_in_while:
  about: Each state of a recurrence gets a gradient from its output and from the next trip.
  rules: [array.gradient, loop.gradient]
  program: |
    x = data(float)
    w = data(float)
    h, outputs, i = x, array(float), 0
    while i < 3:
        h = h * w
        outputs, i = array_write(outputs, i, h), i + 1
    dx, dw = grad(array_stack(outputs) * [100, 10, 1], [x, w])
  steps:
    - {feed: {x: 3, w: 2}, fetch: {dx: 248, dw: 456}}

recurrence_reads_two_slots_back:
  about: An array may be a loop's only carry, read at two earlier slots on each trip.
  rules: [array.gradient, loop.gradient]
  program: |
    x = data(float)
    y = data(float)
    a = array_write(array_write(array(float), 0, x), 1, y)
    for i in range(3):
        a = array_write(a, i + 2, array_read(a, i) * array_read(a, i + 1))
    last = array_read(a, 4)
    dx, dy = grad(last, [x, y])
  steps:
    - {feed: {x: 3, y: 2}, fetch: {last: 72, dx: 48, dy: 108}}

slot_updated_on_every_trip:
  about: A slot that each trip reads and overwrites is differentiated at its old values.
  rules: [array.gradient, grad.saved-values]
  program: |
    x = data(float)
    a = array_write(array(float), 0, x)
    for i in range(3):
        a = array_write(a, 0, square(array_read(a, 0)))
    dx = grad(array_read(a, 0), x)
  steps:
    - {feed: {x: 2}, fetch: {dx: 1024}}

while_overwrites_slots:
  about: Only the last value that a while wrote to each slot gets a gradient.
  rules: [array.gradient, loop.gradient]
  program: |
    x = data(float[3])
    a, i = array(float), 0
    while i < 3:
        a, i = array_write(a, i % 2, square(x[i])), i + 1
    y = array_stack(a)
    dx = grad(y * [1, 10], x)
  steps:
    - {feed: {x: [2, 3, 5]}, fetch: {y: [25, 9], dx: [0, 60, 10]}}

loop_captures_array:
  about: Reads of a captured array add up over the trips.
  rules: [array.gradient, region.capture]
  program: |
    x = data(float)
    y = data(float)
    a = array_write(array_write(array(float), 0, x), 1, y)
    h = 1.0
    for i in range(3):
        h = h * array_read(a, i % 2)
    dx, dy = grad(h, [x, y])
  steps:
    - {feed: {x: 2, y: 5}, fetch: {h: 20, dx: 20, dy: 4}}

second_loop_reads_in_reverse:
  about: One loop fills an array, and a second reads it from the end.
  rules: [array.gradient, loop.gradient]
  program: |
    x = data(float[3])
    a = array(float)
    for i in range(3):
        a = array_write(a, i, square(x[i]))
    y = 0.0
    for i in range(3):
        y = y * 10 + array_read(a, 2 - i)
    dx = grad(y, x)
  steps:
    - {feed: {x: [1, 2, 3]}, fetch: {y: 941, dx: [2, 40, 600]}}

branch_overwrites_slot:
  about: A slot's first value gets a gradient only if the branch does not overwrite it.
  rules: [array.gradient, branch.gradient]
  program: |
    x = data(float)
    y = data(float)
    p = data(bool)
    a = array_write(array(float), 0, x * x)
    if p:
        a = array_write(a, 0, y * y)
    dx, dy = grad(array_read(a, 0), [x, y])
  steps:
    - {feed: {x: 2, y: 3, p: true}, fetch: {dx: 0, dy: 6}}
    - {feed: {p: false}, fetch: {dx: 4, dy: 0}}

branches_yield_arrays_of_different_lengths:
  about: The gradient of an array that leaves a branch has the length of the taken one's.
  rules: [array.gradient, array.stack, branch.shape]
  program: |
    x = data(float)
    if x > 0:
        a = array_write(array_write(array(float), 0, x), 1, x * x)
    else:
        a = array_write(array(float), 0, x * 5)
    dx = grad(sum(square(array_stack(a))), x)
  steps:
    - {feed: {x: 2}, fetch: {dx: 36}}
    - {feed: {x: -1}, fetch: {dx: -50}}

gradient_through_empty_stack:
  about: An array that no trip wrote passes back zeros.
  rules: [array.stack, array.gradient, loop.zero-trips]
  program: |
    x = data(float[2])
    n = data(i64)
    a, i = array(float[2]), 0
    while i < n:
        a, i = array_write(a, i, x * x), i + 1
    dx = grad(sum(array_stack(a)) + sum(x), x)
  steps:
    - {feed: {x: [2, 3], n: 0}, fetch: {dx: 1}}
    - {feed: {n: 2}, fetch: {dx: [9, 13]}}

array_gradient_is_new_each_step:
  about: The gradient of a shorter array holds nothing from the longer one of the step before.
  rules: [array.lifetime, array.gradient]
  program: |
    x = data(float[3])
    n = data(i64)
    a = array(float)
    for i in range(n):
        a = array_write(a, i, x[i])
    dx = grad(sum(square(array_stack(a))), x)
  steps:
    - {feed: {x: [1, 2, 3], n: 3}, fetch: {dx: [2, 4, 6]}}
    - {feed: {x: [5, 6, 7], n: 1}, fetch: {dx: [10, 0, 0]}}

array_starts_with_constant:
  about: An array that starts with a constant passes gradients to what a loop adds to it.
  rules: [array.gradient, prune.propagation]
  program: |
    x = data(float)
    a = array_write(array(float), 0, 3.0)
    for i in range(2):
        a = array_write(a, i + 1, array_read(a, i) * x)
    dx = grad(array_stack(a), x)
  steps:
    - {feed: {x: 2}, fetch: {dx: 15}}

array_local_to_loop_body:
  about: An array that each outer trip creates and an inner loop fills has a gradient per trip.
  rules: [array.lifetime, array.gradient, region.nesting]
  program: |
    x = data(float)
    h = x
    for i in range(2):
        a = array(float)
        for j in range(2):
            a = array_write(a, j, h + x * astype(j, float))
        h = array_read(a, 0) * array_read(a, 1)
    dx = grad(h, x)
  steps:
    - {feed: {x: 1.5}, fetch: {h: 27, dx: 67.5}}

gradient_of_elements_of_different_sizes:
  about: Each element's gradient has that element's size, whether or not it was read.
  rules: [array.gradient, op.dynamic-shape]
  program: |
    x = data(float[1])
    y = data(float[3])
    k = data(i64)
    a = array_write(array_write(array(float[None]), 0, x), 1, y)
    dx, dy = grad(sum(square(array_read(a, k))), [x, y])
  steps:
    - {feed: {x: [2], y: [3, 4, 5], k: 0}, fetch: {dx: [4], dy: 0}}
    - {feed: {k: 1}, fetch: {dx: 0, dy: [6, 8, 10]}}

arrays_swap_as_carries:
  about: Two arrays that trade places on each trip keep their own elements and gradients.
  rules: [array.value, array.gradient, loop.carries]
  program: |
    x = data(float[3])
    a, b = array(float), array(float)
    for i in range(3):
        a, b = b, array_write(a, array_length(a), x[i])
    dx = grad(sum(array_stack(a)) + 10 * sum(square(array_stack(b))), x)
  steps:
    - {feed: {x: [2, 3, 5]}, fetch: {dx: [40, 1, 100]}}

array_is_initial_and_captured:
  about: A loop that overwrites its array carry still reads the original that it captures.
  rules: [array.value, array.gradient, region.fresh-result]
  program: |
    x = data(float[2])
    original = array_write(array_write(array(float), 0, x[0]), 1, x[1])
    a = original
    for i in range(2):
        a = array_write(a, i, square(array_read(original, 1 - i)))
    y = array_stack(a)
    dx = grad(y * [1, 10], x)
  steps:
    - {feed: {x: [2, 3]}, fetch: {y: [9, 4], dx: [40, 6]}}

integer_array_routes_gradient:
  about: Indices that one loop stores in an array choose the elements that get a gradient.
  rules: [array.value, grad.saved-values, prune.propagation]
  program: |
    m = data(float[2, 3])
    best = array(i64)
    for i in range(2):
        best = array_write(best, i, argmax(m[i]))
    dm = grad(m[0][array_read(best, 1)] * m[1][array_read(best, 0)], m)
  steps:
    - {feed: {m: [[2, 9, 4], [8, 3, 5]]}, fetch: {dm: [[3, 0, 0], [0, 2, 0]]}}

array_inside_parallel_do:
  about: Each place appends to its own version of an outer array.
  rules: [array.gradient, array.lifetime, parallel.gradient]
  program: |
    x = data(float[2])
    w = data(float)
    shared = array_write(array(float), 0, w * w)
    with parallel_do(x, places=2) as xs:
        own = array_write(shared, 1, xs[0])
        y = array_read(own, 0) * array_read(own, 1)
    dx, dw = grad(y, [x, w])
  steps:
    - {feed: {x: [2, 5], w: 3}, fetch: {y: [18, 45], dx: 9, dw: 42}}

grad_in_branch_through_outer_array:
  about: A grad in a branch reaches through an array that was written outside it.
  rules: [array.gradient, grad.in-region]
  program: |
    x = data(float)
    a = array_write(array_write(array(float), 0, x * x), 1, x * 5)
    if x > 0:
        dx = grad(array_read(a, 0), x)
    else:
        dx = grad(array_read(a, 0) * array_read(a, 1), x)
  steps:
    - {feed: {x: 3}, fetch: {dx: 6}}
    - {feed: {x: -2}, fetch: {dx: 60}}

parameter_trained_through_array:
  about: minimize reaches a parameter through the array that a loop fills, step after step.
  rules: [array.gradient, optimizer.update]
  program: |
    w = parameter(float, init=2)
    h, outputs = 1.0, array(float)
    for i in range(2):
        h = h * w
        outputs = array_write(outputs, i, h)
    minimize(sum(array_stack(outputs)), sgd(0.25))
  steps:
    - state: {w: 0.75}
    - state: {w: 0.125}

second_derivative_through_overwritten_slot:
  about: A slot's old value stays cut off from the later reads at the second order too.
  rules: [array.gradient, grad.higher-order]
  since: 2
  program: |
    x = data(float)
    first = array_write(array_write(array(float), 0, x * x), 1, x * 3)
    second = array_write(first, 0, x * 5)
    y = sum(square(array_stack(second)))
    d1 = grad(y, x)
    d2 = grad(d1, x)
  steps:
    - {feed: {x: 2}, fetch: {d1: 136, d2: 68}}

unread_element_of_dynamic_size_gets_zeros:
  about: An element that is never read gets zeros of the size that it had at run time.
  rules: [array.gradient, op.dynamic-shape]
  since: 2
  program: |
    x = data(float[None])
    w = data(float[None])
    a = array_write(array_write(array(float[None]), 0, x), 1, w)
    dx, dw = grad(square(array_read(a, 0)), [x, w])
  steps:
    - {feed: {x: [1, 2], w: [3, 4, 5]}, fetch: {dx: [2, 4], dw: [0, 0, 0]}}

second_derivative_through_scan_without_trips:
  about: A stacked array gives zeros at the second order on a step in which its loop writes nothing.
  rules: [array.gradient, grad.higher-order, loop.zero-trips]
  since: 2
  program: |
    x = data(float)
    n = data(i64)
    outputs = array(float)
    for i in range(n):
        outputs = array_write(outputs, i, x * x)
    d1 = grad(sum(square(array_stack(outputs))), x)
    d2 = grad(d1, x)
  steps:
    - {feed: {x: 2, n: 2}, fetch: {d1: 64, d2: 96}}
    - {feed: {n: 0}, fetch: {d1: 0, d2: 0}}
