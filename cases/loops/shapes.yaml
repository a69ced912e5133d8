growing_carry:
  about: A carry may change its shape from trip to trip.
  rules: [loop.shape]
  origin: https://github.com/tensorflow/tensorflow/issues/3359
  program: |
    x = data(float[2])
    v = x
    for i in range(2):
        v = concat([v, 2 * v])
    dx = grad(sum(v * v), x)
  steps:
    - {feed: {x: [1, 2]}, fetch: {v: [1, 2, 2, 4, 2, 4, 4, 8], dx: [50, 100]}}
