# The update rules over several steps, and which parameters they touch.

no_grad_and_frozen_parameters:
  about: minimize leaves alone both a parameter in no_grad and one that stops gradients.
  rules: [optimizer.selection, prune.no-grad, prune.flag]
  origin: https://github.com/PaddlePaddle/Paddle/pull/60270
  program: |
    a = parameter(float, init=1)
    b = parameter(float, init=2)
    c = parameter(float, init=3)
    c.stop_gradient = True
    minimize(a * b * c, sgd(0.25), no_grad=[b])
  steps:
    - state: {a: -0.5, b: 2, c: 3}

update_runs_whatever_is_fetched:
  about: An update that no fetched value depends on still runs, and earlier results survive it.
  rules: [state.effects, state.snapshot, step.fetch]
  origin: https://github.com/tinygrad/tinygrad/issues/16618
  program: |
    w = parameter(float, init=16)
    before = w
    minimize(w * w, sgd(0.25))
  steps:
    - {fetch: {before: 16}}
    - {fetch: {before: 8}}
    - {state: {w: 2}}

updates_are_simultaneous:
  about: Every gradient is taken before any parameter moves.
  rules: [optimizer.update]
  program: |
    a = parameter(float, init=2)
    b = parameter(float, init=6)
    minimize(a * b, sgd(0.25))
  steps:
    - state: {a: 0.5, b: 5.5}
    - state: {a: -0.875, b: 5.375}

momentum_over_three_steps:
  about: Momentum keeps an undamped velocity for each element.
  rules: [optimizer.update, optimizer.slots]
  program: |
    x = data(float[2])
    w = parameter(float[2], init=[1, 2])
    minimize(sum(w * x), momentum(0.25, 0.5))
  steps:
    - {feed: {x: [4, -8]}, state: {w: [0, 4]}}
    - {feed: {x: [2, 0]}, state: {w: [-1, 5]}}
    - {feed: {x: [-6, 2]}, state: {w: [0, 5]}}

momentum_with_changing_rate:
  about: The velocity holds gradients, so a new learning rate scales all of it.
  rules: [optimizer.update, optimizer.slots]
  program: |
    rate = data(float)
    w = parameter(float, init=10)
    minimize(w * 4, momentum(rate, 0.5))
  steps:
    - {feed: {rate: 1}, state: {w: 6}}
    - {feed: {rate: 0.25}, state: {w: 4.5}}

adam_over_three_steps:
  about: Adam corrects both moments by the number of steps so far.
  rules: [optimizer.update, optimizer.slots]
  program: |
    x = data(float[2])
    w = parameter(float[2], init=[1, -2])
    minimize(sum(square(w - x)), adam(0.25, 0.5, 0.75, 1e-8))
  steps:
    - {feed: {x: [3, -3]}, state: {w: [1.249999999375, -2.24999999875]}}
    - {feed: {x: [0, 1]}, state: {w: [1.224194852, -2.069730948]}}
    - {feed: {x: [2, 5]}, state: {w: [1.29467688, -1.82980406]}}

adam_adds_epsilon_after_correction:
  about: A large epsilon shows that it is added to the root of the corrected second moment.
  rules: [optimizer.update]
  program: |
    w = parameter(float, init=5)
    minimize(w * 3, adam(1, 0.5, 0.75, 1))
  steps:
    - state: {w: 4.25}
    - state: {w: 3.5}

parameters_have_own_slots:
  about: Two parameters of one shape do not share a velocity.
  rules: [optimizer.slots]
  program: |
    a = parameter(float, init=0)
    b = parameter(float, init=0)
    minimize(a * 2 - b * 8, momentum(0.5, 0.5))
  steps:
    - state: {a: -1, b: 4}
    - state: {a: -2.5, b: 10}

each_minimize_has_own_slots:
  about: Two minimize ops on one parameter keep separate velocities.
  rules: [optimizer.slots, state.order]
  program: |
    w = parameter(float, init=0)
    minimize(w * 8, momentum(1, 0.5))
    minimize(w * -2, momentum(1, 0.25))
  steps:
    - state: {w: -6}
    - state: {w: -15.5}

second_minimize_sees_first_update:
  about: In alternating updates, the second loss reads what the first minimize wrote.
  rules: [optimizer.update, state.order, prune.no-grad]
  program: |
    a = parameter(float, init=4)
    b = parameter(float, init=2)
    minimize(a * b, sgd(0.5), no_grad=[b])
    minimize(a * b, sgd(0.5), no_grad=[a])
  steps:
    - state: {a: 3, b: 0.5}
    - state: {a: 2.75, b: -0.875}

grad_after_minimize_uses_old_read:
  about: A grad that stands after an update differentiates the loss as it was computed.
  rules: [state.snapshot, grad.repeated]
  program: |
    x = data(float)
    w = parameter(float, init=4)
    loss = w * w * x
    minimize(loss, sgd(0.125))
    dx, dw = grad(loss, [x, w])
    after = w
  steps:
    - {feed: {x: 2}, fetch: {dx: 16, dw: 16, after: 2}}

learning_rate_is_not_trained:
  about: A parameter that serves as the learning rate is read before the update, and gets no gradient for that.
  rules: [optimizer.update, optimizer.selection]
  program: |
    rate = parameter(float, init=0.5)
    w = parameter(float, init=3)
    minimize(w * rate, sgd(rate))
  steps:
    - state: {rate: -1, w: 2.75}

learning_rate_comes_from_branch:
  about: A schedule may choose the learning rate in a branch on a step counter.
  rules: [optimizer.update, branch.select]
  program: |
    w = parameter(float, init=10)
    step = variable(i64, init=0)
    if assign(step, step + 1) < 2:
        rate = 1.0
    else:
        rate = 0.25
    minimize(w * 4, sgd(rate))
  steps:
    - state: {w: 6}
    - state: {w: 5}

unreached_parameter_needs_no_update:
  about: A parameter on no path to the loss is left alone, even by an Adam whose zero step would be NaN.
  rules: [optimizer.selection]
  program: |
    w = parameter(float, init=1)
    idle = parameter(float, init=7)
    minimize(w * stop_gradient(idle), adam(0.5, 0.5, 0.75, 0))
  steps:
    - state: {w: 0.5, idle: 7}

sparse_gradient_with_momentum:
  about: A row that this step does not look up still moves by its velocity.
  rules: [sparse.gradient, optimizer.slots]
  program: |
    ids = data(i64[2])
    table = parameter(float[3, 1], init=[[1], [2], [3]])
    minimize(sum(embedding(table, ids, sparse=True)), momentum(0.5, 0.5))
  steps:
    - {feed: {ids: [0, 0]}, state: {table: [[0], [2], [3]]}}
    - {feed: {ids: [1, 2]}, state: {table: [[-0.5], [1.5], [2.5]]}}

write_after_update_is_kept:
  about: A projection that follows minimize reads the updated parameter, and the next step starts from it.
  rules: [state.order, optimizer.update]
  program: |
    w = parameter(float[2], init=[1, 3])
    minimize(sum(w * [8, 1]), sgd(0.25))
    assign(w, maximum(w, 0.5))
  steps:
    - state: {w: [0.5, 2.75]}
    - state: {w: [0.5, 2.5]}
