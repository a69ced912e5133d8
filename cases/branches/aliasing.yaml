# Branch results that are outer values, or each other.

same_value_yielded_twice:
  about: Two results of a branch may be one value, and stay independent afterwards.
  rules: [region.fresh-result]
  program: |
    x = data(float[2])
    p = data(bool)
    if p:
        a = x * 3
        b = a
    else:
        a, b = x, x * 2
    y = a * 2 + b * 3
    dx = grad(y, x)
  steps:
    - {feed: {x: [1, 2], p: true}, fetch: {y: [15, 30], dx: 15}}

branches_pass_values_through:
  about: A branch that returns an outer value does not overwrite it.
  rules: [region.fresh-result, branch.gradient]
  origin: https://github.com/apache/tvm/issues/4997
  program: |
    a = data(float)
    b = data(float)
    p = data(bool)
    if p:
        u = a
    else:
        u = b
    if p:
        v = b
    else:
        v = a
    da, db = grad(u + 10 * v, [a, b])
  steps:
    - {feed: {a: 3, b: 7, p: false}, fetch: {u: 7, v: 3, da: 10, db: 1}}

if_without_else_passes_gradient:
  about: A missing else is the identity, backward too.
  rules: [region.fresh-result, branch.gradient]
  program: |
    x = data(float[2])
    p = data(bool)
    h = x * 3
    if p:
        h = h * h
    dx = grad(h, x)
  steps:
    - {feed: {x: [1, 2], p: false}, fetch: {h: [3, 6], dx: 3}}
    - {feed: {p: true}, fetch: {h: [9, 36], dx: [18, 36]}}

branch_swaps_values:
  about: A branch that swaps two values swaps their gradients.
  rules: [region.fresh-result, branch.gradient]
  program: |
    x = data(float)
    y = data(float)
    low, high = x, y
    if x > y:
        low, high = high, low
    dx, dy = grad(low + 10 * high, [x, y])
  steps:
    - {feed: {x: 5, y: 2}, fetch: {low: 2, high: 5, dx: 10, dy: 1}}
    - {feed: {x: 1}, fetch: {low: 1, high: 2, dx: 1, dy: 10}}

outer_value_yielded_twice:
  about: An outer value that a branch yields twice gets both gradients.
  rules: [region.fresh-result, branch.gradient]
  program: |
    x = data(float)
    p = data(bool)
    if p:
        a, b = x, x
    else:
        a, b = x * 2, x * x
    dx = grad(a * a + 10 * b, x)
  steps:
    - {feed: {x: 3, p: true}, fetch: {dx: 16}}
    - {feed: {p: false}, fetch: {dx: 84}}

twin_results_have_own_gradients:
  about: Two results that are one value in both branches still have separate gradients.
  rules: [region.fresh-result, grad.intermediate]
  program: |
    x = data(float)
    if x > 0:
        a = x * x
        b = a
    else:
        a = -x
        b = a
    da, db = grad(a * 2 + b * 7, [a, b])
  steps:
    - {feed: {x: 3}, fetch: {da: 2, db: 7}}

flag_on_passed_through_result:
  about: Flagging a result that both branches only passed through leaves the sources differentiable.
  rules: [region.fresh-result, prune.flag]
  program: |
    x = data(float)
    w = data(float)
    if x > w:
        top = x
    else:
        top = w
    top.stop_gradient = True
    dx, dw = grad(top * x * w, [x, w])
  steps:
    - {feed: {x: 3, w: 2}, fetch: {dx: 6, dw: 9}}

passed_through_and_used_after:
  about: A result's gradient leaves out the later uses of the outer value that it came from.
  rules: [region.fresh-result, region.capture, grad.intermediate]
  program: |
    x = data(float)
    p = data(bool)
    h = x * x
    if p:
        y = h
    else:
        y = h * 2
    dy, dh = grad(y * 3 + h * 100, [y, h])
  steps:
    - {feed: {x: 2, p: true}, fetch: {dy: 3, dh: 103}}
    - {feed: {p: false}, fetch: {dy: 3, dh: 106}}

branch_yields_parameter_read:
  about: A parameter that a branch yields as it is gets its update, and the result keeps the old value.
  rules: [region.fresh-result, state.snapshot]
  program: |
    p = data(bool)
    u = parameter(float, init=2)
    v = parameter(float, init=5)
    if p:
        chosen = u
    else:
        chosen = v
    minimize(chosen * chosen, sgd(0.25))
  steps:
    - {feed: {p: true}, fetch: {chosen: 2}, state: {u: 1, v: 5}}
    - {feed: {p: false}, fetch: {chosen: 5}, state: {u: 1, v: 2.5}}

branch_yields_view_of_outer_value:
  about: A result that only reshapes an outer value is unchanged by later arithmetic on that value.
  rules: [region.fresh-result, branch.gradient]
  program: |
    x = data(float[2, 2])
    p = data(bool)
    h = x * 2
    if p:
        y = reshape(h, [4])
    else:
        y = reshape(permute_dims(h, [1, 0]), [4])
    h += 100
    dx = grad(y, x, seeds=[1, 2, 3, 4])
  steps:
    - feed: {x: [[1, 2], [3, 4]], p: true}
      fetch: {y: [2, 4, 6, 8], h: [[102, 104], [106, 108]], dx: [[2, 4], [6, 8]]}
    - {feed: {p: false}, fetch: {y: [2, 6, 4, 8], dx: [[2, 6], [4, 8]]}}
