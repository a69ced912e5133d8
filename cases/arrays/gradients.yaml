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
