write_after_forward_read:
  about: The backward uses the state as the forward read it.
  rules: [state.snapshot]
  origin: https://github.com/pytorch/pytorch/pull/197039
  program: |
    s = variable(float[2], init=[1, 2])
    x = data(float[2])
    loss = sum(x * s)
    assign(s, s + 10)
    dx = grad(loss, x)
  steps:
    - {feed: {x: [3, 4]}, fetch: {loss: 11, dx: [1, 2]}, state: {s: [11, 12]}}
