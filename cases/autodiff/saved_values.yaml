empty_tensor_saved_by_loop:
  about: A zero-size value saved on each trip keeps its shape in the backward.
  rules: [grad.saved-values, op.zero-size]
  origin: https://github.com/PaddlePaddle/Paddle/pull/60270
  program: |
    e = data(float[None, 2])
    w = data(float[2])
    h = e
    for i in range(2):
        h = h * w
    de, dw = grad(sum(h) + sum(w), [e, w])
  steps:
    - feed: {e: {shape: [0, 2]}, w: [2, 3]}
      fetch: {de: {shape: [0, 2]}, dw: 1}
    - feed: {e: [[1, 1]]}
      fetch: {de: [[4, 9]], dw: [5, 7]}

each_trip_keeps_its_values:
  about: Each backward trip reads the values of its own forward trip.
  rules: [grad.saved-values, loop.gradient]
  origin: https://github.com/PaddlePaddle/Paddle/pull/27814
  program: |
    x0 = data(float)
    a0 = data(float)
    x, a = x0, a0
    for i in range(3):
        x = x * a
        a += 1
    dx, da = grad(x, [x0, a0])
  steps:
    - {feed: {x0: 2, a0: 1}, fetch: {x: 12, dx: 6, da: 22}}
