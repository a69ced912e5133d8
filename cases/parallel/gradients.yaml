gradient_of_all_sum:
  about: The gradient of a sum over places reaches every place.
  rules: [parallel.all-sum]
  origin: https://github.com/jax-ml/jax/pull/1633
  program: |
    x = data(float[2])
    with parallel_do(x, places=2) as xs:
        total = all_sum(xs)
        y = total * xs
    dx = grad(y * [1, 10], x)
  steps:
    - {feed: {x: [1, 2]}, fetch: {y: [3, 6], dx: [24, 51]}}
