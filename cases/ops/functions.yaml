# Elementwise functions of one operand.

abs_sign_and_square:
  about: The magnitude, the sign and the square of negative, zero and positive floats.
  rules: [op.value]
  program: |
    x = data(float[4])
    magnitude, direction, squared = abs(x), sign(x), square(x)
  steps:
    - feed: {x: [-2.5, 0, 0.25, 3]}
      fetch: {magnitude: [2.5, 0, 0.25, 3], direction: [-1, 0, 1, 1], squared: [6.25, 0, 0.0625, 9]}

abs_sign_and_square_of_integers:
  about: These keep an integer dtype, as do floor and ceil, which change nothing.
  rules: [op.integer]
  dtypes: [f32]
  program: |
    x = data(i32[3])
    magnitude, direction, squared = abs(x), sign(x), square(x)
    down, up = floor(x), ceil(x)
  steps:
    - feed: {x: [-4097, 0, 3]}
      fetch:
        magnitude: [4097, 0, 3]
        direction: [-1, 0, 1]
        squared: [16785409, 0, 9]
        down: [-4097, 0, 3]
        up: [-4097, 0, 3]

abs_gradient:
  about: The gradient of a magnitude is the seed times the sign, and is flat in x.
  rules: [op.gradient, op.higher-order]
  program: |
    x = data(float[3])
    seed = data(float[3])
    dx = grad(abs(x), x, seeds=seed)
    dxx, dxseed = grad(dx, [x, seed])
  steps:
    - feed: {x: [-2, 0.5, 3], seed: [4, 5, -6]}
      fetch: {dx: [-4, 5, -6], dxx: [0, 0, 0], dxseed: [-1, 1, 1]}

square_gradient:
  about: A square has derivatives 2x, 2 and 0.
  rules: [op.gradient, op.higher-order]
  program: |
    x = data(float[3])
    first = grad(square(x), x, seeds=[1, 2, 3])
    second = grad(first, x)
    third = grad(second, x)
  steps:
    - feed: {x: [-1.5, 0, 4]}
      fetch: {first: [-3, 0, 24], second: [2, 4, 6], third: [0, 0, 0]}

floor_and_ceil:
  about: Rounding keeps the float dtype, whole numbers, and values that no integer can hold.
  rules: [op.value, op.non-finite]
  program: |
    x = data(float[6])
    down, up = floor(x), ceil(x)
  steps:
    - feed: {x: [-1.5, -0.25, 2, 2.75, 1e30, -inf]}
      fetch: {down: [-2, -1, 2, 2, 1e30, -inf], up: [-1, 0, 2, 3, 1e30, -inf]}

floor_ceil_and_sign_gradient:
  about: A rounded value or a sign acts as a constant factor.
  rules: [op.gradient, prune.cutting-ops]
  program: |
    x = data(float[2])
    dx = grad((floor(x) + 10 * ceil(x) + 100 * sign(x)) * x, x)
  steps:
    - feed: {x: [2.5, -1.25]}
      fetch: {dx: [132, -112]}

sqrt_exp_and_log:
  about: The square root, the exponential and the logarithm on both sides of 1.
  rules: [op.value, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    x = data(float[3])
    root, exponential, logarithm = sqrt(x), exp(x), log(x)
  steps:
    - feed: {x: [0.25, 1, 3]}
      fetch:
        root: [0.5, 1, 1.732050808]
        exponential: [1.284025417, 2.718281828, 20.08553692]
        logarithm: [-1.386294361, 0, 1.098612289]

sqrt_exp_and_log_at_the_ends:
  about: Outside their domains these give NaN, and at the ends their limits.
  rules: [op.non-finite]
  program: |
    x = data(float[4])
    root, exponential, logarithm, shifted = sqrt(x), exp(x * 1000), log(x), log1p(x - 1)
  steps:
    - feed: {x: [-1, 0, 4, inf]}
      fetch:
        root: [nan, 0, 2, inf]
        exponential: [0, 1, inf, inf]
        logarithm: [nan, -inf, 1.386294361, inf]
        shifted: [nan, -inf, 1.386294361, inf]

sqrt_gradient:
  about: The first and second derivatives of the square root.
  rules: [op.gradient, op.higher-order]
  program: |
    x = data(float[2])
    first = grad(sqrt(x), x, seeds=[3, -2])
    second = grad(first, x)
  steps:
    - feed: {x: [4, 0.25]}
      fetch: {first: [0.75, -2], second: [-0.09375, 4]}

exp_gradient:
  about: The gradient of an exponential is the seed times its result.
  rules: [op.gradient, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    x = data(float[3])
    dx = grad(exp(x), x, seeds=[4, -2, 0.5])
  steps:
    - feed: {x: [-1, 0, 2]}
      fetch:
        dx: [1.471517765, -2, 3.694528049]

exp_second_order:
  about: A gradient that reuses the op's result is still a function of the operand.
  rules: [op.higher-order]
  program: |
    x = data(float[2])
    first = grad(exp(x * x), x)
    second = grad(first, x, seeds=[1, -2])
  steps:
    - feed: {x: [0.5, -1]}
      fetch:
        first: [1.284025417, -5.436563657]
        second: [3.85207625, -32.61938194]

log_gradient:
  about: The first and second derivatives of the logarithm.
  rules: [op.gradient, op.higher-order]
  program: |
    x = data(float[2])
    first = grad(log(x), x, seeds=[3, -2])
    second = grad(first, x)
  steps:
    - feed: {x: [4, 0.5]}
      fetch: {first: [0.75, -4], second: [-0.1875, 8]}

expm1_and_log1p:
  about: Near zero these keep the digits that exp(x) - 1 and log(1 + x) lose.
  rules: [op.value]
  program: |
    x = data(float[3])
    expm1_ratio, log1p_ratio = expm1(x) / x, log1p(x) / x
  steps:
    - feed: {x: [1e-20, -1e-6, 0.5]}
      fetch:
        expm1_ratio: [1, 0.9999995, 1.297442541]
        log1p_ratio: [1, 1.0000005, 0.8109302162]

expm1_gradient:
  about: Both derivatives of expm1 are exp(x), not its own result.
  rules: [op.gradient, op.higher-order]
  program: |
    x = data(float[2])
    first = grad(expm1(x), x, seeds=[2, -3])
    second = grad(first, x, seeds=[5, 1])
  steps:
    - feed: {x: [0, -1.5]}
      fetch:
        first: [2, -0.6693904804]
        second: [10, -0.6693904804]

log1p_gradient:
  about: The first and second derivatives of log1p have 1 + x below the line.
  rules: [op.gradient, op.higher-order]
  program: |
    x = data(float[2])
    first = grad(log1p(x), x, seeds=[2, -3])
    second = grad(first, x)
  steps:
    - feed: {x: [3, -0.5]}
      fetch: {first: [0.5, -6], second: [-0.125, 12]}

sin_and_cos:
  about: The sine and the cosine take radians, far from zero too.
  rules: [op.value]
  program: |
    x = data(float[4])
    sine, cosine = sin(x), cos(x)
  steps:
    - feed: {x: [0, -1, 2.5, 100]}
      fetch:
        sine: [0, -0.8414709848, 0.5984721441, -0.5063656411]
        cosine: [1, 0.5403023059, -0.8011436155, 0.8623188723]

sin_and_cos_gradient:
  about: The derivatives of a sine go by way of the cosine to minus the sine.
  rules: [op.gradient, op.higher-order]
  program: |
    x = data(float[2])
    first = grad(sin(x), x, seeds=[2, -3])
    second = grad(first, x)
    dcos = grad(cos(x), x, seeds=[5, 7])
  steps:
    - feed: {x: [0.5, 2]}
      fetch:
        first: [1.755165124, 1.24844051]
        second: [-0.9588510772, 2.72789228]
        dcos: [-2.397127693, -6.365081988]

tanh_saturates:
  about: The hyperbolic tangent reaches its limits without overflow.
  rules: [op.value, op.non-finite, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    x = data(float[5])
    y = tanh(x)
  steps:
    - feed: {x: [-1000, -0.5, 0, 1.5, inf]}
      fetch:
        y: [-1, -0.4621171573, 0, 0.9051482536, 1]

tanh_gradient:
  about: The gradient of tanh is 1 - y**2, which is zero where it saturates.
  rules: [op.gradient, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    x = data(float[3])
    dx = grad(tanh(x), x, seeds=[2, -3, 5])
  steps:
    - feed: {x: [-0.5, 1, 1000]}
      fetch:
        dx: [1.572895466, -1.259923025, 0]

tanh_second_order_at_rank_zero:
  about: The second and third derivatives of tanh of a scalar are scalars.
  rules: [op.higher-order, op.rank-zero]
  program: |
    x = data(float)
    second = grad(grad(tanh(x), x), x)
    third = grad(second, x)
  steps:
    - feed: {x: 0.5}
      fetch:
        second: -0.7268619814
        third: -0.5652092883

tanh_gradient_of_empty_tensor:
  about: Elementwise ops and their gradients pass an empty tensor on with its shape.
  rules: [op.zero-size, op.gradient]
  program: |
    x = data(float[2, 0])
    y = tanh(sqrt(exp(x)))
    dx = grad(y, x)
  steps:
    - feed: {x: {shape: [2, 0]}}
      fetch: {y: {shape: [2, 0]}, dx: {shape: [2, 0]}}
