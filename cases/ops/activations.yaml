# Activations and softmax.

relu_values:
  about: Negative values become zero, and NaN stays NaN.
  rules: [op.value, op.non-finite, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    x = data(float[6])
    y = relu(x)
  steps:
    - feed: {x: [-2, 0, 7.5, -inf, inf, nan]}
      fetch: {y: [0, 0, 7.5, 0, inf, nan]}

relu_gradient:
  about: The sign of the operand, not of the seed, decides what passes.
  rules: [op.gradient, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    x = data(float[4])
    dx = grad(relu(x), x, seeds=[2, -3, 5, -7])
  steps:
    - feed: {x: [1.5, 0.25, -1, -4]}
      fetch: {dx: [2, -3, 0, 0]}

relu_second_order:
  about: The gradient is linear in the seed and flat in the operand.
  rules: [op.higher-order]
  program: |
    x = data(float[2])
    seed = data(float[2])
    dx = grad(relu(x), x, seeds=seed)
    dxx, dxseed = grad(dx, [x, seed], seeds=[3, 5])
  steps:
    - feed: {x: [2, -1], seed: [-4, 6]}
      fetch: {dxx: [0, 0], dxseed: [3, 0]}

sigmoid_saturates:
  about: The sigmoid reaches 0 and 1 without overflow.
  rules: [op.value, op.non-finite, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    x = data(float[5])
    y = sigmoid(x)
  steps:
    - feed: {x: [-1000, -1, 0, 2, 1000]}
      fetch:
        y: [0, 0.2689414214, 0.5, 0.880797078, 1]

sigmoid_gradient:
  about: The gradient is y * (1 - y), which is zero and not NaN far out on either side.
  rules: [op.gradient, op.non-finite, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    x = data(float[4])
    dx = grad(sigmoid(x), x, seeds=[2, 4, -8, 3])
  steps:
    - feed: {x: [-1000, -1, 0.5, 1000]}
      fetch:
        dx: [0, 0.786447733, -1.880029698, 0]

sigmoid_second_order:
  about: The second derivative changes sign at zero.
  rules: [op.higher-order]
  program: |
    x = data(float[3])
    second = grad(grad(sigmoid(x), x), x, seeds=[2, 3, 5])
  steps:
    - feed: {x: [-1, 0, 2]}
      fetch:
        second: [0.1817154953, 0, -0.3998125053]

gelu_is_exact:
  about: The values are those of the normal distribution, not of the tanh approximation.
  rules: [op.value, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    x = data(float[5])
    y = gelu(x)
  steps:
    - feed: {x: [-30, -2.5, -0.5, 1, 30]}
      fetch:
        y: [0, -0.01552416331, -0.1542687694, 0.8413447461, 30]

gelu_gradient:
  about: The first and second derivatives are those of the exact function.
  rules: [op.gradient, op.higher-order]
  program: |
    x = data(float[3])
    first = grad(gelu(x), x, seeds=[4, 2, -3])
    second = grad(first, x)
  steps:
    - feed: {x: [-2, 0, 0.75]}
      fetch:
        first: [-0.3409272043, 1, -2.997677165]
        second: [-0.4319277321, 1.595769122, -1.298655176]

softmax_along_an_axis:
  about: Softmax and its logarithm normalise the last axis, or the one named and no other.
  rules: [op.value, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    x = data(float[2, 2, 2])
    last, middle, first = softmax(x), softmax(x, axis=1), log_softmax(x, axis=0)
  steps:
    - feed: {x: [[[2, -0.5], [1.25, -1]], [[-2, -0.25], [0, -1.75]]]}
      fetch:
        last: [[[0.92414182, 0.07585818002], [0.9046505351, 0.0953494649]],
               [[0.148047198, 0.851952802], [0.851952802, 0.148047198]]]
        middle: [[[0.6791786992, 0.6224593312], [0.3208213008, 0.3775406688]],
                 [[0.119202922, 0.8175744762], [0.880797078, 0.1824255238]]]
        first: [[[-0.01814992792, -0.8259394199], [-0.2519290813, -0.3868710061149]],
                [[-4.018149928, -0.5759394199], [-1.501929081, -1.136871006]]]

softmax_of_large_logits:
  about: Each row is shifted by its own maximum, so neither overflow nor underflow shows.
  rules: [op.non-finite]
  program: |
    x = data(float[3, 2])
    y, logarithm = softmax(x), log_softmax(x)
  steps:
    - feed: {x: [[1000, 1001], [-1000, -1002], [0, 2000]]}
      fetch:
        y: [[0.2689414214, 0.7310585786], [0.880797078, 0.119202922], [0, 1]]
        logarithm: [[-1.313261688, -0.3132616875], [-0.126928011, -2.126928011], [-2000, 0]]

softmax_with_masked_logits:
  about: A logit of -inf gets probability 0 and gradient 0, and the others are as without it.
  rules: [op.non-finite, op.gradient]
  program: |
    x = data(float[3])
    y = softmax(x + [0, -inf, 0])
    dx = grad(y, x, seeds=[1, 2, 5])
  steps:
    - feed: {x: [0.5, 3, -0.5]}
      fetch:
        y: [0.7310585786, 0, 0.2689414214]
        dx: [-0.786447733, 0, 0.786447733]

softmax_of_dynamic_size:
  about: A single logit has probability 1, and no rows give no probabilities.
  rules: [op.dynamic-shape, op.zero-size]
  program: |
    x = data(float[None, None])
    y, logarithm = softmax(x), log_softmax(x)
  steps:
    - feed: {x: [[3], [-7]]}
      fetch: {y: [[1], [1]], logarithm: [[0], [0]]}
    - feed: {x: {shape: [0, 3]}}
      fetch: {y: {shape: [0, 3]}, logarithm: {shape: [0, 3]}}

softmax_gradient:
  about: The gradient couples the elements along the softmax's own axis.
  rules: [op.gradient, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    x = data(float[3, 2])
    dx = grad(softmax(x, axis=0), x, seeds=[[1, -2], [4, 0], [-3, 5]])
  steps:
    - feed: {x: [[0.5, 1], [-0.5, 0.25], [1, 0]]}
      fetch:
        dx: [[0.6034416769, -1.039386879], [0.5878487438, 0.02240167403],
             [-1.191290421, 1.016985205]]

softmax_second_order:
  about: The gradient of a softmax is differentiable in the logits and in the seed.
  rules: [op.higher-order]
  program: |
    x = data(float[3])
    seed = data(float[3])
    dx = grad(softmax(x), x, seeds=seed)
    dxx, dxseed = grad(dx, [x, seed], seeds=[2, -1, 4])
  steps:
    - feed: {x: [0.5, -1, 1], seed: [1, 3, -2]}
      fetch:
        dxx: [0.3631777934, -0.8925606981, 0.5293829047]
        dxseed: [-0.3186471412, -0.3041865251, 0.6228336663]

log_softmax_gradient:
  about: The gradient is the seed less the probabilities times the seed's sum along the axis.
  rules: [op.gradient, op.higher-order]
  program: |
    x = data(float[2, 2])
    first = grad(log_softmax(x, axis=0), x, seeds=[[1, -2], [4, 5]])
    second = grad(first, x, seeds=[[3, 1], [-1, 2]])
  steps:
    - feed: {x: [[0.5, 1], [-1, 2]]}
      fetch:
        first: [[-3.087872381, -2.806824264], [3.087872381, 2.806824264]]
        second: [[-2.982929041, 0.5898357997], [2.982929041, -0.5898357997]]

relu_leaves_its_operand_alone:
  about: A value that is used again after its relu keeps its negative elements.
  rules: [op.value]
  since: 2
  program: |
    x = data(float[2])
    h = x * 2
    y = relu(h) * 10 + h
  steps:
    - {feed: {x: [-1, 3]}, fetch: {y: [-2, 66]}}
