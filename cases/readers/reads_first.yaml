# A step that finds no data changes no state.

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

counter_waits_for_reader:
  about: A counter that has nothing to do with the batch does not count the failed step.
  rules: [reader.reads-first, step.failure]
  program: |
    steps = variable(i64, init=0)
    source = reader(float, batches=[5])
    assign(steps, steps + 1)
    batch = read(source)
  steps:
    - {fetch: {batch: 5}, state: {steps: 1}}
    - {raises: end_of_data, state: {steps: 1}}

reader_without_batches:
  about: A reader with no batches fails the first step, and rewinding does not help.
  rules: [reader.end, reader.reads-first]
  program: |
    s = variable(float, init=3)
    source = reader(float, batches=[])
    assign(s, s * 2)
    assign(s, s + read(source))
  steps:
    - {raises: end_of_data, state: {s: 3}}
    - {rewind: [source], raises: end_of_data, state: {s: 3}}

write_between_two_reads:
  about: A write of the first batch is not made when the second read fails.
  rules: [reader.reads-first]
  program: |
    last = variable(i64, init=0)
    source = reader(i64, batches=[1, 2, 3])
    assign(last, read(source))
    second = read(source)
  steps:
    - {fetch: {second: 2}, state: {last: 1}}
    - {raises: end_of_data, state: {last: 1}}

shorter_reader_ends_the_step:
  about: An update from one reader is not made when another reader is empty.
  rules: [reader.reads-first, reader.rewind]
  program: |
    long = reader(float, batches=[1, 2, 3])
    short = reader(float, batches=[10])
    w = parameter(float, init=0)
    minimize(w * read(long), sgd(1))
    other = read(short)
  steps:
    - {fetch: {other: 10}, state: {w: -1}}
    - {raises: end_of_data, state: {w: -1}}
    - {rewind: [long, short], fetch: {other: 10}, state: {w: -2}}

write_in_branch_waits_for_reader:
  about: A write inside an earlier branch waits for the read too.
  rules: [reader.reads-first]
  program: |
    rate = variable(float, init=8)
    w = parameter(float, init=0)
    source = reader(float, batches=[3])
    if rate > 1:
        assign(rate, rate * 0.5)
    minimize(w * read(source), sgd(rate))
  steps:
    - state: {rate: 4, w: -12}
    - {raises: end_of_data, state: {rate: 4, w: -12}}

training_loop_waits_for_reader:
  about: A minimize inside an earlier for waits for the read too.
  rules: [reader.reads-first, optimizer.update]
  program: |
    w = parameter(float, init=16)
    source = reader(float, batches=[3])
    for i in range(2):
        minimize(w * w, sgd(0.25))
    y = w * read(source)
  steps:
    - {fetch: {y: 12}, state: {w: 4}}
    - {raises: end_of_data, state: {w: 4}}

loop_condition_waits_for_reader:
  about: A write in the condition of an earlier while waits for the read too.
  rules: [reader.reads-first, loop.condition]
  program: |
    polls = variable(i64, init=0)
    source = reader(i64, batches=[10])
    trips = 0
    while assign(polls, polls + 1) < 2:
        trips += 1
    y = read(source) + trips
  steps:
    - {fetch: {y: 11}, state: {polls: 2}}
    - {raises: end_of_data, state: {polls: 2}}

write_on_place_waits_for_reader:
  about: A write inside an earlier parallel_do waits for the read too.
  rules: [reader.reads-first, parallel.state]
  program: |
    x = data(float[2])
    seen = variable(float, init=0)
    source = reader(float, batches=[7])
    with parallel_do(x, places=2) as xs:
        assign(seen, seen + sum(xs))
    batch = read(source)
  steps:
    - {feed: {x: [2, 5]}, fetch: {batch: 7}, state: {seen: 2}}
    - {raises: end_of_data, state: {seen: 2}}

statistics_wait_for_reader:
  about: A batch_norm of a fed input does not move its statistics in a step that finds no data.
  rules: [reader.reads-first, batch-norm.statistics]
  program: |
    x = data(float[2, 1])
    mu = variable(float[1], init=0)
    sigma = variable(float[1], init=1)
    source = reader(float, batches=[2])
    y = batch_norm(x, mu, sigma, momentum=0.75) * read(source)
  steps:
    - {feed: {x: [[2], [10]]}, state: {mu: 1.5, sigma: 4.75}}
    - {raises: end_of_data, state: {mu: 1.5, sigma: 4.75}}

slots_wait_for_reader:
  about: Neither a failed step nor a rewind touches the velocity of an earlier minimize.
  rules: [reader.reads-first, optimizer.slots, reader.rewind]
  program: |
    w = parameter(float, init=0)
    source = reader(float, batches=[1])
    minimize(w * 4, momentum(1, 0.5))
    batch = read(source)
  steps:
    - {fetch: {batch: 1}, state: {w: -4}}
    - {raises: end_of_data, state: {w: -4}}
    - {rewind: [source], fetch: {batch: 1}, state: {w: -10}}
