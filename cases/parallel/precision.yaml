# Results keep the precision of their dtype. docs/cases.md derives the tolerances.

places_hold_small_and_large_values:
  about: Tiny and huge values keep their digits through all_sum and the sum of the places' gradients.
  rules: [op.precision, parallel.all-sum, parallel.gradient]
  since: 2
  dtypes: [f32]
  tolerance: {rtol: 1e-4, atol: 0}
  program: |
    x = data(float[2, 2])
    w = data(float[2])
    with parallel_do(x, places=2) as xs:
        y = all_sum(xs * w)
    dw = grad(y, w)
  steps:
    - feed: {x: [[1e-12, 1e12], [2e-12, 4e12]], w: [1e-6, 1e6]}
      fetch: {y: [[3e-18, 5e18], [3e-18, 5e18]], dw: [6e-12, 1e13]}

places_keep_every_digit_of_f64:
  about: What places exchange is not narrowed on the way, forward or backward.
  rules: [op.precision, parallel.all-sum, parallel.gradient]
  since: 2
  dtypes: [f64]
  tolerance: {rtol: 1e-12, atol: 0}
  program: |
    x = data(float[2])
    w = data(float)
    with parallel_do(x, places=2) as xs:
        y = all_sum(xs) * xs * w
    dx, dw = grad(y, [x, w])
  steps:
    - feed: {x: [1, 1e-10], w: 0.7}
      fetch:
        y: [0.70000000007, 7.000000000700001e-11]
        dx: 1.40000000014
        dw: 1.0000000002

places_in_half_precision:
  about: Shards, all_sum and the gradient of a value seen whole keep a half-precision dtype.
  rules: [op.low-precision, op.precision, parallel.all-sum, parallel.gradient]
  since: 2
  dtypes: [f16, bf16]
  tolerance: {rtol: 0.008, atol: 0}
  program: |
    x = data(float[4])
    w = data(float)
    with parallel_do(x, places=2) as xs:
        y = xs * all_sum(sum(xs * w))
    dx, dw = grad(y, [x, w])
  steps:
    - {feed: {x: [0.5, 1, 1.5, 2], w: 1.5}, fetch: {y: [3.75, 7.5, 11.25, 15], dx: 15, dw: 25}}
