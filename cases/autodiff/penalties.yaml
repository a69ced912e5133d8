# Gradients that are penalised, so that the backward of a layer is itself trained through.

gradient_penalty:
  about: A gradient through matmul and relu stays differentiable in the weight.
  rules: [grad.higher-order, op.higher-order]
  origin: https://github.com/pytorch/pytorch/issues/181581
  since: 2
  program: |
    x = data(float[2, 2])
    w = data(float[2, 2])
    dx = grad(sum(relu(x @ permute_dims(w, [1, 0]))), x)
    dw = grad(sum(dx * dx), w)
  steps:
    - feed: {x: [[1, 2], [3, -4]], w: [[0.5, 1], [2, -0.5]]}
      fetch: {dx: [[2.5, 0.5], [2, -0.5]], dw: [[5, 1], [9, 0]]}

gradient_penalty_beside_its_loss:
  about: A penalty adds its gradient to that of the loss, which would hide that it had none.
  rules: [grad.higher-order, op.higher-order]
  origin: https://github.com/pytorch/pytorch/issues/181581
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2, 2])
    w = data(float[2, 2])
    loss = sum(relu(x @ permute_dims(w, [1, 0])))
    dw = grad(loss + sum(square(grad(loss, x))), w)
  steps:
    - feed: {x: [[1, 2], [3, -4]], w: [[0.5, 1], [2, -0.5]]}
      fetch: {dw: [[6, 3], [13, -2]]}

gradient_penalty_of_convolution:
  about: A gradient through conv2d, relu and pooling stays differentiable in the filter.
  rules: [grad.higher-order, op.higher-order]
  since: 2
  program: |
    x = data(float[1, 1, 2, 3])
    w = data(float[1, 1, 1, 2])
    dx = grad(sum(avg_pool2d(relu(conv2d(x, w)), 2)), x)
    dw = grad(sum(dx * dx), w)
  steps:
    - feed: {x: [[[[1, 2, -3], [3, -4, 5]]]], w: [[[[2, 4]]]]}
      fetch:
        dx: [[[[0.5, 1, 0], [0, 0.5, 1]]]]
        dw: [[[[0.5, 1]]]]
