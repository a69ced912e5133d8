# An op with no gradient rule is harmless wherever it is pruned.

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

opaque_below_requested_value:
  about: A loop that lies below the requested value needs no gradient rules.
  rules: [prune.before-rules, grad.intermediate]
  program: |
    x = data(float)
    h = x
    for i in range(2):
        h = opaque(h * x)
    dh = grad(h * h, h)
  steps:
    - {feed: {x: 2}, fetch: {dh: 16}}

opaque_in_unused_carry:
  about: A carry that the target does not need may pass through an op with no rule.
  rules: [prune.before-rules, prune.per-result]
  program: |
    x = data(float)
    h, trace, i = x, 0.0, 0
    while i < 2:
        h = h * x
        trace = opaque(trace + h)
        i += 1
    dx = grad(h, x)
  steps:
    - {feed: {x: 2}, fetch: {trace: 12, dx: 12}}

opaque_flagged_in_for:
  about: An op with no rule may be stopped anew on each trip.
  rules: [prune.before-rules, prune.flag]
  program: |
    w = parameter(float, init=2)
    loss = 0.0
    for i in range(2):
        target = opaque(loss + w)
        target.stop_gradient = True
        loss = loss + target * w
    append_backward(loss)
    dw = w.grad
  steps:
    - fetch: {loss: 16, dw: 8}

opaque_stopped_after_loop:
  about: An op with no rule may leave a loop and be stopped outside it.
  rules: [prune.before-rules, prune.per-result, prune.cutting-ops]
  program: |
    x = data(float)
    h, target = x, 0.0
    for i in range(2):
        h = h * x
        target = opaque(h)
    dx = grad(h * stop_gradient(target), x)
  steps:
    - {feed: {x: 2}, fetch: {dx: 96}}

opaque_in_loop_condition:
  about: A loop's condition needs no gradient rules.
  rules: [prune.before-rules, loop.condition]
  program: |
    x = data(float)
    h = x
    while opaque(h) < 10:
        h = h * x
    dx = grad(h, x)
  steps:
    - {feed: {x: 2}, fetch: {h: 16, dx: 32}}

opaque_on_unrequested_input:
  about: minimize needs no rule for an op in a branch that only an input reaches.
  rules: [prune.before-rules, optimizer.selection]
  program: |
    x = data(float)
    w = parameter(float, init=3)
    if x > 0:
        loss = opaque(x) * w
    else:
        loss = w * w
    minimize(loss, sgd(0.25))
  steps:
    - {feed: {x: 2}, fetch: {loss: 6}, state: {w: 2.5}}

opaque_cut_by_no_grad:
  about: no_grad on a branch's result prunes the op with no rule behind it.
  rules: [prune.before-rules, prune.no-grad]
  program: |
    x = data(float)
    if x > 0:
        scale = opaque(x * x)
    else:
        scale = -x
    append_backward(scale * x, no_grad=[scale])
    dx = x.grad
  steps:
    - {feed: {x: 3}, fetch: {dx: 9}}

opaque_behind_argmax:
  about: An op with no rule that only chooses an index is pruned, in a loop too.
  rules: [prune.before-rules, prune.propagation]
  program: |
    x = data(float[3])
    h = x
    for i in range(2):
        h = h * x[argmax(opaque(h))]
    dx = grad(h, x)
  steps:
    - {feed: {x: [1, 3, 2]}, fetch: {h: [9, 27, 18], dx: [9, 45, 9]}}

opaque_feeds_only_a_write:
  about: An op with no rule may compute what is written to a state.
  rules: [prune.before-rules, state.gradient]
  program: |
    x = data(float)
    s = variable(float, init=0)
    assign(s, opaque(x * x))
    dx = grad(s * x, x)
  steps:
    - {feed: {x: 3}, fetch: {dx: 9}, state: {s: 9}}

opaque_in_earlier_trip:
  about: A grad inside a loop needs no rule for the op that made its carry.
  rules: [prune.before-rules, grad.in-loop]
  program: |
    w = data(float)
    h, total = w, 0.0
    for i in range(2):
        y = h * w
        total += grad(y, w)
        h = opaque(y)
  steps:
    - {feed: {w: 3}, fetch: {total: 12}}

opaque_two_regions_down:
  about: An op with no rule is pruned inside a branch inside parallel_do.
  rules: [prune.before-rules, region.nesting, parallel.gradient]
  program: |
    x = data(float[2])
    w = parameter(float, init=2)
    with parallel_do(x, places=2) as xs:
        score = xs * w
        if xs > 0:
            target = stop_gradient(opaque(score) - 1)
        else:
            target = zeros_like(opaque(score))
        losses = square(score - target)
    minimize(sum(losses), sgd(0.125))
  steps:
    - {feed: {x: [3, -1]}, fetch: {losses: [1, 4]}, state: {w: 0.75}}

target_assign_in_parallel_do:
  about: Targets assigned from ragged rows inside parallel_do need no rule when only parameters are trained.
  rules: [prune.before-rules, ragged.split, parallel.gradient]
  program: |
    boxes = data(float[None, 1], ragged=True)
    match = data(i64[2, 2])
    w = parameter(float[2], init=[1, 2])
    with parallel_do(boxes, match, places=2) as (rows, picks):
        target, weight = target_assign(rows, picks)
        losses = sum(weight * square(w - squeeze(target, axis=2)))
    minimize(sum(losses), sgd(0.125))
  steps:
    - feed: {boxes: {values: [[3], [5], [8]], lengths: [2, 1]}, match: [[1, -1], [0, 0]]}
      fetch: {losses: [16, 85]}
      state: {w: [3.75, 3.5]}
