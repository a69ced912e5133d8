mobilenet_ssd_trains_in_parallel_do:
  about: A small MobileNet-SSD matches ragged boxes to priors on two places and takes three steps.
  rules: [model.training, ragged.split, batch-norm.statistics]
  program: |
    def conv_bn(x, inputs, outputs, size, stride, groups, seed):
        w = parameter(float[outputs, inputs // groups, size, size], init=normal(seed, 0.6))
        scale = parameter(float[outputs], init=1)
        bias = parameter(float[outputs], init=0.3)
        running_mean = variable(float[outputs], init=0)
        running_var = variable(float[outputs], init=1)
        y = conv2d(x, w, stride=stride, padding=size // 2, groups=groups)
        return clip(batch_norm(y, running_mean, running_var, scale, bias), 0, 6)

    def mobilenet(x):
        x = conv_bn(x, 2, 3, size=3, stride=2, groups=1, seed=1)
        x = conv_bn(x, 3, 3, size=3, stride=2, groups=3, seed=2)
        return conv_bn(x, 3, 4, size=1, stride=1, groups=1, seed=3)

    def head(features, outputs, seed):
        w = parameter(float[outputs, 4, 1, 1], init=normal(seed, 0.5))
        return reshape(permute_dims(conv2d(features, w), [0, 2, 3, 1]), [-1, 4, outputs])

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
        scores = overlap(expand_dims(padded, axis=2), reshape(priors, [1, 1, 4, 4]))
        return where(max(scores, axis=1) > 0.3, argmax(scores, axis=1), -1)

    images = data(float[4, 2, 8, 8])
    boxes = data(float[None, 4], ragged=True)
    labels = data(i64[None], ragged=True)
    priors = [[0, 0, 0.5, 0.5], [0.5, 0, 1, 0.5], [0, 0.5, 0.5, 1], [0.5, 0.5, 1, 1]]
    with parallel_do(images, boxes, labels, places=2) as (own_images, own_boxes, own_labels):
        features = mobilenet(own_images)
        match = best_boxes(own_boxes, own_labels, priors)
        target_boxes, matched = target_assign(own_boxes, match)
        target_labels, _ = target_assign(own_labels, match)
        errors = smooth_l1(head(features, 4, seed=4), (target_boxes - priors) * 5)
        losses = matched * sum(errors, axis=2) + cross_entropy(head(features, 3, seed=5), target_labels)
    loss = sum(losses) / sum(matched)
    minimize(loss, momentum(0.05, 0.9))
  steps:
    - feed:
        images: {normal: 32}
        boxes:
          values: [[0.55, 0.45, 0.95, 0.9], [0.05, 0.1, 0.45, 0.55], [0.05, 0.5, 0.95, 0.95], [0.45, 0.05, 0.9, 0.45], [0.1, 0.6, 0.2, 0.7]]
          lengths: [2, 0, 1, 2]
        labels: {values: [2, 1, 1, 2, 1], lengths: [2, 0, 1, 2]}
      fetch:
        match: [[1, -1, -1, 0], [-1, -1, -1, -1], [-1, -1, 0, 0], [-1, 0, -1, -1]]
        loss: 4.45959619
    - fetch: {loss: 3.81263336}
    - feed:  # The second place has no box.
        images: {normal: 22}
        boxes:
          values: [[0.5, 0.1, 1, 0.95], [0.1, 0.55, 0.5, 0.9], [0.05, 0.05, 0.55, 0.4]]
          lengths: [1, 2, 0, 0]
        labels: {values: [1, 2, 2], lengths: [1, 2, 0, 0]}
      fetch:
        match: [[-1, 0, -1, 0], [1, -1, 0, -1], [-1, -1, -1, -1], [-1, -1, -1, -1]]
        loss: 4.82185124
      state:
        conv_bn.0.w: [[[[0.971961546, -0.348315871, -0.332199304], [-0.629316706, 0.514717155, -1.36879208], [1.04713007, -0.429843133, 0.218881043]], [[-0.110072262, 0.850407295, -1.27700606], [-0.191785018, -0.213148166, 0.656752709], [-0.685066366, -0.0967721068, -0.571387557]]], [[[0.0115032606, 0.343402887, -0.580723495], [0.716450298, 0.600135868, 0.192611662], [0.640234431, -0.464360428, 0.0143588381]], [[-0.498926309, -0.142757679, 0.247053814], [-0.424208854, -0.267838619, -0.417384793], [-0.527825803, -0.39711295, 0.0850769095]]], [[[-0.675050906, 0.165108724, 0.999136447], [0.472113225, -0.12218437, -0.527207023], [-0.458157385, 1.02928102, 0.0658981821]], [[-0.393303062, 0.124685465, 1.24551309], [0.0650993132, 0.357859721, 0.17657825], [-0.206108255, -0.649198253, -0.23596098]]]]
        conv_bn.0.running_mean: [-0.0231557741, 0.0200206133, -0.055254364]
        conv_bn.1.w: [[[[-0.274720714, -0.0110334377, -1.27026212], [0.987135792, -1.06950282, -0.515023453], [0.368661443, -0.706560591, -0.66300503]]], [[[-0.541208864, 0.398454414, 1.39348343], [-0.00941351414, -0.667326875, 0.297566707], [-0.328245341, 0.00231391805, 0.672385505]]], [[[-0.420347579, 0.107744574, -0.558089105], [-0.101751136, 0.135350955, -0.602048227], [-0.169233467, -0.219898503, -0.346510648]]]]
        conv_bn.1.scale: [1.00635497, 0.997072913, 1.01526362]
        conv_bn.1.running_var: [1.22581864, 0.979090833, 0.794282482]
        conv_bn.2.w: [[[[1.06731602]], [[0.288276227]], [[0.0476306378]]], [[[-1.09108156]], [[-0.253305967]], [[-0.27625838]]], [[[-0.657475662]], [[-0.218122166]], [[-0.238037391]]], [[[-0.285589692]], [[-0.78740733]], [[0.532613107]]]]
        conv_bn.2.bias: [0.271697126, 0.13342091, 0.377892194, 0.313067162]
        head.0.w: [[[[-0.0409406767]], [[0.254903297]], [[-0.524369428]], [[0.336089519]]], [[[-0.0889964477]], [[-0.757656118]], [[-0.257939652]], [[0.38771544]]], [[[0.0169393666]], [[-0.532662614]], [[0.270034329]], [[-0.0466750369]]], [[[0.123385678]], [[0.15496153]], [[-0.558983464]], [[0.14066442]]]]
        head.1.w: [[[[0.259228414]], [[-0.0537897386]], [[1.24671923]], [[-0.09343499]]], [[[0.00258719435]], [[0.691257823]], [[-0.473081106]], [[-0.335090653]]], [[[0.107404669]], [[-0.17659758]], [[-0.609251043]], [[-0.0957770061]]]]
