untaken_branch_overflows:
  about: An overflow in the untaken branch reaches no gradient.
  rules: [branch.untaken]
  origin: https://github.com/Theano/Theano/issues/4918
  program: |
    x = data(float)
    if x > 0:
        y = 2 * x
    else:
        y = exp(x)
    dx = grad(y, x)
  steps:
    - {feed: {x: 800}, fetch: {y: 1600, dx: 2}}
