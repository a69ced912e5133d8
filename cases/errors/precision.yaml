# Results keep the precision of their dtype. docs/cases.md derives the tolerances.

small_state_survives_bad_feed:
  about: A refused step leaves tiny and huge state as it was.
  rules: [op.precision, step.failure]
  since: 2
  dtypes: [f32]
  tolerance: {rtol: 1e-4, atol: 0}
  program: |
    x = data(float[2])
    s = variable(float[2], init=[3e-20, 2e20])
    assign(s, s * x)
  steps:
    - {feed: {x: [1, 2, 3]}, raises: bad_feed, state: {s: [3e-20, 2e20]}}
    - {feed: {x: [1e-5, 1e5]}, state: {s: [3e-25, 2e25]}}

every_digit_of_f64_survives_bad_feed:
  about: A refused step leaves f64 state with all its digits.
  rules: [op.precision, step.failure]
  since: 2
  dtypes: [f64]
  tolerance: {rtol: 1e-12, atol: 0}
  program: |
    x = data(float[2])
    s = variable(float[2], init=[1, 2])
    assign(s, s + x)
  steps:
    - {feed: {x: [1e-10, 0.1]}}
    - {feed: {x: [1, 2, 3]}, raises: bad_feed, state: {s: [1.0000000001, 2.1]}}

half_precision_state_survives_bad_feed:
  about: A half-precision feed of the wrong size is refused, and the next step goes on from the old state.
  rules: [op.low-precision, op.precision, step.failure]
  since: 2
  dtypes: [f16, bf16]
  tolerance: {rtol: 0.008, atol: 0}
  program: |
    x = data(float[2])
    s = variable(float[2], init=[1.5, 20])
    assign(s, s + x)
  steps:
    - {feed: {x: [1, 2, 3]}, raises: bad_feed, state: {s: [1.5, 20]}}
    - {feed: {x: [0.25, 3]}, state: {s: [1.75, 23]}}
