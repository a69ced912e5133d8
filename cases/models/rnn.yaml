rnn_trains_with_momentum:
  about: A gated RNN learns to predict the next token, in a loop that runs until it meets token 0.
  rules: [model.training]
  program: |
    tokens = data(i64[None])
    table = parameter(float[4, 2], init=normal(1, 1))
    w_gate = parameter(float[5, 3], init=normal(2, 0.6))
    w_new = parameter(float[5, 3], init=normal(3, 0.6))
    w_out = parameter(float[3, 4], init=normal(4, 0.8))
    start = parameter(float[3], init=normal(5, 0.5))

    def cell(x, h):
        both = concat([x, h])
        gate = sigmoid(both @ w_gate)
        return gate * h + (1 - gate) * tanh(both @ w_new)

    h, total, length = start, 0.0, 0
    while tokens[length] != 0:
        h = cell(embedding(table, tokens[length]), h)
        length += 1
        total += cross_entropy(h @ w_out, tokens[length])
    loss = total / astype(length, float)
    minimize(loss, momentum(0.2, 0.8))
  steps:
    - feed: {tokens: [2, 1, 3, 0, 2]}
      fetch: {length: 3, loss: 1.38969834, h: [0.950998633, 0.474615832, 0.427316744]}
    - feed: {tokens: [3, 0]}
      fetch: {length: 1, loss: 1.38315636}
    - feed: {tokens: [1, 1, 2, 3, 2, 1, 0]}
      fetch: {length: 6, loss: 1.71909644}
    - feed: {tokens: [2, 1, 0, 3, 0]}
      fetch: {length: 2, loss: 1.27419659, h: [0.841711077, 0.212495657, 0.528066098]}
      state:
        table: [[1.62434536, -0.611756414], [-0.498032673, -1.07900296], [0.891496275, -2.32689133], [1.71401515, -0.815696153]]
        w_gate: [[-0.231860215, 0.0652394739, -1.26906927], [0.984312467, -1.21645538, -0.439586137], [0.307875632, -0.735786832, -0.634874849], [-0.54599403, 0.311430644, 1.38125568], [0.0368104156, -0.5686364, 0.295820578]]
        w_new: [[1.0689103, 0.136897129, 0.293293752], [-1.12198065, -0.148894759, -0.144128715], [-0.0424769731, -0.381451211, 0.013888084], [-0.289829202, -0.804953136, 0.521943492], [0.531188045, 1.01415244, 0.110654132]]
        w_out: [[0.332370674, 0.563143741, -0.884418427, 0.187466106], [-0.137455371, -1.29987594, -0.531887744, 0.327610778], [0.300534888, -0.715043613, 0.447583574, -0.260709921]]
        start: [0.160609937, -0.448297111, 1.01504055]
