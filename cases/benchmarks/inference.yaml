# The forward pass of two models of training.yaml, for engines without gradients.

convnet_inference:
  about: The forward pass of three stages of convolution and pooling, on four 32 by 32 images.
  program: |
    def stage(x, inputs, outputs, seed):
        w = parameter(float[outputs, inputs, 3, 3], init=normal(seed, 0.1))
        return max_pool2d(relu(conv2d(x, w, padding=1)), 2, stride=2)

    images = data(float[4, 3, 32, 32])
    features = stage(stage(stage(images, 3, 16, seed=1), 16, 32, seed=2), 32, 32, seed=3)
    head = parameter(float[512, 10], init=normal(4, 0.02))
    logits = reshape(features, [4, 512]) @ head
    loss = mean(cross_entropy(logits, arange(4)))
    sample = logits[0, :4]
  dtypes: [f32]
  steps:
    - feed: {images: {normal: 11}}
      fetch:
        loss: 2.351711202
        sample: [0.3982286059, 0.2402858761, -0.1330404211, -0.02908073648]

transformer_inference:
  about: The forward pass of a pre-norm block with four causal heads, on four sequences of 32.
  program: |
    def linear(x, inputs, outputs, seed):
        w = parameter(float[inputs, outputs], init=normal(seed, 0.1))
        return x @ w

    def norm(x):
        scale = parameter(float[64], init=1)
        bias = parameter(float[64], init=0)
        return layer_norm(x, scale, bias)

    def heads(x, seed):
        return permute_dims(reshape(linear(x, 64, 64, seed), [4, 32, 4, 16]), [0, 2, 1, 3])

    def attention(x):
        q, k, v = heads(x, seed=1), heads(x, seed=2), heads(x, seed=3)
        scores = q @ permute_dims(k, [0, 1, 3, 2]) * 0.25
        future = astype(expand_dims(arange(32), axis=1) < arange(32), float)
        mixed = softmax(scores - 10000 * future) @ v
        return linear(reshape(permute_dims(mixed, [0, 2, 1, 3]), [4, 32, 64]), 64, 64, seed=4)

    x = data(float[4, 32, 64])
    target = data(float[4, 32, 64])
    y = x + attention(norm(x))
    y = y + linear(gelu(linear(norm(y), 64, 256, seed=5)), 256, 64, seed=6)
    loss = mean(square(y - target))
    sample = y[0, 31, :4]
  dtypes: [f32]
  steps:
    - feed: {x: {normal: 11}, target: {normal: 12}}
      fetch:
        loss: 2.630165845
        sample: [-0.6831885288, -0.2160995681, 0.2330224522, 1.034153706]
