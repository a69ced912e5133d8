# Branches on sizes that are known only at run time, and backwards that meet a second size.

sizes_of_two_inputs:
  about: The sizes of two dynamic inputs are not confused when one drives a branch.
  rules: [op.dynamic-shape, branch.select]
  origin: https://github.com/microsoft/onnxruntime/issues/20951
  since: 2
  program: |
    x = data(float[1, None])
    s = data(float[None, None])
    x = x + astype(dim(x, 1), float)
    if dim(s, 0) == 1:
        s = s + 1
    y = concat([s, x], axis=1)
  steps:
    - feed: {x: [[1, 2, 3]], s: [[5, 6]]}
      fetch: {y: [[6, 7, 4, 5, 6]]}
    - feed: {x: [[1]], s: [[5, 6, 7]]}
      fetch: {y: [[6, 7, 8, 2]]}

sizes_are_equal_on_the_first_step_only:
  about: Two sizes that happen to agree when the program first runs are compared anew on each step.
  rules: [op.dynamic-shape, branch.select]
  since: 2
  program: |
    a = data(float[None])
    b = data(float[None])
    if dim(a, 0) == dim(b, 0):
        y = sum(a) * sum(b)
    else:
        y = sum(a) - sum(b)
  steps:
    - {feed: {a: [1, 2], b: [3, 4]}, fetch: {y: 21}}
    - {feed: {b: [3, 4, 5]}, fetch: {y: -9}}
    - {feed: {a: [1, 2, 4]}, fetch: {y: 84}}

branch_on_sizes_zero_and_one:
  about: The sizes 0 and 1 select branches of their own, after a step with a larger size, backward too.
  rules: [op.dynamic-shape, op.zero-size, branch.gradient]
  since: 2
  program: |
    x = data(float[None])
    w = data(float)
    if dim(x, 0) == 0:
        y = w * w
    elif dim(x, 0) == 1:
        y = sum(x) + w
    else:
        y = mean(x) * w
    dw = grad(y, w)
  steps:
    - {feed: {x: [1, 2, 6], w: 5}, fetch: {y: 15, dw: 3}}
    - {feed: {x: [4]}, fetch: {y: 9, dw: 1}}
    - {feed: {x: []}, fetch: {y: 25, dw: 10}}

size_of_a_result_drives_the_next_branch:
  about: The size that one branch gives, and not that of its input, selects the branch after it.
  rules: [op.dynamic-shape, branch.shape]
  since: 2
  program: |
    x = data(float[None])
    v = x
    if dim(x, 0) % 2 == 1:
        v = concat([x, x])
    if dim(v, 0) > 4:
        y = sum(v)
    else:
        y = -sum(v)
  steps:
    - {feed: {x: [1, 2, 4]}, fetch: {y: 14}}
    - {feed: {x: [1, 2, 4, 8]}, fetch: {y: -15}}

norm_gradient_at_a_second_size:
  about: A backward that was built for one batch size runs at another.
  rules: [op.dynamic-shape, op.gradient]
  since: 2
  program: |
    x = data(float[None, 2])
    dx = grad(sum(layer_norm(x * 2)), x)
  steps:
    - {feed: {x: [[1, 2], [3, 5]]}, fetch: {dx: {shape: [2, 2], fill: 0}}}
    - {feed: {x: [[1, 2], [3, 5], [0, 1]]}, fetch: {dx: {shape: [3, 2], fill: 0}}}

counts_in_a_backward_follow_the_size:
  about: The counts that the gradients of var and batch_norm divide by are those of each step's batch.
  rules: [op.dynamic-shape, op.gradient]
  since: 2
  program: |
    x = data(float[None, 1])
    stored_mean = variable(float[1], init=0)
    stored_var = variable(float[1], init=1)
    of_var = grad(var(x, correction=1), x)
    of_norm = grad(batch_norm(x, stored_mean, stored_var)[0], x)
  steps:
    - feed: {x: [[1], [2], [6]]}
      fetch:
        of_var: [[-2], [-1], [3]]
        of_norm: [[0.1763467801], [-0.2204329792], [0.04408619906]]
    - feed: {x: [[1], [2], [6], [3]]}
      fetch:
        of_var: [[-1.333333333], [-0.6666666667], [2], [0]]
        of_norm: [[0.248171235], [-0.2099904576], [0.09544965267], [-0.1336304301]]
