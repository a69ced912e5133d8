# Results keep the precision of their dtype. docs/cases.md derives the tolerances.

small_and_large_seeds:
  about: A gradient scales with its seed, as under loss scaling, through a branch and to the second order.
  rules: [op.precision, grad.seeds, grad.higher-order]
  since: 2
  dtypes: [f32]
  tolerance: {rtol: 1e-4, atol: 0}
  program: |
    x = data(float[2])
    scale = data(float)
    if sum(x) > 0:
        y = x * x * x
    else:
        y = x
    dx = grad(y, x, seeds=scale)
    ddx = grad(dx, x)
  steps:
    - {feed: {x: [0.5, 3], scale: 1e-20}, fetch: {dx: [7.5e-21, 2.7e-19], ddx: [3e-20, 1.8e-19]}}
    - {feed: {scale: 1e20}, fetch: {dx: [7.5e19, 2.7e21], ddx: [3e20, 1.8e21]}}

higher_orders_keep_every_digit_of_f64:
  about: The constants in the gradient rules of three orders are those of f64.
  rules: [op.precision, grad.higher-order]
  since: 2
  dtypes: [f64]
  tolerance: {rtol: 1e-12, atol: 0}
  program: |
    x = data(float)
    y = exp(x / 3) * x
    d1 = grad(y, x)
    d2 = grad(d1, x)
    d3 = grad(d2, x)
  steps:
    - feed: {x: 0.7}
      fetch: {d1: 1.5574562233956883, d2: 0.9400861888964966, d3: 0.4536734344425879}

higher_orders_in_half_precision:
  about: Second and third derivatives keep a half-precision dtype and its digits.
  rules: [op.low-precision, op.precision, grad.higher-order]
  since: 2
  dtypes: [f16, bf16]
  tolerance: {rtol: 0.008, atol: 0}
  program: |
    x = data(float[2])
    squared = x * x
    d1 = grad(squared * squared, x)
    d2 = grad(d1, x)
    d3 = grad(d2, x)
  steps:
    - {feed: {x: [1.5, 0.25]}, fetch: {d1: [13.5, 0.0625], d2: [27, 0.75], d3: [36, 6]}}

second_order_through_loop_in_half_precision:
  about: What a loop saves in half precision is differentiated again, through a branch in its body.
  rules: [op.low-precision, op.precision, grad.higher-order, region.nesting]
  since: 2
  dtypes: [f16, bf16]
  tolerance: {rtol: 0.008, atol: 0}
  program: |
    x = data(float)
    h = x
    for i in range(3):
        if i == 1:
            h = h + x
        else:
            h = h * x
    d1 = grad(h, x)
    d2 = grad(d1, x)
  steps:
    - {feed: {x: 1.5}, fetch: {h: 5.625, d1: 9.75, d2: 11}}

gradient_in_mixed_precision:
  about: An f32 input that is computed on in half precision gets an f32 gradient, under a scaled loss.
  rules: [op.low-precision, op.precision, grad.total]
  since: 2
  dtypes: [f16, bf16]
  tolerance: {rtol: 0.008, atol: 0}
  program: |
    x = data(f32[2])
    narrow = astype(x, float)
    loss = astype(sum(narrow * narrow), f32) * 1024
    dx = grad(loss, x) / 1024
  steps:
    - {feed: {x: [1.5, 0.25]}, fetch: {loss: 2368, dx: [3, 0.5]}}
