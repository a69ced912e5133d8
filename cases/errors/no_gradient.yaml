# A gradient that needs a missing rule is an error, and never a silent zero.

missing_gradient_rule_is_an_error:
  about: Without the flag, the missing rule is reported and not treated as zero.
  rules: [prune.missing-rule]
  program: |
    x = data(float[4])
    w = parameter(float, init=2)
    with parallel_do(x, places=2) as xs:
        y = opaque(xs * w)
    minimize(sum(y), sgd(0.01))
  raises: no_gradient
  steps:
    - feed: {x: [1, 2, 3, 4]}

missing_gradient_rule_at_top_level:
  about: A needed op with no gradient rule is an error at top level.
  rules: [prune.missing-rule]
  program: |
    w = parameter(float, init=2)
    minimize(opaque(w * w) + w, sgd(0.01))
  raises: no_gradient

missing_rule_in_untaken_branch:
  about: A needed op with no rule is an error even in the branch that this run does not take.
  rules: [prune.missing-rule, prune.path]
  program: |
    x = data(float)
    if x > 0:
        y = x * x
    else:
        y = opaque(x)
    dx = grad(y, x)
  raises: no_gradient
  steps:
    - feed: {x: 2}

missing_rule_in_while:
  about: append_backward reports an op with no rule in a loop's body.
  rules: [prune.missing-rule]
  program: |
    x = data(float)
    h = x
    while h < 10:
        h = opaque(h) * x
    append_backward(h)
  raises: no_gradient
  steps:
    - feed: {x: 2}

missing_rule_on_later_trip:
  about: An op with no rule on a carry that starts as a constant is needed once the carry depends on a parameter.
  rules: [prune.missing-rule, prune.per-result]
  program: |
    w = parameter(float, init=2)
    h = 1.0
    for i in range(2):
        h = opaque(h) + w
    minimize(h, sgd(0.5))
  raises: no_gradient

missing_rule_on_way_out_of_branch:
  about: A grad in a branch reports an op with no rule in the enclosing block.
  rules: [prune.missing-rule, grad.in-region]
  program: |
    x = data(float)
    h = opaque(x)
    if x > 0:
        dx = grad(h * x, x)
    else:
        dx = h * 2
  raises: no_gradient
  steps:
    - feed: {x: 2}

missing_rule_behind_array:
  about: An op with no rule is reported when its only path runs through an array.
  rules: [prune.missing-rule, array.gradient]
  program: |
    x = data(float)
    a = array_write(array(float), 0, opaque(x))
    dx = grad(array_read(a, 0) * x, x)
  raises: no_gradient
  steps:
    - feed: {x: 2}

missing_rule_in_second_order:
  about: A factor that the first grad did not need to differentiate is an error in the second.
  rules: [prune.missing-rule, grad.higher-order]
  program: |
    x = data(float)
    w = data(float)
    dx = grad(x * x * opaque(w), x)
    dxw = grad(dx, w)
  raises: no_gradient
  steps:
    - feed: {x: 2, w: 3}

missing_rule_above_re_enabled_value:
  about: Re-enabling a value makes append_backward need the rules above it.
  rules: [prune.missing-rule, prune.re-enable, grad.append-backward]
  program: |
    x = data(float)
    x.stop_gradient = True
    w = parameter(float, init=2)
    h = x * x
    h.stop_gradient = False
    append_backward(opaque(h) * w)
  raises: no_gradient
  steps:
    - feed: {x: 3}

missing_rule_for_input_leaf:
  about: append_backward requests an unflagged input, even if only a parameter's gradient is used.
  rules: [prune.missing-rule, grad.append-backward]
  program: |
    x = data(float)
    w = parameter(float, init=2)
    append_backward(opaque(x) * w)
    dw = w.grad
  raises: no_gradient
  steps:
    - feed: {x: 3}

target_assign_has_no_rule:
  about: A gradient for the rows of target_assign is an error.
  rules: [prune.missing-rule, ragged.rows]
  program: |
    boxes = data(float[None, 1], ragged=True)
    match = data(i64[1, 2])
    target, weight = target_assign(boxes, match)
    dboxes = grad(target * weight, boxes)
  raises: no_gradient
  steps:
    - feed: {boxes: {values: [[3], [5]], lengths: [2]}, match: [[1, 0]]}
