# Results keep the precision of their dtype. docs/cases.md derives the tolerances.

small_and_large_values_leave_nested_regions:
  about: Values far from 1 pass through a branch in a loop and into an array, with no gradient.
  rules: [op.precision, region.nesting]
  since: 2
  dtypes: [f32]
  tolerance: {rtol: 1e-4, atol: 0}
  program: |
    x = data(float[2])
    h, seen = x, array(float[2])
    for i in range(3):
        if i == 1:
            h = h + h
        else:
            h = h * x
        seen = array_write(seen, i, h)
    history = array_stack(seen)
  steps:
    - feed: {x: [2e-9, 3e9]}
      fetch: {history: [[4e-18, 9e18], [8e-18, 1.8e19], [1.6e-26, 5.4e28]]}

every_digit_of_f64_leaves_nested_regions:
  about: The literals and results of a loop in a branch stay f64, with no gradient.
  rules: [op.precision, op.literal, region.nesting]
  since: 2
  dtypes: [f64]
  tolerance: {rtol: 1e-12, atol: 0}
  program: |
    x = data(float[2])
    h = x
    if x[0] > 0:
        for i in range(3):
            h = h * 0.1 + x / 3
  steps:
    - feed: {x: [0.7, 1e100]}
      fetch: {h: [0.2597, 3.71e+99]}

half_precision_leaves_nested_regions:
  about: A half-precision carry drives a branch in a while, with no gradient.
  rules: [op.low-precision, op.precision, region.nesting]
  since: 2
  dtypes: [f16, bf16]
  tolerance: {rtol: 0.008, atol: 0}
  program: |
    x = data(float)
    h = x
    while h < 20:
        if h < 4:
            h = h * 3
        else:
            h = h + 7.5
  steps:
    - {feed: {x: 0.75}, fetch: {h: 21.75}}
