decay_waits_for_reader:
  about: A step that finds no data leaves the learning rate as it was.
  rules: [reader.reads-first, reader.end, reader.rewind]
  origin: https://github.com/PaddlePaddle/Paddle/pull/23301
  program: |
    lr = variable(float, init=1)
    w = parameter(float, init=0)
    source = reader(float, batches=[2, 4])
    assign(lr, lr * 0.5)
    minimize(w * read(source), sgd(lr))
  steps:
    - state: {lr: 0.5, w: -1}
    - state: {lr: 0.25, w: -2}
    - raises: end_of_data
      state: {lr: 0.25, w: -2}
    - rewind: [source]
      state: {lr: 0.125, w: -2.25}
