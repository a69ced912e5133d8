mlp_trains_with_sgd:
  about: A classifier with two hidden layers takes four steps of sgd on batches of changing size.
  rules: [model.training]
  program: |
    def dense(x, inputs, outputs, seed):
        w = parameter(float[inputs, outputs], init=normal(seed, 0.7))
        b = parameter(float[outputs], init=normal(seed + 100, 0.2))
        return x @ w + b

    x = data(float[None, 3])
    labels = data(i64[None])
    hidden = relu(dense(x, 3, 5, seed=1))
    hidden = tanh(dense(hidden, 5, 4, seed=2))
    logits = dense(hidden, 4, 3, seed=3)
    loss = mean(cross_entropy(logits, labels))
    predicted = argmax(logits, axis=1)
    minimize(loss, sgd(0.3))
  steps:
    - feed: {x: {shape: [4, 3], normal: 11}, labels: [0, 2, 1, 2]}
      fetch: {loss: 1.3289632, predicted: [2, 0, 0, 2]}
      state:
        dense.2.b: [-0.251669549, -0.0489828831, 0.0754891396]
    - fetch: {loss: 0.84797525}
    - feed: {x: {shape: [3, 3], normal: 12}, labels: [1, 0, 0]}
      fetch: {loss: 1.64262828}
    - fetch: {loss: 1.00174979, predicted: [2, 0, 0]}
      state:
        dense.0.w: [[1.08855164, -0.368651359, -0.563691224, -0.672768614, 0.477075579], [-1.5919767, 1.22852736, -0.581362151, 0.215729011, -0.175747457], [1.02839801, -1.41074764, -0.333362616, -0.308323284, 0.870160086]]
        dense.0.b: [0.500528233, 0.192674068, 0.0355039332, 0.0994185546, 0.187356376]
        dense.1.w: [[0.00480240333, -0.0645344484, -1.49382789, 1.14011798], [-1.22761852, -0.646981854, 0.345400934, -0.815466662], [-0.762907141, -0.630522223, 0.389600385, 1.66305673], [0.00206893973, -0.765535984, 0.369475967, -0.339321869], [0.0797887347, 0.814115988, -0.527560082, -0.00856854887]]
        dense.1.b: [0.429429741, 0.186716308, 0.18137159, -0.249483496]
        dense.2.w: [[1.00153074, 0.542962516, 0.0806517964], [-1.40506644, -0.0546984233, -0.287183055], [0.0314506617, -0.675803469, 0.116860579], [-0.473548455, -0.723817754, 0.562843926]]
        dense.2.b: [-0.0295973574, -0.00866170136, -0.186904234]
