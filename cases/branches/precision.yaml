# Results keep the precision of their dtype. docs/cases.md derives the tolerances.

branch_on_small_and_large_values:
  about: A tiny number is above zero, and the branch that it selects keeps tiny and huge results.
  rules: [op.precision, branch.select, branch.gradient]
  since: 2
  dtypes: [f32]
  tolerance: {rtol: 1e-4, atol: 0}
  program: |
    x = data(float[2])
    if x[0] > 0:
        y = x * x
    else:
        y = x * 3
    dx = grad(y, x)
  steps:
    - {feed: {x: [3e-15, 2e15]}, fetch: {y: [9e-30, 4e30], dx: [6e-15, 4e15]}}
    - {feed: {x: [-3e-15, 2e15]}, fetch: {y: [-9e-15, 6e15], dx: 3}}

branch_on_the_last_digits_of_f64:
  about: A predicate tells apart two numbers that are one in f32, and the branches keep their digits.
  rules: [op.precision, branch.select, branch.gradient]
  since: 2
  dtypes: [f64]
  tolerance: {rtol: 1e-12, atol: 0}
  program: |
    x = data(float)
    if x > 1:
        y = x * x / 3
    else:
        y = x / 7
    dx = grad(y, x)
  steps:
    - {feed: {x: 1.0000000001}, fetch: {y: 0.3333333334, dx: 0.6666666667333333}}
    - {feed: {x: 0.9999999999}, fetch: {y: 0.14285714284285714, dx: 0.14285714285714285}}

branch_in_half_precision:
  about: Half-precision values select a branch, leave it, and get its gradient.
  rules: [op.low-precision, op.precision, branch.gradient]
  since: 2
  dtypes: [f16, bf16]
  tolerance: {rtol: 0.008, atol: 0}
  program: |
    x = data(float[2])
    w = data(float)
    if w > 1:
        y = x * x * w
    else:
        y = x + w
    dx, dw = grad(y, [x, w])
  steps:
    - {feed: {x: [1.5, 2], w: 3}, fetch: {y: [6.75, 12], dx: [9, 12], dw: 6.25}}
    - {feed: {w: 0.5}, fetch: {y: [2, 2.5], dx: 1, dw: 2}}
