# The second and third loss check the gradients and the update.

ssd300_training:
  about: A step of a MobileNet-SSD on four images of 300 by 300, with 1,917 priors and 21 classes.
  since: 2
  work: {images: 4}
  program: |
    def conv_bn(x, inputs, outputs, size, stride, groups, seed):
        w = parameter(float[outputs, inputs // groups, size, size], init=normal(seed, 0.3))
        scale = parameter(float[outputs], init=0.5)
        bias = parameter(float[outputs], init=1)
        running_mean = variable(float[outputs], init=0)
        running_var = variable(float[outputs], init=1)
        y = conv2d(x, w, stride=stride, padding=size // 2, groups=groups)
        return clip(batch_norm(y, running_mean, running_var, scale, bias), 0, 6)

    def separable(x, inputs, outputs, stride, seed):
        x = conv_bn(x, inputs, inputs, size=3, stride=stride, groups=inputs, seed=seed)
        return conv_bn(x, inputs, outputs, size=1, stride=1, groups=1, seed=seed + 1)

    def extra(x, inputs, outputs, seed):
        x = conv_bn(x, inputs, outputs // 2, size=1, stride=1, groups=1, seed=seed)
        return conv_bn(x, outputs // 2, outputs, size=3, stride=2, groups=1, seed=seed + 1)

    def head(features, channels, side, anchors, seed):
        # Each prior gets 4 offsets and 21 class scores.
        w = parameter(float[anchors * 25, channels, 1, 1], init=normal(seed, 0.02))
        return reshape(permute_dims(conv2d(features, w), [0, 2, 3, 1]), [-1, side * side * anchors, 25])

    def grid(side, anchors, size):
        cell, anchor = arange(side * side * anchors) // anchors, arange(side * side * anchors) % anchors
        x, y = (astype(cell % side, float) + 0.5) / side, (astype(cell // side, float) + 0.5) / side
        stretch = 0.6 + astype(anchor, float) / anchors
        width, height = size / 2 * stretch, size / 2 / stretch
        return stack([x - width, y - height, x + width, y + height], axis=1)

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
        scores = overlap(expand_dims(padded, axis=2), reshape(priors, [1, 1, 1917, 4]))
        return where(max(scores, axis=1) > 0.5, argmax(scores, axis=1), -1)

    images = data(float[4, 3, 300, 300])
    boxes = data(float[None, 4], ragged=True)
    labels = data(i64[None], ragged=True)
    priors = concat([
        grid(19, 3, 0.2), grid(10, 6, 0.35), grid(5, 6, 0.5),
        grid(3, 6, 0.65), grid(2, 6, 0.8), grid(1, 6, 0.95),
    ])
    x = conv_bn(images, 3, 32, size=3, stride=2, groups=1, seed=1)
    x = separable(separable(x, 32, 64, 1, seed=2), 64, 128, 2, seed=4)
    x = separable(separable(x, 128, 128, 1, seed=6), 128, 256, 2, seed=8)
    x19 = separable(separable(x, 256, 256, 1, seed=10), 256, 512, 2, seed=12)
    for k in unroll(5):
        x19 = separable(x19, 512, 512, 1, seed=14 + 2 * k)
    x10 = separable(separable(x19, 512, 1024, 2, seed=24), 1024, 1024, 1, seed=26)
    x5 = extra(x10, 1024, 512, seed=28)
    x3 = extra(x5, 512, 256, seed=30)
    x2 = extra(x3, 256, 256, seed=32)
    x1 = extra(x2, 256, 128, seed=34)
    predicted = concat([
        head(x19, 512, 19, 3, seed=40), head(x10, 1024, 10, 6, seed=41), head(x5, 512, 5, 6, seed=42),
        head(x3, 256, 3, 6, seed=43), head(x2, 256, 2, 6, seed=44), head(x1, 128, 1, 6, seed=45),
    ], axis=1)
    match = best_boxes(boxes, labels, priors)
    target_boxes, matched = target_assign(boxes, match)
    target_labels, _ = target_assign(labels, match)
    errors = smooth_l1(predicted[:, :, :4], (target_boxes - priors) * 5)
    losses = matched * sum(errors, axis=2) + cross_entropy(predicted[:, :, 4:], target_labels)
    loss = sum(losses) / sum(matched)
    minimize(loss, momentum(0.00001, 0.9))
  dtypes: [f32]
  steps:
    - feed:
        images: {normal: 11}
        boxes:
          values: [[0.553, 0.451, 0.947, 0.902], [0.052, 0.103, 0.449, 0.557], [0.051, 0.502, 0.607, 0.953], [0.454, 0.057, 0.901, 0.446], [0.103, 0.608, 0.291, 0.812]]
          lengths: [2, 0, 1, 2]
        labels: {values: [12, 7, 15, 20, 1], lengths: [2, 0, 1, 2]}
      fetch: {loss: 429.9611867}
    - fetch: {loss: 416.59815}
    - fetch: {loss: 391.5516274}
