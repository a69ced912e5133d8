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
