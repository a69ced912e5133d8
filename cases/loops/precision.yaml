# Results keep the precision of their dtype. docs/cases.md derives the tolerances.

carry_vanishes_and_explodes:
  about: Over forty trips one element and its gradient fall to 1e-21, and the other rises to 1e19.
  rules: [op.precision, loop.gradient]
  since: 2
  dtypes: [f32]
  tolerance: {rtol: 1e-4, atol: 0}
  program: |
    x = data(float[2])
    w = data(float[2])
    h = x
    for i in range(40):
        h = h * w
    dx, dw = grad(h, [x, w])
  steps:
    - feed: {x: [1, 1], w: [0.3, 3]}
      fetch:
        h: [1.215766546e-21, 1.215766546e+19]
        dx: [1.215766546e-21, 1.215766546e+19]
        dw: [1.621022061e-19, 1.621022061e+20]

while_keeps_every_digit_of_f64:
  about: The carries of a while, what it saves and the gradient of its capture all stay f64.
  rules: [op.precision, loop.gradient]
  since: 2
  dtypes: [f64]
  tolerance: {rtol: 1e-12, atol: 0}
  program: |
    x = data(float)
    w = data(float)
    h = x
    while h < 2:
        h = h * w + 1e-10
    dx, dw = grad(h, [x, w])
  steps:
    - feed: {x: 0.7, w: 1.1}
      fetch: {h: 2.1968998658431307, dx: 3.1384283767210035, dw: 23.96618034417714}

while_in_half_precision:
  about: A half-precision carry ends a while, and the gradient of its capture adds up over the trips.
  rules: [op.low-precision, op.precision, loop.gradient]
  since: 2
  dtypes: [f16, bf16]
  tolerance: {rtol: 0.008, atol: 0}
  program: |
    x = data(float)
    w = data(float)
    h = x
    while h < 6:
        h = h * w
    dx, dw = grad(h, [x, w])
  steps:
    - {feed: {x: 2, w: 1.5}, fetch: {h: 6.75, dx: 3.375, dw: 13.5}}

small_terms_add_up_over_many_trips:
  about: A thousand terms that f32 would lose one by one reach an f64 carry, and its gradient.
  rules: [op.precision, loop.gradient, region.capture]
  since: 2
  dtypes: [f64]
  tolerance: {rtol: 1e-12, atol: 0}
  program: |
    x = data(float)
    total = x
    for i in range(1000):
        total = total + x * 1e-11
    dx = grad(total, x)
  steps:
    - {feed: {x: 3}, fetch: {total: 3.00000003, dx: 1.00000001}}

long_loop_counts_past_half_precision:
  about: An f32 carry and the gradient of a capture count every one of 2,100 trips.
  rules: [op.precision, loop.gradient, region.capture]
  since: 2
  dtypes: [f32]
  tolerance: {rtol: 0, atol: 0.5}
  program: |
    x = data(float)
    total = x
    for i in range(2100):
        total = total + x
    dx = grad(total, x)
  steps:
    - {feed: {x: 4097}, fetch: {total: 8607797, dx: 2101}}

million_elements_through_loop:
  about: A loop saves a carry of a million elements, and sums its gradient back to a row.
  rules: [op.long-sum, loop.gradient, grad.saved-values]
  since: 2
  dtypes: [f32]
  tolerance: {rtol: 1e-4, atol: 0}
  program: |
    x = data(float[521, 2003])
    w = data(float[2003])
    h = x * x
    for i in range(2):
        h = h * w
    sampled = grad(h, w)[::1001]
    corner = h[-1, -1]
  steps:
    - feed: {x: {normal: 1}, w: {normal: 2}}
      fetch: {sampled: [-434.3466382, 356.0783439, 208.4671763], corner: 0.0007949744824}
