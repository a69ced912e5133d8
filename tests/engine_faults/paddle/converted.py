"""Functions that are right in the dynamic graph, and not under `to_static`."""

import paddle
from _dynamic import converted, gradient, value
from _faults import confirm, fault
from paddle.distributed.fleet.utils import recompute
from paddle.tensor import array_read, array_write, create_array


@fault(got="ValueError", right=8.0)
def loop():
    def forward(x):
        while x < 20:
            x = x * 2
        return x

    return gradient(converted(forward), 3)


@fault(got=1.0, right=4.0)
def constant_carry():
    def forward(x):
        total = paddle.zeros([])
        while total < 5:
            total = total + x
        return total + x

    return gradient(converted(forward), 2)


@fault(got=606.0, right=2106.0)
def read_after_write():
    state = paddle.full([], 2.0)

    def forward(x):
        before = state * x
        paddle.assign(state + 5, state)
        return before + 100 * (state * x)

    return value(converted(forward), 3)


@fault(got="RuntimeError", right=12.0)
def array():
    def forward(x):
        zero = paddle.zeros([1], "int64")
        return array_read(array_write(x * 2, zero, create_array("float32")), zero) * x

    return gradient(converted(forward), 3)


@fault(got="RuntimeError", right=8.0)
def growing_list():
    def forward(x):
        powers, i = [x * 1], paddle.zeros([], "int64")
        while i < 2:
            powers.append(powers[i] * x)
            i = i + 1
        return powers[2]

    return value(converted(forward), 2)


@fault(got="OSError", right=6.0)
def recomputed():
    def forward(x):
        return x * x

    square = converted(forward)
    return gradient(lambda x: recompute(lambda x: square(x), x), 3)


confirm()
