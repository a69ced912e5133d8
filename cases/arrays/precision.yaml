# Results keep the precision of their dtype. docs/cases.md derives the tolerances.

array_keeps_small_and_large_values:
  about: Elements far from 1 come out of an array as they went in, and so do their gradients.
  rules: [op.precision, array.gradient]
  since: 2
  dtypes: [f32]
  tolerance: {rtol: 1e-4, atol: 0}
  program: |
    x = data(float[2])
    h, outputs = x, array(float[2])
    for i in range(3):
        h = h * x
        outputs = array_write(outputs, i, h)
    powers = array_stack(outputs)
    dx = grad(powers, x)
  steps:
    - feed: {x: [3e-7, 2e8]}
      fetch:
        powers: [[9e-14, 4e+16], [2.7e-20, 8e+24], [8.1e-27, 1.6e+33]]
        dx: [6.0000027e-07, 3.200000012e+25]

array_keeps_every_digit_of_f64:
  about: An array and its gradient hold digits and exponents that f32 lacks.
  rules: [op.precision, array.gradient]
  since: 2
  dtypes: [f64]
  tolerance: {rtol: 1e-12, atol: 0}
  program: |
    x = data(float[2])
    a = array_write(array_write(array(float[2]), 0, x / 3), 1, x * x)
    y = array_read(a, 0) * array_read(a, 1)
    dx = grad(y, x)
  steps:
    - feed: {x: [0.7, 1.1]}
      fetch:
        y: [0.1143333333333333, 0.44366666666666676]
        dx: [0.4899999999999999, 1.2100000000000002]
    - feed: {x: [1e-60, 1e60]}
      fetch:
        y: [3.3333333333333334e-181, 3.3333333333333324e+179]
        dx: [1e-120, 9.999999999999997e+119]

array_in_half_precision:
  about: A scan collects half-precision outputs, and each passes its gradient back.
  rules: [op.low-precision, op.precision, array.gradient]
  since: 2
  dtypes: [f16, bf16]
  tolerance: {rtol: 0.008, atol: 0}
  program: |
    xs = data(float[3])
    h, outputs = 1.0, array(float)
    for i in range(3):
        h = h * xs[i]
        outputs = array_write(outputs, i, h)
    products = array_stack(outputs)
    dxs = grad(products, xs)
  steps:
    - {feed: {xs: [1.5, 2, 2.5]}, fetch: {products: [1.5, 3, 7.5], dxs: [8, 5.25, 3]}}
