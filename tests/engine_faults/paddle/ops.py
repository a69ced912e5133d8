"""Faults of single ops and of their gradients in PIR."""

import numpy as np
import paddle
import paddle.nn.functional as F
from _faults import confirm, fault
from _static import data, grad, run
from paddle.static.nn import static_pylayer


@fault(got=None, right=[4.0])
def scale_without_bias():
    x, scale = data("x", [[1], [3]]), data("scale", [2])
    y = F.batch_norm(x, paddle.zeros([1]), paddle.ones([1]), scale, epsilon=0)
    return run(grad(y, scale))


@fault(got=-1.0, right=-2.0)
def constant_minus_x_twice():
    x, c = data("x", 3), paddle.full([], 2.0)
    return run(grad(grad(x * (c - x), x), x))


@fault(got="SIGSEGV", right=[2.0])
def concat_twice():
    x, s = data("x", [1, 2]), data("s", [3])
    x.stop_gradient = True
    y = paddle.concat([x, s])
    return run(grad(grad(y * y, s), s))


@fault(got=[1.0, 1.0], right=[1.0, 0.0])
def element_set_to_a_number():
    x = data("x", [1, 2])
    return run(grad(paddle.static.setitem(paddle.assign(x), 1, 5.0), x))


@fault(got=0.0, right=4.0)
def jvp_of_constant_times_x():
    x, c = data("x", 2), paddle.full([], 4.0)
    _, tangent = paddle.incubate.autograd.jvp(lambda x: c * x, x, paddle.ones([]))
    return run(tangent)


@fault(got={(2, 1, 2, 2), "SIGSEGV", "SIGABRT"}, right=(2, 2, 2, 2))
def shape_of_integer_matmul():
    a, b = data("a", np.ones([2, 1, 2, 3]), "int64"), data("b", np.ones([2, 3, 2]), "int64")
    return np.shape(run(a @ b))


@fault(got="ValueError", right=5.0)
def pylayer_of_one_value_twice():
    x = data("x", 4)
    return run(grad(static_pylayer(lambda a, b: a * b, [x, x], lambda g: [2 * g, 3 * g]), x))


@fault(got=None, right=3.0)
def pylayer_of_a_constant():
    x = data("x", 4)
    return run(grad(static_pylayer(lambda a: paddle.full([], 2.0), [x], lambda g: 3 * g), x))


confirm()
