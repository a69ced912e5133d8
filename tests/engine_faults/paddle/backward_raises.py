"""Programs whose backward cannot be built or run. Each has a process of its own."""

import paddle
from _static import data, grad, outcome, repeat, report, run
from paddle.static.nn import cond, while_loop


def initial_value_is_freed():
    x = data("x", 1)
    (c,) = while_loop(lambda c: c < 0, lambda c: [2 * c], [x])
    return run(grad(c + x, x))


def loop_in_branch():
    x = data("x", 2)
    y = cond(x > 0, lambda: repeat(2, lambda i, h: [h * x], x)[0], lambda: x * 5)
    return run(grad(y, x))


def carry_is_flagged():
    def trip(i, h):
        h.stop_gradient = True
        return [h * w]

    x, w = data("x", 2), data("w", 3)
    return run(paddle.static.gradients(repeat(2, trip, x), [x, w])[1])


def inner_branch_yields_nothing():
    def unused():
        paddle.sum(x)

    def outer():
        cond(x > 1, None, unused)
        return x * 3

    x = data("x", 4)
    return run(grad(cond(x > 0, outer, lambda: paddle.full([], 2.0)), x))


def branch_with_unused_work_twice():
    def constant():
        paddle.sum(x) * 2
        return paddle.full([], 5.0)

    x = data("x", 3)
    return run(grad(grad(cond(x > 0, lambda: x * x, constant), x), x))


def unreachable_after_write():
    def unused():
        x * c

    x, c, s = data("x", 2), paddle.full([], 2.0), paddle.zeros([])
    paddle.assign(s + 1, s)
    cond(x > 0, unused, None)
    return run(grad(c, x))


def zero_derivative_again():
    x = data("x", 3)
    second = grad(grad(x * paddle.full([], 2.0), x), x)
    return run(second if second is None else grad(second, x))


def in_branch_after_write():
    x, s = data("x", 3), paddle.full([], 2.0)
    h = x * x * s
    paddle.assign(s * 10, s)
    return run(cond(x > 0, lambda: grad(h, x), lambda: grad(h * s, x)))


for function, fault, right in [
    (initial_value_is_freed, "RuntimeError", 2.0),
    (loop_in_branch, "RuntimeError", 12.0),
    (carry_is_flagged, "TypeError", 6.0),
    (inner_branch_yields_nothing, "RuntimeError", 3.0),
    (branch_with_unused_work_twice, {"ValueError", "SIGSEGV", "SIGABRT"}, 2.0),
    (unreachable_after_write, "AttributeError", None),
    (zero_derivative_again, "ValueError", "0 or None"),
]:
    print(function.__name__, end=": ")
    report(outcome(function), fault=fault, right=right)
report(outcome(in_branch_after_write, seconds=3), fault={"no end", "ValueError"}, right=12.0)
