"""Functions that are right in the dynamic graph, and not under `to_static`."""

import paddle
from _dynamic import compare, gradient, value
from paddle.tensor import array_read, array_write, create_array


def loop(x):
    while x < 20:
        x = x * 2
    return x


def constant_carry(x):
    total = paddle.zeros([])
    while total < 5:
        total = total + x
    return total + x


def read_after_write(x):
    before = state * x
    paddle.assign(state + 5, state)
    return before + 100 * (state * x)


def array(x):
    zero = paddle.zeros([1], "int64")
    elements = create_array("float32")
    return array_read(array_write(x * 2, zero, elements), zero) * x


def growing_list(x):
    powers, i = [x * 1], paddle.zeros([], "int64")
    while i < 2:
        powers.append(powers[i] * x)
        i = i + 1
    return powers[2]


state = paddle.full([], 2.0)
compare(gradient, loop, 3, fault="ValueError")
compare(gradient, constant_carry, 2, fault=1.0)
compare(value, read_after_write, 3, fault=606.0)
compare(gradient, array, 3, fault="RuntimeError")
compare(value, growing_list, 2, fault="RuntimeError")
