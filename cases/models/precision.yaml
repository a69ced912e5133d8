# Results keep the precision of their dtype. docs/cases.md derives the tolerances.

linear_model_on_small_inputs:
  about: A two-layer model trains where its loss is near 1e-11, and its updates are smaller than 1e-3.
  rules: [op.precision, model.training]
  since: 2
  dtypes: [f32]
  tolerance: {rtol: 1e-4, atol: 0}
  program: |
    x = data(float[2, 2])
    w1 = parameter(float[2, 2], init=[[1e-4, 2e-4], [3e-4, 1e-4]])
    w2 = parameter(float[2], init=[2, 1])
    loss = mean(square(relu(x @ w1) @ w2))
    minimize(loss, sgd(100))
  steps:
    - feed: {x: [[0.001, 0.002], [0.003, 0.005]]}
      fetch: {loss: 1.2665e-11}
    - fetch: {loss: 1.217619952e-11}
      state:
        w1: [[9.370197e-05, 0.000196850985], [0.00028926562, 9.463281e-05]]

classifier_keeps_every_digit_of_f64:
  about: Two steps of a small classifier follow the f64 trajectory to twelve digits.
  rules: [op.precision, model.training]
  since: 2
  dtypes: [f64]
  tolerance: {rtol: 1e-12, atol: 0}
  program: |
    x = data(float[2, 2])
    labels = data(i64[2])
    w1 = parameter(float[2, 2], init=[[0.3, 0.7], [0.9, 0.2]])
    w2 = parameter(float[2, 2], init=[[0.6, 0.1], [0.4, 0.8]])
    loss = mean(cross_entropy(tanh(x @ w1) @ w2, labels))
    minimize(loss, sgd(0.1))
  steps:
    - feed: {x: [[0.1, 0.7], [1.3, 0.2]], labels: [0, 1]}
      fetch: {loss: 0.6347390873114391}
    - fetch: {loss: 0.6292686809674161}
      state:
        w1: [[0.27805846440276055, 0.7100282452378259], [0.9068523155742307, 0.18936778688337966]]

linear_model_in_half_precision:
  about: A two-layer model takes a step wholly in half precision.
  rules: [op.low-precision, op.precision, model.training]
  since: 2
  dtypes: [f16, bf16]
  tolerance: {rtol: 0.008, atol: 0}
  program: |
    x = data(float[2, 2])
    w1 = parameter(float[2, 2], init=[[1, 2], [1, -3]])
    w2 = parameter(float[2], init=[1, 2])
    loss = mean(square(relu(x @ w1) @ w2 - [4, 3]))
    minimize(loss, sgd(0.25))
  steps:
    - feed: {x: [[1, 0], [1, 1]]}
      fetch: {loss: 1}
      state: {w1: [[1, 1.5], [1.25, -3]], w2: [1.25, 1.5]}
