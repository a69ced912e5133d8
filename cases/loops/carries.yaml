overwritten_carry:
  about: A carry that each trip overwrites takes its gradient from the last trip alone.
  rules: [loop.gradient, loop.carries]
  origin: https://github.com/PaddlePaddle/Paddle/pull/60328
  program: |
    a0 = data(float)
    x0 = data(float)
    a, x = a0, x0
    while a < 3.5:
        x = a * a
        a = a + 1
    da, dx = grad(x, [a0, x0])
  steps:
    - {feed: {a0: 1, x0: 5}, fetch: {x: 9, da: 6, dx: 0}}

carry_starts_as_constant:
  about: A carry that starts as a constant carries gradients from the second trip on.
  rules: [prune.per-result, loop.gradient]
  origin: https://github.com/pytorch/pytorch/pull/184529
  program: |
    w = data(float)
    h, i = 1.0, 0
    while i < 3:
        i = i + 1
        h = w * h + astype(i, float)
    dw = grad(h, w)
  steps:
    - {feed: {w: 2}, fetch: {h: 19, dw: 18}}
