untouched_carry:
  about: A carry that the body hands back unchanged keeps its gradient.
  rules: [region.fresh-result, loop.gradient]
  origin: https://github.com/tensorflow/tensorflow/issues/1093
  program: |
    w = data(float)
    c = w
    for i in range(2):
        c = c
    dw = grad(c * c, w)
  steps:
    - {feed: {w: 3}, fetch: {dw: 6}}

swapped_carries:
  about: Carries are replaced all at once.
  rules: [loop.carries, region.fresh-result]
  program: |
    x = data(float)
    y = data(float)
    a, b = x, y
    for i in range(3):
        a, b = b, a
    dx, dy = grad(a + 10 * b, [x, y])
  steps:
    - {feed: {x: 1, y: 2}, fetch: {a: 2, b: 1, dx: 10, dy: 1}}
