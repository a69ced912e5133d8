# The second and third loss check the gradients and the update.

gpt_training:
  about: A step of adam on four blocks of GPT-2-small's width, on two sequences of 512 tokens.
  since: 2
  work: {tokens: 1024}
  program: |
    def linear(x, inputs, outputs, seed):
        w = parameter(float[inputs, outputs], init=normal(seed, 0.02))
        b = parameter(float[outputs], init=0)
        return x @ w + b

    def norm(x):
        scale = parameter(float[768], init=1)
        bias = parameter(float[768], init=0)
        return layer_norm(x, scale, bias)

    def heads(x, seed):
        return permute_dims(reshape(linear(x, 768, 768, seed), [2, 512, 12, 64]), [0, 2, 1, 3])

    def attention(x, mask, seed):
        q, k, v = heads(x, seed), heads(x, seed + 1), heads(x, seed + 2)
        mixed = softmax(q @ permute_dims(k, [0, 1, 3, 2]) * 0.125 + mask) @ v
        return linear(reshape(permute_dims(mixed, [0, 2, 1, 3]), [2, 512, 768]), 768, 768, seed + 3)

    words = parameter(float[4096, 768], init=normal(1, 0.02))
    positions = parameter(float[512, 768], init=normal(2, 0.01))
    noise = data(float[2, 513, 64])
    text = argmax(noise, axis=2) * 61
    mask = -10000 * astype(expand_dims(arange(512), axis=1) < arange(512), float)
    x = embedding(words, text[:, :512]) + positions
    for block in unroll(4):
        x = x + attention(norm(x), mask, seed=10 * block + 10)
        hidden = gelu(linear(norm(x), 768, 3072, seed=10 * block + 14))
        x = x + linear(hidden, 3072, 768, seed=10 * block + 15)
    logits = norm(x) @ permute_dims(words, [1, 0])
    loss = mean(cross_entropy(logits, text[:, 1:]))
    minimize(loss, adam(0.0001, 0.9, 0.99, 0.001))
  dtypes: [f32]
  steps:
    - feed: {noise: {normal: 11}}
      fetch: {loss: 8.45660822}
    - fetch: {loss: 7.548077031}
    - fetch: {loss: 7.163999372}
