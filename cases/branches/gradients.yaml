input_used_only_by_argmax:
  about: A branch input that only an integer op uses adds no gradient.
  rules: [prune.propagation, prune.per-result, branch.gradient]
  origin: https://github.com/PaddlePaddle/Paddle/pull/43034
  program: |
    w = data(float[2])
    b = data(float[2])
    p = data(bool)
    h = reshape(2 * w, [2, 1])
    if p:
        k, y = argmax(h), b * w
    else:
        k, y = 0, b
    dw, db = grad(y, [w, b])
  steps:
    - {feed: {w: [1, 2], b: [3, 4], p: true}, fetch: {k: 1, dw: [3, 4], db: [1, 2]}}

one_branch_stops_gradient:
  about: Branches may disagree on whether their result stops gradients.
  rules: [prune.per-result, prune.cutting-ops, branch.gradient]
  origin: https://github.com/PaddlePaddle/Paddle/pull/49013
  program: |
    x = data(float)
    p = data(bool)
    if p:
        y = stop_gradient(x * x)
    else:
        y = x * x
    dx = grad(y * x, x)
  steps:
    - {feed: {x: 3, p: true}, fetch: {dx: 9}}
    - {feed: {p: false}, fetch: {dx: 27}}

used_inside_and_after_branch:
  about: A use after the branch is counted once.
  rules: [region.capture, branch.gradient]
  origin: https://github.com/PaddlePaddle/Paddle/pull/61661
  program: |
    x = data(float)
    p = data(bool)
    if p:
        y = x * x
    else:
        y = 2 * x
    dx = grad(y + 5 * x, x)
  steps:
    - {feed: {x: 3, p: true}, fetch: {dx: 11}}
    - {feed: {p: false}, fetch: {dx: 7}}
