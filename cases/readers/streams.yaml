# The order of batches, the end of data and rewinding.

reader_gives_batches_in_order:
  about: Each step takes the next batch, and every step after the last fails.
  rules: [reader.order, reader.end]
  program: |
    source = reader(float[2], batches=[[1, 2], [3, 4]])
    y = read(source) * 10
  steps:
    - fetch: {y: [10, 20]}
    - fetch: {y: [30, 40]}
    - raises: end_of_data
    - raises: end_of_data

two_reads_in_one_step:
  about: Two reads of one reader take consecutive batches in program order, however they are used.
  rules: [reader.order]
  program: |
    source = reader(i64, batches=[1, 2, 3, 4])
    first = read(source)
    second = read(source)
    y = second * 10 + first
  steps:
    - fetch: {y: 21}
    - fetch: {y: 43}

unfetched_read_takes_its_batch:
  about: A step consumes a batch even if nothing that it fetches needs one.
  rules: [reader.order, step.fetch]
  program: |
    x = data(float)
    source = reader(float, batches=[1, 2, 3])
    batch = read(source)
    y = x * 2
  steps:
    - {feed: {x: 5}, fetch: {y: 10}}
    - fetch: {batch: 2}

rewind_restarts_one_reader:
  about: Rewinding one reader before its end leaves the other where it was.
  rules: [reader.rewind]
  program: |
    a = reader(i64, batches=[1, 2, 3])
    b = reader(i64, batches=[10, 20, 30])
    y = read(a) + read(b)
  steps:
    - fetch: {y: 11}
    - fetch: {y: 22}
    - {rewind: [a], fetch: {y: 31}}

last_batch_is_smaller:
  about: A mean over a smaller last batch is differentiated with that batch's size.
  rules: [reader.order, op.dynamic-shape, optimizer.update]
  program: |
    source = reader(float[None], batches=[[1, 2, 6], [8]])
    w = parameter(float, init=10)
    minimize(mean(read(source) * w), sgd(0.5))
  steps:
    - state: {w: 8.5}
    - state: {w: 4.5}

backward_does_not_read_again:
  about: A grad in a branch uses the batch that was read, and takes no other.
  rules: [reader.order, grad.in-region, state.effects]
  program: |
    x = data(float)
    source = reader(float, batches=[2, 3])
    h = x * x * read(source)
    if x > 0:
        dx = grad(h, x)
    else:
        dx = h * 2
  steps:
    - {feed: {x: 5}, fetch: {dx: 20}}
    - fetch: {dx: 30}

batch_sets_trip_count:
  about: A loop whose count comes from a reader is differentiated for each batch's trips.
  rules: [reader.order, loop.count, loop.gradient]
  program: |
    x = data(float)
    counts = reader(i64, batches=[2, 1])
    h = x
    for i in range(read(counts)):
        h = h * x
    dx = grad(h, x)
  steps:
    - {feed: {x: 3}, fetch: {dx: 27}}
    - fetch: {dx: 6}

batch_stops_gradients:
  about: append_backward builds nothing for the ops that prepare a batch.
  rules: [prune.propagation, prune.path, grad.append-backward]
  program: |
    source = reader(float[2], batches=[[2, -3]])
    w = parameter(float[2], init=[5, 7])
    append_backward(sum(relu(relu(read(source)) * w + 1)))
    dw = w.grad
  ops: {relu_grad: 1}
  steps:
    - fetch: {dw: [2, 0]}
