# What a branch keeps to itself is none of its results, and does not disturb their gradients.

array_local_to_branch:
  about: A branch fills and reads an array of its own, and yields only a float.
  rules: [branch.gradient, array.gradient]
  program: |
    x = data(float[2])
    if sum(x) > 0:
        a = array_write(array(float[2]), 0, x * x)
        y = array_read(a, 0) * 3
    else:
        y = x * 5
    dx = grad(y, x)
  steps:
    - {feed: {x: [1, 2]}, fetch: {y: [3, 12], dx: [6, 12]}}
    - {feed: {x: [-1, -2]}, fetch: {y: [-5, -10], dx: [5, 5]}}

adam_beside_branch_result:
  about: A branch takes a step of Adam, and its result is differentiated from outside.
  rules: [branch.gradient, optimizer.slots]
  program: |
    x = data(float)
    w = parameter(float, init=3)
    if x > 0:
        minimize(w * w, adam(0.5, beta1=0.5, beta2=0.75, eps=0))
        y = x * x
    else:
        y = x * 5
    dx = grad(y, x)
  steps:
    - {feed: {x: -1}, fetch: {y: -5, dx: 5}, state: {w: 3}}
    - {feed: {x: 2}, fetch: {y: 4, dx: 4}, state: {w: 2.5}}
