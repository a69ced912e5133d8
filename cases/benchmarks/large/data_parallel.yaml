# The second and third loss check the gradients and the update.

data_parallel_training:
  about: A step of momentum on four layers of 1,024, with 4,096 rows on eight places.
  since: 2
  work: {rows: 4096}
  program: |
    def dense(x, inputs, outputs, seed):
        w = parameter(float[inputs, outputs], init=normal(seed, 0.04))
        b = parameter(float[outputs], init=normal(seed + 100, 0.1))
        return x @ w + b

    x = data(float[4096, 256])
    labels = argmax(x[:, :100], axis=1)
    with parallel_do(x, labels, places=8) as (rows, own_labels):
        hidden = gelu(dense(rows, 256, 1024, seed=1))
        for k in unroll(3):
            hidden = gelu(dense(hidden, 1024, 1024, seed=2 + k))
        losses = cross_entropy(dense(hidden, 1024, 100, seed=5), own_labels)
    loss = mean(losses)
    minimize(loss, momentum(1, 0.9))
  dtypes: [f32]
  steps:
    - feed: {x: {normal: 11}}
      fetch: {loss: 4.625102307}
    - fetch: {loss: 4.577255557}
    - fetch: {loss: 4.499091522}
