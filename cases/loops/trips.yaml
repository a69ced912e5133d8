zero_trips:
  about: A loop that never runs is the identity, backward too.
  rules: [loop.zero-trips]
  origin: https://github.com/openvinotoolkit/openvino/pull/37247
  program: |
    x = data(float[3])
    n = data(i64)
    c, i = x, 0
    while i < n:
        c, i = 2 * c, i + 1
    y = c + x
    dx = grad(y, x)
  steps:
    - {feed: {x: [1, 2, 3], n: 0}, fetch: {y: [2, 4, 6], dx: 2}}
    - {feed: {n: 2}, fetch: {y: [5, 10, 15], dx: 5}}
