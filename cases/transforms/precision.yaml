# The tolerances are derived in docs/cases.md.

small_and_large_values_through_calls:
  about: Values far from 1 keep their digits in what a call saves and in what a block recomputes.
  rules: [op.precision, call.saved-values, recompute.value]
  since: 2
  dtypes: [f32]
  tolerance: {rtol: 1e-4, atol: 0}
  program: |
    x = data(float[2])
    @function
    def f(v):
        return v * v
    with recompute():
        y = f(x) * x
    dx = grad(y, x)
  steps:
    - feed: {x: [3.0e-7, 7.0e+8]}
      fetch: {y: [2.7e-20, 3.43e+26], dx: [2.7e-13, 1.47e+18]}

rows_and_tangents_keep_every_digit_of_f64:
  about: Rows, their stacked results and their tangents hold digits that f32 lacks.
  rules: [op.precision, vmap.gradient, jvp.value]
  since: 2
  dtypes: [f64]
  tolerance: {rtol: 1e-12, atol: 0}
  program: |
    x = data(float[2])
    with vmap(x) as e:
        y = e * e / 3
    t = jvp(y, x, [0.1, 0.7])
  steps:
    - feed: {x: [1.000000001, 2.718281828459]}
      fetch:
        y: [0.33333333400000004, 2.463018699643468]
        t: [0.06666666673333334, 1.268531519947533]

custom_rule_in_half_precision:
  about: A rule gets half-precision seeds through an update, and gives a gradient of that dtype.
  rules: [op.precision, custom.rule, index.update-gradient]
  since: 2
  dtypes: [f16, bf16]
  tolerance: {rtol: 0.008, atol: 0}
  program: |
    x = data(float[3])
    def rule(g, y, v):
        return g * v * 3
    @custom_gradient(rule)
    def f(v):
        return v * v
    y = f(x)
    y[0] = 7
    dx = grad(y, x, seeds=[1, 2, 0.5])
  steps:
    - feed: {x: [1, 1.5, -5]}
      fetch: {y: [7, 2.25, 25], dx: [0, 9, -7.5]}
