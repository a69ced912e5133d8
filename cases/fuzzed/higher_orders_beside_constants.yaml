# Where an operand has no gradient, a backward has a hole, which the next order must step over.

second_derivative_of_constant_minus_x:
  about: A subtraction from a constant keeps its part in a second derivative.
  rules: [grad.higher-order, op.higher-order]
  program: |
    x = data(float)
    c = 2.0
    dx = grad(x * (c - x), x)
    ddx = grad(dx, x)
  steps:
    - {feed: {x: 3}, fetch: {dx: -4, ddx: -2}}

third_derivative_of_constant_times_x:
  about: A derivative that is already zero may be differentiated again.
  rules: [grad.higher-order, grad.unreachable]
  program: |
    x = data(float)
    c = 2.0
    dx = grad(x * c, x)
    dddx = grad(grad(dx, x), x)
  steps:
    - {feed: {x: 3}, fetch: {dx: 2, dddx: 0}}

second_derivative_of_concat_with_stopped_part:
  about: A concat of which one operand stops gradients is differentiated twice in the other.
  rules: [grad.higher-order, prune.flag]
  program: |
    x = data(float[2])
    x.stop_gradient = True
    s = data(float[1])
    y = concat([x, s])
    ds = grad(y * y, s)
    dds = grad(ds, s)
  steps:
    - {feed: {x: [1, 2], s: [3]}, fetch: {ds: [6], dds: [2]}}

second_derivative_beside_constant_branch:
  about: A branch is differentiated twice, though the other one drops its work and yields a constant.
  rules: [grad.higher-order, branch.gradient]
  program: |
    x = data(float)
    if x > 0:
        y = x * x
    else:
        unused = sum(x) * 2
        y = 5.0
    dx = grad(y, x)
    ddx = grad(dx, x)
  steps:
    - {feed: {x: 3}, fetch: {dx: 6, ddx: 2}}
    - {feed: {x: -3}, fetch: {dx: 0, ddx: 0}}

mixed_derivative_at_a_factor_behind_a_stop:
  about: A factor that the first gradient holds constant can be asked for, or cut, by the second.
  rules: [grad.higher-order, grad.intermediate, prune.no-grad]
  program: |
    x = data(float)
    z = data(float)
    a = stop_gradient(x) * z
    dx = grad(a * x * x, x)
    da = grad(dx, a)
    _, dx_beside_a = grad(a * x * x, [a, x])
    da_again = grad(dx_beside_a, a)
    dz = grad(dx + z, z, no_grad=[a])
  steps:
    - {feed: {x: 3, z: 5}, fetch: {dx: 90, da: 6, da_again: 6, dz: 1}}
