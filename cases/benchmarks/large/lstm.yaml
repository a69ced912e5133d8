# The second and third loss check the gradients and the update.

lstm_training:
  about: A step of sgd on an LSTM of 256 units, in a loop over 1,000 time steps of 16 sequences.
  since: 2
  work: {tokens: 16000}
  program: |
    xs = data(float[1000, 16, 128])
    w_in = parameter(float[128, 1024], init=normal(1, 0.1))
    w_state = parameter(float[256, 1024], init=normal(2, 0.05))
    bias = parameter(float[1024], init=normal(3, 0.1))
    w_out = parameter(float[256, 128], init=normal(4, 0.3))
    first_h = parameter(float[16, 256], init=normal(5, 0.1))
    first_c = parameter(float[16, 256], init=normal(6, 0.1))
    h, c, total = first_h, first_c, 0.0
    for t in range(1000):
        x = xs[t]
        gates = x @ w_in + h @ w_state + bias
        c = sigmoid(gates[:, :256] + 1) * c + sigmoid(gates[:, 256:512]) * tanh(gates[:, 512:768])
        h = sigmoid(gates[:, 768:]) * tanh(c)
        total = total + mean(square(h @ w_out - x))
    loss = total / 1000
    minimize(loss, sgd(0.3))
  dtypes: [f32]
  steps:
    - feed: {xs: {normal: 11}}
      fetch: {loss: 2.359353586}
    - fetch: {loss: 2.341525602}
    - fetch: {loss: 2.324525629}
