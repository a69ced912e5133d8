"""Programs whose backward cannot be built or run in the legacy IR."""

import paddle
import paddle.nn.functional as F
from _static import data, grad, outcome, repeat, report, run
from paddle.static.nn import cond


def branch_differentiated_twice():
    x, w = data("x", 2), data("w", 3)
    y = cond(x > 0, lambda: x * w, lambda: x + w)
    grad(y, x)
    return run(grad(y, w))


def concat_twice():
    x, s = data("x", [1, 2]), data("s", [3])
    x.stop_gradient = True
    y = paddle.concat([x, s])
    return run(grad(grad(y * y, s), s))


def scale_without_bias():
    x, scale = data("x", [[1], [3]]), data("scale", [2])
    y = F.batch_norm(x, paddle.zeros([1]), paddle.ones([1]), scale, training=True)
    return run(grad(y, scale))


def idle_loop_under_minimize():
    w = paddle.static.create_parameter([], "float32")
    (h,) = repeat(0, lambda i, h: [h * w], data("x", 2))
    paddle.optimizer.Momentum(0.5).minimize(h)
    return run(h)


def empty_operand():
    return run(data("x", [[], []]) + data("y", [[1], [2]]))


for function, fault, right in [
    (branch_differentiated_twice, "ValueError", 2.0),
    (concat_twice, "KeyError", [2.0]),
    (scale_without_bias, "RuntimeError", [0.0]),
    (idle_loop_under_minimize, "RuntimeError", 2.0),
    (empty_operand, "RuntimeError", [[], []]),
]:
    print(function.__name__, end=": ")
    report(outcome(function), fault=fault, right=right)
