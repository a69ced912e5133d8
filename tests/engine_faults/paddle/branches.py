"""Faults of `static.nn.cond` in PIR."""

import paddle
from _faults import confirm, fault
from _static import data, grad, parameter, repeat, run, stored
from paddle.static.nn import cond


@fault(got=[36.0, 72.0], right=[15.0, 30.0])
def value_yielded_twice():
    x, p = data("x", [1, 2]), data("p", True, "bool")
    a, b = cond(p, lambda: [x * 3] * 2, lambda: [x + 1, x * 2])
    return run(a * 2 + b * 3)


@fault(got=12.0, right=9.0)
def outer_value_yielded():
    x, p = data("x", 3), data("p", True, "bool")
    y = cond(p, lambda: x, lambda: x + 1)
    return run(y * 2 + x)


@fault(got=44.0, right=124.0)
def yielded_and_used():
    def square_and_cube():
        square = x * x
        return [square, square * x]

    x = data("x", 2)
    a, b = cond(x > 0, square_and_cube, lambda: [x * 5, x * 7])
    return run(grad(a + 10 * b, x))


@fault(got=9.0, right=27.0)
def first_branch_stops_gradients():
    x, p = data("x", 3), data("p", False, "bool")
    y = cond(p, lambda: (x * x).detach(), lambda: x * x)
    return run(grad(y * x, x))


@fault(got=6.0, right=12.0)
def nested_branches():
    def outer():
        h = x * w
        return cond(w > 0, lambda: h * x, lambda: h * w)

    x, w = data("x", 2), data("w", 3)
    y = cond(x > 0, outer, lambda: cond(w > 0, lambda: x * 5, lambda: w * 7))
    return run(paddle.static.gradients(y, [x, w])[0])


@fault(got=3.0, right=2.0)
def parameter_in_branch():
    x = data("x", 2)
    loss = cond(x > 0, lambda: x * parameter(3), lambda: x * x)
    paddle.optimizer.SGD(0.5).minimize(loss)
    run(loss)
    return stored()


@fault(got="RuntimeError", right=12.0)
def loop_in_branch():
    x = data("x", 2)
    y = cond(x > 0, lambda: repeat(2, lambda i, h: [h * x], x)[0], lambda: x * 5)
    return run(grad(y, x))


@fault(got="RuntimeError", right=3.0)
def inner_branch_yields_nothing():
    def unused():
        paddle.sum(x)

    def outer():
        cond(x > 1, None, unused)
        return x * 3

    x = data("x", 4)
    return run(grad(cond(x > 0, outer, lambda: paddle.full([], 2.0)), x))


@fault(got={"ValueError", "SIGSEGV", "SIGABRT"}, right=2.0)
def unused_work_differentiated_twice():
    def constant():
        paddle.sum(x) * 2
        return paddle.full([], 5.0)

    x = data("x", 3)
    return run(grad(grad(cond(x > 0, lambda: x * x, constant), x), x))


@fault(got="ValueError", right=120.0)
def third_derivative():
    x = data("x", 1)
    y = cond(x > 0, lambda: x * x * x, lambda: x)
    return run(grad(grad(grad(y * y, x), x), x))


@fault(got="AttributeError", right=None)
def unreachable_after_write():
    def unused():
        x * c

    x, c, s = data("x", 2), paddle.full([], 2.0), paddle.zeros([])
    paddle.assign(s + 1, s)
    cond(x > 0, unused, None)
    return run(grad(c, x))


@fault(got=None, right=[])
def empty_result():
    x = data("x", [2])
    return run(cond(x[0] > 0, lambda: x[1:], lambda: x * 1))


confirm()
