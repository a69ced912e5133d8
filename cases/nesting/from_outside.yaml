cond_in_loop:
  about: Gradients pass through a branch inside a loop.
  rules: [region.nesting, loop.gradient, branch.gradient]
  origin: https://github.com/jax-ml/jax/issues/5900
  program: |
    w = data(float)
    p, go = 1.0, True
    for i in range(5):
        if go:
            p = p * w
            go = p < 7
    dw = grad(p, w)
  steps:
    - {feed: {w: 2}, fetch: {p: 8, dw: 12}}

cond_in_loop_from_input:
  about: A branch inside a loop is differentiated on each trip as it was taken.
  rules: [region.nesting, grad.saved-values]
  program: |
    x = data(float)
    v = x * 1
    for i in range(2):
        if i < 1:
            v = v * 3
        else:
            v = v * v
    dx = grad(v, x)
  steps:
    - {feed: {x: 2}, fetch: {v: 36, dx: 36}}
