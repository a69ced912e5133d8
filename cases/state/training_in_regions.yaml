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
