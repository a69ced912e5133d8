# Parameters and minimize in and through regions.

parameter_declared_in_branch:
  about: A parameter declared inside a branch is trained like any other.
  rules: [state.persistence, optimizer.selection]
  origin: https://github.com/PaddlePaddle/Paddle/pull/60270
  program: |
    x = data(float)
    if x > 0:
        w = parameter(float, init=3)
        loss = w * x
    else:
        loss = x * x
    minimize(loss, sgd(0.5))
  steps:
    - feed: {x: 2}
      fetch: {loss: 6}
      state: {w: 2}
    - feed: {x: -2}
      state: {w: 2}

parameter_in_untaken_branch:
  about: A parameter that only the untaken branch uses gets a zero gradient.
  rules: [optimizer.selection, branch.gradient]
  origin: https://github.com/PaddlePaddle/Paddle/pull/21532
  program: |
    p = data(bool)
    u = parameter(float, init=2)
    v = parameter(float, init=3)
    if p:
        loss = u * u
    else:
        loss = v * v
    minimize(loss, sgd(0.1))
  steps:
    - {feed: {p: true}, fetch: {loss: 4}, state: {u: 1.6, v: 3}}
    - {feed: {p: false}, fetch: {loss: 9}, state: {u: 1.6, v: 2.4}}

momentum_coasts_in_untaken_branch:
  about: A parameter of the untaken branch takes a step with gradient zero, so its velocity still moves it.
  rules: [optimizer.selection, optimizer.slots]
  program: |
    p = data(bool)
    u = parameter(float, init=0)
    v = parameter(float, init=0)
    if p:
        loss = u * 4
    else:
        loss = v * 8
    minimize(loss, momentum(1, 0.5))
  steps:
    - {feed: {p: true}, state: {u: -4, v: 0}}
    - {feed: {p: false}, state: {u: -6, v: -8}}

adam_counts_steps_without_trips:
  about: A step in which the loop makes no trip still decays Adam's moments and counts.
  rules: [optimizer.selection, loop.zero-trips, optimizer.slots]
  program: |
    x = data(float)
    w = parameter(float, init=2)
    h = x
    while h < 5:
        h = h * w
    minimize(h, adam(0.25, 0.5, 0.75, 1e-8))
  steps:
    - {feed: {x: 3}, state: {w: 1.750000001}}
    - {feed: {x: 6}, state: {w: 1.622706232}}
    - {feed: {x: 4}, state: {w: 1.397862141}}

parameter_declared_in_for:
  about: A parameter that a for declares is one parameter for all the trips.
  rules: [state.persistence, state.gradient]
  program: |
    x = data(float)
    h = x
    for i in range(2):
        w = parameter(float, init=2)
        h = h * w
    minimize(h, sgd(0.125))
  steps:
    - {feed: {x: 3}, fetch: {h: 12}, state: {w: 0.5}}
    - {fetch: {h: 0.75}, state: {w: 0.125}}

parameter_declared_in_while:
  about: A parameter that a while declares exists before the first trip, and is trained once there is one.
  rules: [state.persistence, loop.zero-trips]
  program: |
    x = data(float)
    h = x
    while h < 5:
        w = parameter(float, init=3)
        h = h * w
    minimize(h, sgd(0.125))
  steps:
    - {feed: {x: 6}, state: {w: 3}}
    - {feed: {x: 1}, fetch: {h: 9}, state: {w: 2.25}}

parameter_declared_two_regions_down:
  about: A parameter of a branch inside a loop is trained by the trips that took the branch.
  rules: [state.persistence, region.nesting]
  program: |
    x = data(float[3])
    loss = 0.0
    for i in range(3):
        if x[i] > 0:
            w = parameter(float, init=2)
            loss = loss + w * x[i]
        else:
            loss = loss - x[i]
    minimize(loss, sgd(0.25))
  steps:
    - {feed: {x: [1, -5, 3]}, fetch: {loss: 13}, state: {w: 1}}

minimize_in_branch:
  about: A minimize in a branch trains on an outer loss, and only when the branch runs.
  rules: [optimizer.update, grad.in-region, branch.untaken]
  program: |
    train = data(bool)
    w = parameter(float, init=8)
    loss = w * w
    if train:
        minimize(loss, sgd(0.25))
  steps:
    - {feed: {train: true}, fetch: {loss: 64}, state: {w: 4}}
    - {feed: {train: false}, fetch: {loss: 16}, state: {w: 4}}
    - {feed: {train: true}, fetch: {loss: 16}, state: {w: 2}}

adam_in_branch_counts_its_own_runs:
  about: A step that skips the minimize moves neither Adam's moments nor its count.
  rules: [optimizer.slots, branch.untaken]
  program: |
    x = data(float)
    w = parameter(float, init=1)
    if x > 0:
        minimize(w * x, adam(0.25, 0.5, 0.75, 1e-8))
  steps:
    - {feed: {x: -1}, state: {w: 1}}
    - {feed: {x: 2}, state: {w: 0.75000000125}}
    - {feed: {x: -1}, state: {w: 0.75000000125}}
    - {feed: {x: 6}, state: {w: 0.5028654259}}

optimizer_per_branch:
  about: Each branch may update one parameter by an optimizer of its own.
  rules: [optimizer.slots, grad.in-region]
  program: |
    p = data(bool)
    w = parameter(float, init=0)
    loss = w * 4
    if p:
        minimize(loss, momentum(1, 0.5))
    else:
        minimize(loss, sgd(0.25))
  steps:
    - {feed: {p: true}, state: {w: -4}}
    - {feed: {p: false}, state: {w: -5}}
    - {feed: {p: true}, state: {w: -11}}

minimize_in_for:
  about: Each trip reads the updated parameter, and the velocity lasts across trips and steps.
  rules: [optimizer.slots, state.order, grad.in-loop]
  program: |
    w = parameter(float, init=16)
    for i in range(2):
        minimize(w * w, momentum(0.125, 0.5))
  steps:
    - state: {w: 7}
    - state: {w: -0.0625}

minimize_until_converged:
  about: A while trains until its condition, which reads the parameter, fails.
  rules: [optimizer.update, loop.condition, state.order]
  program: |
    target = data(float)
    w = parameter(float, init=9)
    trips = 0
    while abs(w - target) > 1.5:
        minimize(square(w - target), sgd(0.25))
        trips += 1
  steps:
    - {feed: {target: 1}, fetch: {trips: 3}, state: {w: 2}}
    - {fetch: {trips: 0}, state: {w: 2}}

minimize_in_loop_of_outer_loss:
  about: Each trip applies the gradient of a loss that was computed once, at the old value, before the loop.
  rules: [grad.in-region, state.snapshot]
  program: |
    w = parameter(float, init=8)
    loss = w * w
    for i in range(3):
        minimize(loss, sgd(0.125))
  steps:
    - {fetch: {loss: 64}, state: {w: 2}}

minimize_in_loop_stops_at_carry:
  about: A minimize in a loop does not follow a carry back to the trips before.
  rules: [grad.in-loop, optimizer.update]
  program: |
    w = parameter(float, init=2)
    h = 1.0
    for i in range(2):
        h = h * w
        minimize(h, sgd(0.5))
  steps:
    - {fetch: {h: 3}, state: {w: 0.5}}

parameter_starts_a_carry:
  about: A loop that starts from a parameter's value does not write to the parameter.
  rules: [state.snapshot, loop.gradient, optimizer.update]
  program: |
    w = parameter(float, init=2)
    h, i = w, 0
    while i < 2:
        h, i = h * h, i + 1
    minimize(h, sgd(0.03125))
  steps:
    - {fetch: {h: 16}, state: {w: 1}}
    - {fetch: {h: 1}, state: {w: 0.875}}

momentum_coasts_through_idle_for:
  about: A parameter that only a for with no trips uses takes a step with gradient zero.
  rules: [optimizer.selection, loop.zero-trips]
  program: |
    n = data(i64)
    w = parameter(float, init=0)
    loss = 0.0
    for i in range(n):
        loss += w * 4
    minimize(loss, momentum(1, 0.5))
  steps:
    - {feed: {n: 2}, state: {w: -8}}
    - {feed: {n: 0}, fetch: {loss: 0}, state: {w: -12}}
