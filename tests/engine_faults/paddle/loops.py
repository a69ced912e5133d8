"""Faults of `static.nn.while_loop` and of tensor arrays in PIR."""

import paddle
from _faults import confirm, fault
from _static import data, grad, repeat, run
from paddle.static.nn import while_loop
from paddle.tensor import array_read, array_write, create_array


def new_array():
    array = create_array("float32")
    array.stop_gradient = False
    return array


@fault(got=13.0, right=38.0)
def loop_in_loop():
    def outer(i, h):
        _, h = while_loop(lambda j, h: j < 2, lambda j, h: [j + 1, h * x], [i, h])
        return [h + x]

    x = data("x", 2)
    (h,) = repeat(3, outer, x)
    return run(grad(h, x))


@fault(got=216.0, right=112.0)
def carries_start_as_one_value():
    x = data("x", 3)
    a, b = repeat(2, lambda i, a, b: [a * 2, b * b], x, x)
    return run(grad(a + b, x))


@fault(got=3.0, right=6.0)
def gradient_of_carry():
    (g,) = repeat(1, lambda i, v: [grad(v * v, v)], data("x", 3))
    return run(g)


@fault(got=[2.0], right=[])
def carry_shrinks_to_empty():
    (v,) = repeat(2, lambda i, v: [v[1:]], data("x", [1, 2]) * 1)
    return run(v)


@fault(got="SIGABRT", right=10.0)
def swapped_carries():
    x, y = data("x", 1), data("y", 2)
    a, b = repeat(3, lambda i, a, b: [b, a], x, y)
    return run(grad(a + 10 * b, x))


@fault(got={"ValueError", "SIGSEGV", "SIGABRT"}, right=4.0)
def two_gradients():
    x, w = data("x", 2), data("w", 1.5)
    (h,) = while_loop(lambda h: h < 5, lambda h: [h * h * w], [x])
    grad(h, x)
    return run(grad(h, w))


@fault(got="RuntimeError", right=2.0)
def initial_value_is_freed():
    x = data("x", 1)
    (c,) = while_loop(lambda c: c < 0, lambda c: [2 * c], [x])
    return run(grad(c + x, x))


@fault(got="TypeError", right=6.0)
def carry_is_flagged():
    def trip(i, h):
        h.stop_gradient = True
        return [h * w]

    x, w = data("x", 2), data("w", 3)
    return run(paddle.static.gradients(repeat(2, trip, x), [x, w])[1])


@fault(got=0.0, right=16.0)
def array_written_in_loop():
    def trip(h, outputs, i):
        h = h * x
        return [h, array_write(h, i, outputs), i + 1]

    x = data("x", 2)
    carries = [x * 1, new_array(), paddle.zeros([], "int64")]
    _, outputs, _ = while_loop(lambda h, outputs, i: i < 2, trip, carries)
    stacked, _ = paddle.tensor.manipulation.tensor_array_to_tensor(outputs, 0, use_stack=True)
    return run(grad(stacked, x))


@fault(got=[-1], right=[])
def shape_of_scalar_element():
    first = paddle.zeros([], "int64")
    return list(array_read(array_write(data("x", 2), first), first).shape)


@fault(got=2.0, right=None)
def yielded_value_is_flagged():
    def trip(i, y):
        y = 2 * w
        y.stop_gradient = True
        return [y]

    w = data("w", 3)
    return run(grad(repeat(1, trip, data("start", 1)), w))


confirm()
