stop_gradient_in_parallel_do:
  about: A stopped op with no gradient rule inside parallel_do does not break backward.
  rules: [prune.before-rules, prune.flag, parallel.gradient]
  program: |
    x = data(float[None])
    w = parameter(float, init=2)
    with parallel_do(x, places=2) as xs:
        score = xs * w
        target = opaque(score * 0.5)
        target.stop_gradient = True
        losses = sum(square(score - target))
    loss = sum(losses)
    minimize(loss, sgd(0.01))
  steps:
    - feed: {x: [1, 2, 3]}
      fetch: {losses: [5, 9], loss: 14}
      state: {w: 1.72}

stop_gradient_at_top_level:
  about: The same program without parallel_do gives the same update.
  rules: [prune.before-rules, prune.flag]
  program: |
    x = data(float[None])
    w = parameter(float, init=2)
    score = x * w
    target = opaque(score * 0.5)
    target.stop_gradient = True
    loss = sum(square(score - target))
    minimize(loss, sgd(0.01))
  steps:
    - feed: {x: [1, 2, 3]}
      state: {w: 1.72}

unused_region_result_needs_no_rule:
  about: A parallel_do result that the loss does not use needs no gradient rule.
  rules: [prune.before-rules, prune.per-result]
  program: |
    x = data(float[4])
    w = parameter(float, init=2)
    with parallel_do(x, places=2) as xs:
        y = xs * w
        boxes = opaque(y)
    dw = grad(y, w)
  steps:
    - feed: {x: [1, 2, 3, 4]}
      fetch: {boxes: [2, 4, 6, 8], dw: 10}

stopped_after_leaving_branch:
  about: An op with no gradient rule may leave a branch and be stopped outside it.
  rules: [prune.before-rules, prune.per-result, prune.flag]
  program: |
    x = data(float)
    if x > 0:
        y, target = x * x, opaque(x * 3)
    else:
        y, target = -x, opaque(x)
    target.stop_gradient = True
    dx = grad(y * target, x)
  steps:
    - feed: {x: 2}
      fetch: {dx: 24}
