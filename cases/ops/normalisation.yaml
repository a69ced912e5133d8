# layer_norm and batch_norm.

layer_norm_of_the_last_axis:
  about: Each row is normalised with its biased variance, then scaled and shifted.
  rules: [op.value, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    x = data(float[2, 1, 3])
    scale = data(float[3])
    bias = data(float[3])
    y = layer_norm(x, scale, bias)
  steps:
    - feed: {x: [[[1, 2, 6]], [[-4, 3, 0]]], scale: [2, -1, 0.5], bias: [1, 3, -2]}
      fetch:
        y: [[[-0.8516382156, 3.462909554, -1.305635669]],
            [[-1.557446497, 1.837524319, -1.941876216]]]

layer_norm_with_bias_alone:
  about: Epsilon goes under the root, so a constant row gives the bias, which needs no scale beside it.
  rules: [op.value]
  program: |
    x = data(float[2, 2])
    bias = data(float[2])
    y = layer_norm(x, bias=bias, eps=16)
  steps:
    - feed: {x: [[1, 7], [5, 5]], bias: [10, 20]}
      fetch: {y: [[9.4, 20.6], [10, 20]]}

layer_norm_gradient:
  about: The gradient passes through each row's mean and variance, and sums over rows for scale and bias.
  rules: [op.gradient, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    x = data(float[2, 3])
    scale = data(float[3])
    bias = data(float[3])
    dx, dscale, dbias = grad(layer_norm(x, scale, bias), [x, scale, bias], seeds=[[1, -2, 3], [2, 4, -1]])
  steps:
    - feed: {x: [[1, 2, 4], [-2, 1, 0]], scale: [2, -1, 0.5], bias: [1, 3, -2]}
      fetch:
        dx: [[-0.05726885483, 0.08590542987, -0.02863657503],
             [-0.1431528086, -0.2863683274, 0.429521136]]
        dscale: [-3.74164536, 4.810686892, 3.74164536]
        dbias: [3, 2, 2]

layer_norm_gradient_of_dynamic_size:
  about: Without scale and bias, the row length and the number of rows may change from step to step.
  rules: [op.gradient, op.dynamic-shape, op.zero-size]
  program: |
    x = data(float[None, None])
    dx = grad(layer_norm(x, eps=0.5)[:, :1], x)
  steps:
    - feed: {x: [[1, 2, 6]]}
      fetch:
        dx: [[0.1797609797, -0.2034137402, 0.02365276049]]
    - feed: {x: [[3], [4]]}
      fetch: {dx: [[0], [0]]}
    - feed: {x: {shape: [0, 2]}}
      fetch: {dx: {shape: [0, 2]}}

layer_norm_second_order:
  about: The statistics inside the gradient depend on the operand.
  rules: [op.higher-order]
  program: |
    x = data(float[1, 4])
    scale = data(float[4])
    dx = grad(layer_norm(x, scale), x, seeds=[[1, -2, 3, 0]])
    dxx, dxscale = grad(dx, [x, scale], seeds=[[2, 1, -1, 4]])
  steps:
    - feed: {x: [[1, 2, -1, 0.5]], scale: [2, -1, 0.5, 3]}
      fetch:
        dxx: [[-0.06454062963, 1.319354233, -1.465182418, 0.2103688139]]
        dxscale: [0.2217036069, 2.685037166, -3.805903379, 0]

batch_norm_in_training:
  about: Each channel is normalised over batch, height and width, and moves its stored statistics.
  rules: [op.value, batch-norm.statistics, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    x = data(float[2, 2, 1, 2])
    scale = data(float[2])
    bias = data(float[2])
    running_mean = variable(float[2], init=[1, -1])
    running_var = variable(float[2], init=[2, 4])
    y = batch_norm(x, running_mean, running_var, scale, bias)
  steps:
    - feed: {x: [[[[1, 3]], [[-4, 0]]], [[[5, 11]], [[2, -6]]]], scale: [2, -1], bias: [0.5, 3]}
      fetch:
        y: [[[[-1.638089172, -0.5690445858]], [[3.632455216, 2.367544784]]],
            [[[0.5, 3.707133758]], [[1.735089568, 4.264910432]]]]
      state: {running_mean: [1.4, -1.1], running_var: [3.2, 4.6]}

batch_norm_in_inference:
  about: Outside training the stored statistics normalise, and stay as they are.
  rules: [op.value, batch-norm.statistics, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    x = data(float[2, 2, 1, 1])
    scale = data(float[2])
    bias = data(float[2])
    running_mean = variable(float[2], init=[1, -2])
    running_var = variable(float[2], init=[0.039, 0.249])
    y = batch_norm(x, running_mean, running_var, scale, bias, training=False, eps=0.001)
  steps:
    - feed: {x: [[[[5]], [[6]]], [[[-1]], [[0]]]], scale: [3, -2], bias: [10, 20]}
      fetch: {y: [[[[70]], [[-12]]], [[[-20]], [[12]]]]}
      state: {running_mean: [1, -2], running_var: [0.039, 0.249]}

batch_norm_momentum:
  about: Momentum weighs the stored statistics, which build up over steps whatever is fetched.
  rules: [batch-norm.statistics, op.dynamic-shape]
  program: |
    x = data(float[None, 1])
    running_mean = variable(float[1], init=8)
    running_var = variable(float[1], init=4)
    y = batch_norm(x, running_mean, running_var, momentum=0.75)
  steps:
    - feed: {x: [[2], [6]]}
      state: {running_mean: [7], running_var: [4]}
    - feed: {x: [[-3], [0], [3], [12]]}
      fetch:
        y: [[-1.069044798], [-0.534522399], [0], [1.603567197]]
      state: {running_mean: [6], running_var: [10.875]}

batch_norm_stores_unbiased_variance:
  about: With unbiased, the stored variance is corrected by the count per channel, and the result is not.
  rules: [batch-norm.statistics]
  program: |
    x = data(float[2, 1, 2])
    running_mean = variable(float[1], init=0)
    running_var = variable(float[1], init=2)
    y = batch_norm(x, running_mean, running_var, momentum=0.5, unbiased=True)
  steps:
    - feed: {x: [[[1, 7]], [[7, 1]]]}
      fetch:
        y: [[[-0.9999994444, 0.9999994444]], [[0.9999994444, -0.9999994444]]]
      state: {running_mean: [2], running_var: [7]}

batch_norm_of_single_element:
  about: With one element per channel the result is the bias, and the stored variance decays.
  rules: [batch-norm.statistics, op.value]
  program: |
    x = data(float[1, 2])
    bias = data(float[2])
    running_mean = variable(float[2], init=0)
    running_var = variable(float[2], init=2)
    y = batch_norm(x, running_mean, running_var, bias=bias, momentum=0.5, eps=0.001)
  steps:
    - feed: {x: [[4, -6]], bias: [1, 3]}
      fetch: {y: [[1, 3]]}
      state: {running_mean: [2, -3], running_var: [1, 1]}

batch_norm_skips_single_element:
  about: With skip_single, a step with one element per channel is the identity, forward and backward.
  rules: [batch-norm.statistics, op.dynamic-shape, op.gradient]
  program: |
    x = data(float[None, 1])
    scale = data(float[1])
    running_mean = variable(float[1], init=0)
    running_var = variable(float[1], init=1)
    y = batch_norm(x, running_mean, running_var, scale, momentum=0.5, skip_single=True)
    dx, dscale = grad(y[0] * 5, [x, scale])
  steps:
    - feed: {x: [[4]], scale: [2]}
      fetch: {y: [[4]], dx: [[5]], dscale: [0]}
      state: {running_mean: [0], running_var: [1]}
    - feed: {x: [[1], [7], [-2]]}
      fetch:
        y: [[-0.5345222929], [2.672611465], [-2.138089172]]
        dx: [[1.718107416], [-0.572702684], [-1.145404732]]
        dscale: -1.336305732
      state: {running_mean: [1], running_var: [7.5]}

batch_norm_of_empty_batch:
  about: An empty batch leaves the statistics alone, and gives scale and bias zeros.
  rules: [batch-norm.statistics, op.zero-size, op.gradient]
  program: |
    x = data(float[0, 2])
    scale = data(float[2])
    bias = data(float[2])
    running_mean = variable(float[2], init=[1, 2])
    running_var = variable(float[2], init=[3, 4])
    y = batch_norm(x, running_mean, running_var, scale, bias)
    dscale, dbias = grad(y, [scale, bias])
  steps:
    - feed: {x: {shape: [0, 2]}, scale: [5, -1], bias: [4, -4]}
      fetch: {y: {shape: [0, 2]}, dscale: [0, 0], dbias: [0, 0]}
      state: {running_mean: [1, 2], running_var: [3, 4]}

batch_norm_gradient:
  about: In training the gradient passes through the batch's statistics, and moves the stored ones no further.
  rules: [op.gradient, batch-norm.statistics, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    x = data(float[2, 2, 1, 2])
    scale = data(float[2])
    bias = data(float[2])
    seed = data(float[2, 2, 1, 2])
    running_mean = variable(float[2], init=0)
    running_var = variable(float[2], init=1)
    y = batch_norm(x, running_mean, running_var, scale, bias, momentum=0.5)
    dx, dscale, dbias = grad(y, [x, scale, bias], seeds=seed)
  steps:
    - feed:
        x: [[[[1, 3]], [[-2, 0]]], [[[0, 4]], [[1, -3]]]]
        scale: [2, -1]
        bias: [0.5, 3]
        seed: [[[[2, 5]], [[-3, -2]]], [[[-4, 1]], [[4, -1]]]]
      fetch:
        dx: [[[[2.909283051, 3.41525962]], [[0.8854387568, 1.644378312]]],
             [[[-3.035793637, -3.288749034]], [[-1.45465038, -1.075166689]]]]
        dscale: [8.221905473, 6.956996938]
        dbias: [4, -2]
      state: {running_mean: [1, -0.5], running_var: [1.75, 1.75]}

batch_norm_gradient_in_inference:
  about: Outside training the op is affine, with the statistics that it read before a later write.
  rules: [op.gradient, batch-norm.statistics, state.snapshot]
  program: |
    x = data(float[2, 2])
    scale = data(float[2])
    running_mean = variable(float[2], init=[1, -2])
    running_var = variable(float[2], init=[3, 15])
    y = batch_norm(x, running_mean, running_var, scale, training=False, eps=1)
    assign(running_var, running_var * 10)
    dx, dscale = grad(y, [x, scale], seeds=[[1, 2], [4, 8]])
  steps:
    - feed: {x: [[5, 6], [-1, 0]], scale: [3, -2]}
      fetch: {dx: [[1.5, -1], [6, -4]], dscale: [-2, 8]}

batch_norm_second_order:
  about: The batch's statistics inside the gradient depend on the operand, and are stored only once.
  rules: [op.higher-order, batch-norm.statistics]
  program: |
    x = data(float[4, 1])
    scale = data(float[1])
    running_mean = variable(float[1], init=0)
    running_var = variable(float[1], init=1)
    y = batch_norm(x, running_mean, running_var, scale, momentum=0.5)
    dx = grad(y, x, seeds=[[1], [-2], [3], [0]])
    dxx, dxscale = grad(dx, [x, scale], seeds=[[2], [1], [-1], [4]])
  steps:
    - feed: {x: [[1], [3], [0], [4]], scale: [2]}
      fetch:
        dxx: [[2.314761064], [-0.03793480943], [-1.062543508], [-1.214282746]]
        dxscale: 1.32813347
      state: {running_mean: [1], running_var: [1.75]}

batch_norm_stores_unbiased_variance_of_two_rows:
  about: Two rows are the fewest whose unbiased variance differs, and it is twice the biased one.
  rules: [batch-norm.statistics]
  since: 2
  program: |
    x = data(float[2, 1])
    stored_mean = variable(float[1], init=0)
    stored_var = variable(float[1], init=1)
    y = batch_norm(x, stored_mean, stored_var, momentum=0.5, unbiased=True)
  steps:
    - {feed: {x: [[1], [5]]}, state: {stored_mean: [1.5], stored_var: [4.5]}}

batch_norm_gradient_of_single_element:
  about: Of one element per channel the result is the bias, which alone gets a gradient; the variance is 0.
  rules: [op.gradient, batch-norm.statistics]
  since: 2
  dtypes: [f64]
  program: |
    x = data(float[1, 2])
    scale = data(float[2])
    bias = data(float[2])
    stored_mean = variable(float[2], init=0)
    stored_var = variable(float[2], init=1)
    y = batch_norm(x, stored_mean, stored_var, scale, bias, momentum=0.5, eps=0.25, unbiased=True)
    dx, dscale, dbias = grad(y, [x, scale, bias], seeds=[[5, 7]])
  steps:
    - feed: {x: [[1, 2]], scale: 3, bias: 4}
      fetch: {dx: 0, dscale: 0, dbias: [5, 7]}
      state: {stored_var: 0.5}

batch_norm_gradient_of_skipped_element:
  about: A skipped batch passes the seed to x and none to the bias, which gets it from a larger batch.
  rules: [op.gradient, batch-norm.statistics, op.dynamic-shape]
  since: 2
  program: |
    x = data(float[None, 2])
    scale = data(float[2])
    bias = data(float[2])
    stored_mean = variable(float[2], init=0)
    stored_var = variable(float[2], init=1)
    y = batch_norm(x, stored_mean, stored_var, scale, bias, skip_single=True)
    dx, dbias = grad(y * [5, 7], [x, bias])
  steps:
    - {feed: {x: [[1, 2]], scale: 3, bias: 4}, fetch: {dx: [[5, 7]], dbias: 0}}
    - {feed: {x: [[1, 2], [3, 5]]}, fetch: {dbias: [10, 14]}}

batch_norm_gradient_of_images_in_inference:
  about: The stored statistics follow the channels of an image, though its rows have the same length.
  rules: [op.gradient, batch-norm.statistics]
  since: 2
  program: |
    x = data(float[1, 2, 1, 2])
    scale = data(float[2])
    stored_mean = variable(float[2], init=[1, 5])
    stored_var = variable(float[2], init=[3.75, 15.75])
    y = batch_norm(x, stored_mean, stored_var, scale, [0, 0], training=False, eps=0.25)
    dx, dscale = grad(y, [x, scale])
  steps:
    - feed: {x: [[[[1, 2]], [[3, 4]]]], scale: [6, 8]}
      fetch: {dx: [[[[3, 3]], [[2, 2]]]], dscale: [0.5, -0.75]}
