# Gradients in programs that read and write state.

write_after_forward_read:
  about: The backward uses the state as the forward read it.
  rules: [state.snapshot]
  origin: https://github.com/pytorch/pytorch/pull/197039
  program: |
    s = variable(float[2], init=[1, 2])
    x = data(float[2])
    loss = sum(x * s)
    assign(s, s + 10)
    dx = grad(loss, x)
  steps:
    - {feed: {x: [3, 4]}, fetch: {loss: 11, dx: [1, 2]}, state: {s: [11, 12]}}

parameter_read_before_and_after_write:
  about: A parameter's gradient sums its reads, each at the value that it saw.
  rules: [state.gradient, state.snapshot]
  program: |
    w = parameter(float, init=2)
    a = w * w
    assign(w, w * 5)
    dw = grad(a + w * w, w)
  steps:
    - {fetch: {dw: 24}, state: {w: 10}}

no_gradient_through_state:
  about: A value that is written and read back has no path through the state.
  rules: [state.gradient]
  program: |
    x = data(float)
    s = parameter(float, init=0)
    assign(s, x * x)
    dx, ds = grad(s * x, [x, s])
  steps:
    - {feed: {x: 3}, fetch: {dx: 9, ds: 3}, state: {s: 9}}

assigned_value_is_stopped:
  about: The value that assign gives is a constant to the backward.
  rules: [state.gradient, prune.propagation]
  program: |
    x = data(float)
    s = variable(float, init=1)
    dx = grad(assign(s, s * x) * x, x)
  steps:
    - {feed: {x: 3}, fetch: {dx: 3}, state: {s: 3}}
    - {fetch: {dx: 9}, state: {s: 9}}

variable_has_zero_gradient:
  about: A variable stops gradients, and the parameter beside it does not.
  rules: [grad.unreachable, prune.propagation]
  program: |
    s = variable(float[2], init=[2, 3])
    w = parameter(float[2], init=[5, 7])
    ds, dw = grad(s * w, [s, w])
  steps:
    - fetch: {ds: 0, dw: [2, 3]}

re_enabled_variable:
  about: A variable whose flag is False has a gradient, but minimize does not train it.
  rules: [prune.re-enable, optimizer.selection]
  program: |
    s = variable(float, init=3)
    s.stop_gradient = False
    w = parameter(float, init=2)
    loss = s * s * w
    ds = grad(loss, s)
    minimize(loss, sgd(0.125))
  steps:
    - {fetch: {ds: 12}, state: {s: 3, w: 0.875}}

each_trip_keeps_its_read:
  about: A for that rewrites a state is differentiated at the value that each trip read.
  rules: [state.snapshot, grad.saved-values]
  program: |
    x = data(float)
    s = variable(float, init=2)
    h = x
    for i in range(3):
        h = h * s
        assign(s, s + 1)
    dx = grad(h, x)
  steps:
    - {feed: {x: 0.5}, fetch: {dx: 24}, state: {s: 5}}
    - {fetch: {dx: 210}, state: {s: 8}}

backward_does_not_rerun_condition:
  about: The backward of a while neither repeats its condition's write nor asks it for the trip count.
  rules: [state.effects, loop.condition]
  program: |
    x = data(float)
    calls = variable(i64, init=0)
    h = x
    while assign(calls, calls + 1) < 3:
        h = h * x
    dx = grad(h, x)
  steps:
    - {feed: {x: 2}, fetch: {dx: 12}, state: {calls: 3}}
    - {fetch: {dx: 1}, state: {calls: 4}}

backward_does_not_repeat_branch_write:
  about: A write in a branch happens once, however many gradients cross the branch.
  rules: [state.effects, grad.repeated]
  program: |
    x = data(float)
    runs = variable(float, init=1)
    if x > 0:
        y = x * x * x * assign(runs, runs + 1)
    else:
        y = x * runs
    dx = grad(y, x)
    ddx = grad(dx, x)
  steps:
    - {feed: {x: 3}, fetch: {dx: 54, ddx: 36}, state: {runs: 2}}

inner_grad_does_not_repeat_outer_write:
  about: A grad in a branch uses the enclosing block's read, and does not make its write again.
  rules: [state.effects, state.snapshot, grad.in-region]
  program: |
    x = data(float)
    s = variable(float, init=2)
    h = x * x * s
    assign(s, s * 10)
    if x > 0:
        dx = grad(h, x)
    else:
        dx = grad(h * s, x)
  steps:
    - {feed: {x: 3}, fetch: {dx: 12}, state: {s: 20}}
    - {feed: {x: -1}, fetch: {dx: -8000}, state: {s: 200}}

branch_writes_what_was_read_outside:
  about: A write in a branch changes the reads after the if, and not the gradient of the one before it.
  rules: [state.snapshot, branch.gradient]
  program: |
    x = data(float)
    p = data(bool)
    s = variable(float, init=2)
    h = x * s
    if p:
        assign(s, s + 5)
    dx = grad(h * s, x)
  steps:
    - {feed: {x: 3, p: false}, fetch: {dx: 4}, state: {s: 2}}
    - {feed: {p: true}, fetch: {dx: 14}, state: {s: 7}}

parameter_rewritten_in_while:
  about: A parameter that each trip doubles gets the sum of the gradients of its reads.
  rules: [state.gradient, state.snapshot]
  program: |
    w = parameter(float, init=1)
    y, i = 1.0, 0
    while i < 3:
        y, i = y * w, i + 1
        assign(w, w * 2)
    dw = grad(y, w)
  steps:
    - {fetch: {y: 8, dw: 14}, state: {w: 8}}

state_holds_the_index:
  about: The backward of a lookup uses the index that the state held at the time.
  rules: [state.snapshot, grad.saved-values]
  program: |
    x = data(float[3])
    cursor = variable(i64, init=0)
    y = square(x[cursor])
    assign(cursor, cursor + 2)
    dx = grad(y, x)
  steps:
    - {feed: {x: [2, 3, 5]}, fetch: {dx: [4, 0, 0]}, state: {cursor: 2}}
    - {fetch: {dx: [0, 0, 10]}, state: {cursor: 4}}

pruned_loop_still_writes:
  about: A loop that no gradient and no fetch needs still makes its writes.
  rules: [state.effects, prune.path]
  program: |
    x = data(float)
    log_sum = variable(float, init=0)
    h = x
    for i in range(2):
        h = h * x
        assign(log_sum, log_sum + h)
    dx = grad(x * x, x)
  steps:
    - {feed: {x: 3}, fetch: {dx: 6}, state: {log_sum: 36}}

gradients_accumulate_in_variable:
  about: Gradients that are summed in a variable are applied and cleared on every second step.
  rules: [state.persistence, grad.append-backward]
  program: |
    x = data(float)
    w = parameter(float, init=1)
    pending = variable(float, init=0)
    count = variable(i64, init=0)
    append_backward(w * w * x)
    assign(pending, pending + w.grad)
    if assign(count, count + 1) % 2 == 0:
        assign(w, w - 0.25 * pending)
        assign(pending, 0)
  steps:
    - {feed: {x: 1}, state: {w: 1, pending: 2}}
    - {feed: {x: 2}, state: {w: -0.5, pending: 0}}
    - {feed: {x: 3}, state: {w: -0.5, pending: -3}}

state_carries_recurrence_across_steps:
  about: A hidden state that is kept between steps passes no gradient to the step before.
  rules: [state.gradient, state.persistence, loop.gradient]
  program: |
    w = parameter(float, init=2)
    hidden = variable(float, init=1)
    h = hidden
    for i in range(2):
        h = h * w
    assign(hidden, h)
    dw = grad(h, w)
  steps:
    - {fetch: {dw: 4}, state: {hidden: 4}}
    - {fetch: {dw: 16}, state: {hidden: 16}}

second_derivative_after_write:
  about: A second derivative uses the read of the forward, though the parameter was rewritten between the grads.
  rules: [state.snapshot, grad.higher-order]
  program: |
    x = data(float)
    w = parameter(float, init=2)
    dx = grad(square(w * x), x)
    assign(w, 100)
    dxx, dxw = grad(dx, [x, w])
  steps:
    - {feed: {x: 3}, fetch: {dx: 24, dxx: 8, dxw: 24}, state: {w: 100}}
