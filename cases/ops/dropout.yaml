# The mask of dropout is left open, so these fetch only what holds for every mask.

dropout_that_is_certain:
  about: Outside training or at rate 0 the operand is unchanged, and at rate 1 nothing is left.
  rules: [op.value]
  program: |
    x = data(float[3])
    inference, kept, dropped = dropout(x, 0.75, training=False), dropout(x, 0), dropout(x, 1)
  steps:
    - feed: {x: [1, -2, 3]}
      fetch: {inference: [1, -2, 3], kept: [1, -2, 3], dropped: [0, 0, 0]}

dropout_scales_what_it_keeps:
  about: About a quarter of the elements stay, each times four; the margin is nine standard deviations.
  rules: [op.value, dropout.mask]
  program: |
    x = data(float[4096])
    y = dropout(x, 0.75)
    scaled = all((y == 0) | (abs(y - 12) < 0.001))
    near_quarter = abs(mean(astype(y != 0, float)) - 0.25) < 0.0625
  steps:
    - feed: {x: 3}
      fetch: {scaled: true, near_quarter: true}

dropout_draws_a_mask_per_op:
  about: Two dropouts of one value are not merged into one.
  rules: [dropout.mask]
  program: |
    x = data(float[256])
    differ = any(dropout(x) != dropout(x))
  steps:
    - feed: {x: 1}
      fetch: {differ: true}

dropout_gradient_uses_the_forward_mask:
  about: The gradient is zero and scaled exactly where the result is, in every step.
  rules: [dropout.mask, op.gradient]
  program: |
    x = data(float[256])
    y = dropout(x, 0.5)
    agree = all(grad(y, x, seeds=x) == y)
  steps:
    - feed: {x: {normal: 1}}
      fetch: {agree: true}
    - feed: {x: {normal: 2}}
      fetch: {agree: true}

dropout_second_order_uses_the_same_mask:
  about: The second derivative of the square is 8 where an element was kept, and 0 elsewhere.
  rules: [dropout.mask, op.higher-order]
  program: |
    x = data(float[256])
    y = dropout(x, 0.5)
    second = grad(grad(y * y, x), x)
    agree = all(second == where(y != 0, 8.0, 0.0))
  steps:
    - feed: {x: 3}
      fetch: {agree: true}

dropout_in_loop_keeps_each_mask:
  about: Each backward trip uses the mask of its own forward trip.
  rules: [dropout.mask, grad.saved-values]
  program: |
    x = data(float[256])
    y = x
    for i in range(3):
        y = dropout(y, 0.5)
    agree = all(grad(y, x, seeds=x) == y)
  steps:
    - feed: {x: {normal: 1}}
      fetch: {agree: true}

dropout_gradient_outside_training:
  about: Outside training the seed passes unscaled.
  rules: [op.gradient]
  program: |
    x = data(float[3])
    dx = grad(dropout(x, 0.75, training=False), x, seeds=[2, -3, 5])
  steps:
    - feed: {x: [-4, 5, 4]}
      fetch: {dx: [2, -3, 5]}
