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

outer_value_outlives_branch_result:
  about: A branch yields an outer value as it is, which is still there after the result's last use.
  rules: [region.fresh-result]
  program: |
    x = data(float[2])
    if sum(x) > 0:
        y = x
    else:
        y = x + 1
    z = y * 2 + x
  steps:
    - {feed: {x: [3, -1]}, fetch: {z: [9, -3]}}
    - {feed: {x: [-3, 1]}, fetch: {z: [-7, 5]}}

inner_branch_without_results:
  about: A branch that yields nothing does not disturb the gradient of the branch around it.
  rules: [branch.gradient, region.nesting]
  program: |
    x = data(float)
    if x > 0:
        if x > 1:
            pass
        else:
            unused = sum(x)
        y = x * 3
    else:
        y = 2.0
    dx = grad(y, x)
  steps:
    - {feed: {x: 4}, fetch: {y: 12, dx: 3}}
    - {feed: {x: -1}, fetch: {y: 2, dx: 0}}

unreachable_after_write_and_idle_branch:
  about: A write and a branch with no results open no path from an input to a constant.
  rules: [grad.unreachable, state.effects]
  program: |
    x = data(float)
    s = variable(float, init=1)
    c = 2.0
    assign(s, s + 1)
    if x > 0:
        unused = x * c
    dx = grad(c, x)
  steps:
    - {feed: {x: 3}, fetch: {dx: 0}, state: {s: 2}}

inner_branches_yield_different_slices:
  about: The branches of an inner if may yield slices that start at different elements.
  rules: [branch.gradient, region.nesting]
  program: |
    x = data(float[3])
    if x[0] > 0:
        if x[1] > 0:
            y = (x * x)[1:]
        else:
            y = x[:2] * 3
    else:
        y = x[:2] * 5
    dx = grad(y, x)
  steps:
    - {feed: {x: [1, 2, 3]}, fetch: {y: [4, 9], dx: [0, 4, 6]}}
    - {feed: {x: [1, -2, 3]}, fetch: {y: [3, -6], dx: [3, 3, 0]}}

two_grads_over_inner_branches_of_different_sizes:
  about: Two gradients cross a branch whose inner branches yield different numbers of rows.
  rules: [branch.shape, grad.repeated, region.nesting]
  program: |
    x = data(float[3])
    w = data(float)
    if w > 0:
        if w > 1:
            rows = x[1:]
        else:
            rows = maximum(x, 2) * 3
        y = sum(rows)
    else:
        y = w
    dw = grad(y, w)
    dx = grad(y, x)
  steps:
    - {feed: {x: [1, 3, 4], w: 2}, fetch: {dw: 0, dx: [0, 1, 1]}}
    - {feed: {w: 0.5}, fetch: {dw: 0, dx: [0, 3, 3]}}

branch_yields_an_empty_slice:
  about: A branch's result may have no elements, where the other branch's has some.
  rules: [branch.shape, op.zero-size]
  since: 2
  dtypes: [f32]
  program: |
    p = data(bool)
    x = data(float[1])
    y = x
    if p:
        y = x[1:]
  steps:
    - {feed: {p: true, x: [2]}, fetch: {y: {shape: [0]}}}
