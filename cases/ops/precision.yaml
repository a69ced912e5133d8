# Results keep the precision of their dtype. docs/cases.md derives the tolerances.

arithmetic_far_from_one:
  about: Products, quotients, roots and sums of tiny and huge numbers keep their digits.
  rules: [op.precision, op.value]
  since: 2
  dtypes: [f32]
  tolerance: {rtol: 1e-4, atol: 0}
  program: |
    x = data(float[2])
    product, quotient, root, cube = x * x, 3 / x, sqrt(x), x ** 3
    doubled = sum(stack([x, x]), axis=0)
    scaled = x * 1e-10
  steps:
    - feed: {x: [4e-12, 9e10]}
      fetch:
        product: [1.6e-23, 8.1e21]
        quotient: [750000000000, 3.333333333e-11]
        root: [2e-6, 3e5]
        cube: [6.4e-35, 7.29e32]
        doubled: [8e-12, 1.8e11]
        scaled: [4e-22, 9]

functions_near_zero:
  about: The functions that vanish at 0 keep their digits beside it.
  rules: [op.precision, op.value]
  since: 2
  dtypes: [f32]
  tolerance: {rtol: 1e-4, atol: 0}
  program: |
    x = data(float[2])
    y = stack([sin(x), tanh(x), expm1(x), log1p(x), gelu(x), relu(x)])
  steps:
    - feed: {x: [3e-12, 2e-5]}
      fetch:
        y: [[3e-12, 2e-05], [3e-12, 2e-05], [3e-12, 2.00002e-05], [3e-12, 1.99998e-05],
            [1.5e-12, 1.000015958e-05], [3e-12, 2e-05]]

linear_ops_far_from_one:
  about: Matmul, convolution, pooling and their gradients scale with tiny and with huge operands.
  rules: [op.precision, op.gradient]
  since: 2
  dtypes: [f32]
  tolerance: {rtol: 1e-4, atol: 0}
  program: |
    x = data(float[1, 1, 2, 3])
    w = data(float[1, 1, 2, 2])
    features = avg_pool2d(conv2d(x, w), [1, 2])
    y = reshape(features, [1, 1]) @ reshape(w, [1, 4])
    dw = reshape(grad(y, w), [4])
  steps:
    - feed:
        x: [[[[1e-9, 2e-9, 3e-9], [4e-9, 5e-9, 6e-9]]]]
        w: [[[[1e-6, 2e-6], [3e-6, 4e-6]]]]
      fetch:
        y: [[4.2e-20, 8.4e-20, 1.26e-19, 1.68e-19]]
        dw: [5.7e-14, 6.7e-14, 8.7e-14, 9.7e-14]
    - feed: {w: [[[[1e15, 2e15], [3e15, 4e15]]]]}
      fetch:
        y: [[4.2e+22, 8.4e+22, 1.26e+23, 1.68e+23]]
        dw: [57000000, 67000000, 87000000, 97000000]

norms_of_small_variance:
  about: Where the variance is far below epsilon, both norms give tiny results that show epsilon.
  rules: [op.precision, op.value]
  since: 2
  dtypes: [f32]
  tolerance: {rtol: 1e-4, atol: 0}
  program: |
    x = data(float[2, 2])
    stored_mean = variable(float[2], init=0)
    stored_var = variable(float[2], init=0)
    by_layer = layer_norm(x)
    by_batch = batch_norm(x, stored_mean, stored_var, momentum=0.5)
  steps:
    - feed: {x: [[1e-8, 5e-8], [7e-8, 2e-8]]}
      fetch:
        by_layer: [[-6.32455532e-06, 6.32455532e-06], [7.90569415e-06, -7.90569415e-06]]
        by_batch: [[-9.48683298e-06, 4.74341649e-06], [9.48683298e-06, -4.74341649e-06]]
      state: {stored_mean: [2e-8, 1.75e-8], stored_var: [4.5e-16, 1.125e-16]}

arithmetic_keeps_every_digit_of_f64:
  about: Arithmetic, comparisons and reductions act on digits and exponents that f32 lacks.
  rules: [op.precision, op.value]
  since: 2
  dtypes: [f64]
  tolerance: {rtol: 1e-12, atol: 0}
  program: |
    x = data(float[3])
    y = data(float[3])
    total, quotient, larger, above = x + y, x / y, maximum(x, y), x > y
    product, average, inner = prod(x), mean(x[:2]), x[:2] @ y[:2]
  steps:
    - feed: {x: [1.0000000001, 3.0000000007, 1e-100], y: [1, 3, 3e-200]}
      fetch:
        total: [2.0000000001, 6.0000000007, 1e-100]
        quotient: [1.0000000001, 1.0000000002333334, 3.333333333333333e+99]
        larger: [1.0000000001, 3.0000000007, 1e-100]
        above: true
        product: 3.000000001e-100
        average: 2.0000000004
        inner: 10.0000000022

functions_keep_every_digit_of_f64:
  about: Each elementary function has an f64 kernel of its own, and not that of f32.
  rules: [op.precision, op.value]
  since: 2
  dtypes: [f64]
  tolerance: {rtol: 1e-12, atol: 0}
  program: |
    x = data(float)
    growing = stack([exp(x), expm1(x), log(x), log1p(x), sqrt(x), x ** 1.3])
    bounded = stack([sin(x), cos(x), tanh(x), sigmoid(x)])
  steps:
    - feed: {x: 0.7}
      fetch:
        growing: [2.0137527074704766, 1.0137527074704764, -0.35667494393873245,
                  0.5306282510621704, 0.8366600265340756, 0.6289664092534478]
        bounded: [0.644217687237691, 0.7648421872844885, 0.6043677771171635, 0.6681877721681662]

function_gradients_keep_every_digit_of_f64:
  about: The gradient rule of each elementary function computes in f64.
  rules: [op.precision, op.gradient]
  since: 2
  dtypes: [f64]
  tolerance: {rtol: 1e-12, atol: 0}
  program: |
    x = data(float[10])
    growing = exp(x[0]) + expm1(x[1]) + log(x[2]) + log1p(x[3]) + sqrt(x[4]) + x[5] ** 1.3
    bounded = sin(x[6]) + cos(x[7]) + tanh(x[8]) + sigmoid(x[9])
    dx = grad(growing + bounded, x)
  steps:
    - feed: {x: 0.7}
      fetch:
        dx: [2.0137527074704766, 2.0137527074704766, 1.4285714285714286, 0.5882352941176471,
             0.5976143046671968, 1.1680804743278317, 0.7648421872844885, -0.644217687237691,
             0.6347395899824586, 0.22171287329310913]

network_ops_keep_every_digit_of_f64:
  about: Softmax, the losses and layer_norm, with its epsilon, compute in f64.
  rules: [op.precision, op.value]
  since: 2
  dtypes: [f64]
  tolerance: {rtol: 1e-12, atol: 0}
  program: |
    x = data(float[3])
    shares, logs, normed = softmax(x), log_softmax(x), layer_norm(x, eps=0.1)
    losses = stack([cross_entropy(x, 1), smooth_l1(x[0], x[1], beta=1.7), var(x)])
  steps:
    - feed: {x: [0.1, 0.4, 1.9]}
      fetch:
        shares: [0.1190546167379915, 0.16070692298636324, 0.7202384602756453]
        logs: [-2.128172926977651, -1.8281729269776512, -0.32817292697765116]
        normed: [-0.8249579113843054, -0.47140452079103157, 1.2963624321753373]
        losses: [1.8281729269776512, 0.026470588235294124, 0.62]

network_gradients_keep_every_digit_of_f64:
  about: The gradients of mean, softmax, cross_entropy and layer_norm compute in f64.
  rules: [op.precision, op.gradient]
  since: 2
  dtypes: [f64]
  tolerance: {rtol: 1e-12, atol: 0}
  program: |
    x = data(float[3])
    of_mean = grad(mean(x), x)
    of_softmax = grad(softmax(x)[0], x)
    of_entropy = grad(cross_entropy(x, 1), x)
    of_norm = grad(layer_norm(x, eps=0.5)[0], x)
  steps:
    - feed: {x: [0.1, 0.4, 1.9]}
      fetch:
        of_mean: 0.3333333333333333
        of_softmax: [0.10488061497136146, -0.01913290112328339, -0.08574771384807807]
        of_entropy: [0.1190546167379915, -0.8392930770136368, 0.7202384602756453]
        of_norm: [0.49214124089743133, -0.3937129927179449, -0.09842824817948626]

arithmetic_in_half_precision:
  about: Sums and products that half precision holds come out exact.
  rules: [op.low-precision, op.precision]
  since: 2
  dtypes: [f16, bf16]
  tolerance: {rtol: 0.008, atol: 0}
  program: |
    x = data(float[2, 2])
    y = x * x + x
    product, total, largest = x @ x, sum(x), max(x, axis=0)
  steps:
    - feed: {x: [[1.5, 2], [0.25, 3]]}
      fetch:
        y: [[3.75, 6], [0.3125, 12]]
        product: [[2.75, 9], [1.125, 9.5]]
        total: 6.75
        largest: [1.5, 3]

functions_in_half_precision:
  about: One elementary function of an exact operand is within two units in the last place of bf16.
  rules: [op.low-precision, op.precision]
  since: 2
  dtypes: [f16, bf16]
  tolerance: {rtol: 0.016, atol: 0}
  program: |
    x = data(float)
    y = stack([exp(x), log(x), sqrt(x), sin(x), tanh(x), 1 / x])
  steps:
    - feed: {x: 0.625}
      fetch:
        y: [1.868245957, -0.4700036292, 0.790569415, 0.5850972729, 0.5545997223, 1.6]

bf16_has_the_range_of_f32:
  about: A bf16 op does not pass through f16, whose range is far narrower.
  rules: [op.low-precision, op.precision]
  since: 2
  dtypes: [bf16]
  tolerance: {rtol: 0.008, atol: 0}
  program: |
    x = data(float[2])
    y = x * x * x
  steps:
    - {feed: {x: [0.0009765625, 3072]}, fetch: {y: [9.313225746154785e-10, 28991029248]}}

arange_keeps_every_digit_of_f64:
  about: The steps of an f64 range are not taken in f32.
  rules: [op.precision, op.literal]
  since: 2
  dtypes: [f64]
  tolerance: {rtol: 1e-12, atol: 0}
  program: |
    x = data(float)
    y = arange(0.1, 0.35, 0.1) * x
  steps:
    - {feed: {x: 3}, fetch: {y: [0.3, 0.6, 0.9]}}
