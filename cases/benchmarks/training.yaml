# The second and third loss check the gradients and the update. The third step is the one timed.

mlp_training:
  about: A step of sgd on a classifier with two hidden layers of 256, on 64 rows.
  program: |
    def dense(x, inputs, outputs, seed):
        w = parameter(float[inputs, outputs], init=normal(seed, 0.08))
        b = parameter(float[outputs], init=normal(seed + 100, 0.1))
        return x @ w + b

    x = data(float[64, 256])
    hidden = relu(dense(x, 256, 256, seed=1))
    hidden = relu(dense(hidden, 256, 256, seed=2))
    logits = dense(hidden, 256, 10, seed=3)
    loss = mean(cross_entropy(logits, arange(64) % 10))
    minimize(loss, sgd(0.01))
  dtypes: [f32]
  steps:
    - feed: {x: {normal: 11}}
      fetch: {loss: 2.905515614}
    - fetch: {loss: 2.790956271}
    - fetch: {loss: 2.689102444}

convnet_training:
  about: A step of momentum on three stages of convolution and pooling, on four 32 by 32 images.
  program: |
    def stage(x, inputs, outputs, seed):
        w = parameter(float[outputs, inputs, 3, 3], init=normal(seed, 0.1))
        return max_pool2d(relu(conv2d(x, w, padding=1)), 2, stride=2)

    images = data(float[4, 3, 32, 32])
    features = stage(stage(stage(images, 3, 16, seed=1), 16, 32, seed=2), 32, 32, seed=3)
    head = parameter(float[512, 10], init=normal(4, 0.02))
    logits = reshape(features, [4, 512]) @ head
    loss = mean(cross_entropy(logits, arange(4)))
    minimize(loss, momentum(0.001, 0.9))
  dtypes: [f32]
  steps:
    - feed: {images: {normal: 11}}
      fetch: {loss: 2.351711202}
    - fetch: {loss: 2.274423737}
    - fetch: {loss: 2.140102524}

rnn_training:
  about: A step of sgd on a recurrent layer of 64 units, in a loop over 32 time steps.
  program: |
    xs = data(float[32, 16, 32])
    target = data(float[16, 64])
    w_in = parameter(float[32, 64], init=normal(1, 0.1))
    w_state = parameter(float[64, 64], init=normal(2, 0.1))
    bias = parameter(float[64], init=normal(3, 0.1))
    start = parameter(float[16, 64], init=normal(4, 0.1))
    h = start
    for t in range(32):
        h = tanh(xs[t] @ w_in + h @ w_state + bias)
    loss = mean(square(h - target))
    minimize(loss, sgd(0.1))
  dtypes: [f32]
  steps:
    - feed: {xs: {normal: 11}, target: {normal: 12}}
      fetch: {loss: 1.353731367}
    - fetch: {loss: 1.331394282}
    - fetch: {loss: 1.309295687}

transformer_training:
  about: A step of adam on a pre-norm block with four causal heads, on four sequences of 32.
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
    minimize(loss, adam(0.001, 0.9, 0.99, 0.001))
  dtypes: [f32]
  steps:
    - feed: {x: {normal: 11}, target: {normal: 12}}
      fetch: {loss: 2.630165845}
    - fetch: {loss: 2.548006837}
    - fetch: {loss: 2.470448098}

ssd_training:
  about: A step of a MobileNet-SSD on two places, which matches ragged boxes to 16 priors.
  program: |
    def conv_bn(x, inputs, outputs, size, stride, groups, seed):
        w = parameter(float[outputs, inputs // groups, size, size], init=normal(seed, 0.3))
        scale = parameter(float[outputs], init=1)
        bias = parameter(float[outputs], init=0.3)
        running_mean = variable(float[outputs], init=0)
        running_var = variable(float[outputs], init=1)
        y = conv2d(x, w, stride=stride, padding=size // 2, groups=groups)
        return clip(batch_norm(y, running_mean, running_var, scale, bias), 0, 6)

    def separable(x, inputs, outputs, seed):
        x = conv_bn(x, inputs, inputs, size=3, stride=2, groups=inputs, seed=seed)
        return conv_bn(x, inputs, outputs, size=1, stride=1, groups=1, seed=seed + 1)

    def head(features, outputs, seed):
        w = parameter(float[outputs, 32, 1, 1], init=normal(seed, 0.1))
        return reshape(permute_dims(conv2d(features, w), [0, 2, 3, 1]), [-1, 16, outputs])

    def area(low, high):
        sides = maximum(high - low, 0)
        return sides[:, :, :, 0] * sides[:, :, :, 1]

    def overlap(a, b):
        a_low, a_high, b_low, b_high = a[:, :, :, :2], a[:, :, :, 2:], b[:, :, :, :2], b[:, :, :, 2:]
        common = area(maximum(a_low, b_low), minimum(a_high, b_high))
        return common / (area(a_low, a_high) + area(b_low, b_high) - common)

    def best_boxes(boxes, labels, priors):
        counts = expand_dims(sequence_sum(ones_like(labels)), axis=1)
        padded, _ = target_assign(boxes, where(arange(2) < counts, arange(2), -1))
        scores = overlap(expand_dims(padded, axis=2), reshape(priors, [1, 1, 16, 4]))
        return where(max(scores, axis=1) > 0.15, argmax(scores, axis=1), -1)

    images = data(float[4, 3, 32, 32])
    boxes = data(float[None, 4], ragged=True)
    labels = data(i64[None], ragged=True)
    column, row = astype(arange(16) % 4, float), astype(arange(16) // 4, float)
    priors = stack([column, row, column + 1, row + 1], axis=1) * 0.25
    with parallel_do(images, boxes, labels, places=2) as (own_images, own_boxes, own_labels):
        features = conv_bn(own_images, 3, 8, size=3, stride=2, groups=1, seed=1)
        features = separable(separable(features, 8, 16, seed=2), 16, 32, seed=4)
        match = best_boxes(own_boxes, own_labels, priors)
        target_boxes, matched = target_assign(own_boxes, match)
        target_labels, _ = target_assign(own_labels, match)
        errors = smooth_l1(head(features, 4, seed=6), (target_boxes - priors) * 5)
        losses = matched * sum(errors, axis=2) + cross_entropy(head(features, 3, seed=7), target_labels)
    loss = sum(losses) / sum(matched)
    minimize(loss, momentum(0.001, 0.9))
  dtypes: [f32]
  steps:
    - feed:
        images: {normal: 11}
        boxes:
          values: [[0.55, 0.45, 0.95, 0.9], [0.05, 0.1, 0.45, 0.55], [0.05, 0.5, 0.6, 0.95], [0.45, 0.05, 0.9, 0.45], [0.1, 0.6, 0.2, 0.7]]
          lengths: [2, 0, 1, 2]
        labels: {values: [2, 1, 1, 2, 1], lengths: [2, 0, 1, 2]}
      fetch: {loss: 9.037928761}
    - fetch: {loss: 8.838907724}
    - fetch: {loss: 8.47567658}
