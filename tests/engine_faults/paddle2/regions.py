"""Faults of branches, loops and tensor arrays in the legacy IR."""

import paddle
import paddle.nn.functional as F
from _faults import confirm, fault
from _static import FEED, data, grad, parameter, repeat, run
from paddle.static.nn import cond, while_loop
from paddle.tensor import array_read, array_write, create_array


def index(i):
    return paddle.full([], i, "int64")


@fault(got=2.0, right=1.0)
def swapped_carries():
    _, b = repeat(1, lambda i, a, b: [b, a], data("x", 1), data("y", 2))
    return run(b)


@fault(got=12.0, right=6.0)
def overwritten_carry():
    start = data("start", 1)
    _, x = repeat(3, lambda i, a, x: [a + 1, a * a], start, data("x", 5))
    return run(grad(x, start))


@fault(got=None, right=6.0)
def path_of_several_trips():
    x, idle = data("x", 1), data("idle", 0)
    last, _, _ = repeat(3, lambda i, c, b, a: [b * 3, a * 2, x * 1], idle, idle, idle)
    return run(grad(last, x))


@fault(got=None, right=12.0)
def two_gradients():
    x, w = data("x", 2), data("w", 3)
    (h,) = repeat(2, lambda i, h: [h * w], x)
    grad(h, x)
    return run(grad(h, w))


@fault(got=3.0, right=12.0)
def seed_through_loop():
    x = data("x", 3)
    (y,) = repeat(2, lambda i, y: [y * 2], x)
    return run(grad(y, x, target_gradients=x))


@fault(got="RuntimeError", right=4.0)
def loop_in_loop():
    def outer(i, h):
        total = paddle.zeros([])
        total.stop_gradient = False
        return repeat(2, lambda j, total: [total + h], total)

    x = data("x", 2)
    (h,) = repeat(2, outer, x)
    return run(grad(h, x))


@fault(got={"RuntimeError", "ValueError"}, right=2.0)
def idle_loop_under_minimize():
    w = parameter(3)
    (h,) = repeat(0, lambda i, h: [h * w], data("x", 2))
    paddle.optimizer.Momentum(0.5).minimize(h)
    return run(h)


@fault(got="ValueError", right=3.0)
def sparse_gradient_of_branch():
    table, ids, p = parameter(3, [2, 1]), data("ids", [1], "int64"), data("p", True, "bool")
    loss = cond(p, lambda: F.embedding(ids, table, sparse=True).sum(), lambda: table.sum())
    paddle.optimizer.SGD(0.5).minimize(loss)
    return run(loss)


@fault(got=11.0, right=1.0)
def array_slot_overwritten():
    x, y, zero = data("x", 2), data("y", 3), index(0)
    array = array_write(x, zero, create_array("float32"))
    first = array_read(array, zero)
    array_write(y, zero, array)
    return run(grad(first + 10 * array_read(array, zero), x))


@fault(got="RuntimeError", right=0.0)
def unread_element():
    x, y = data("x", 2), data("y", 3)
    array = array_write(y, index(1), array_write(x, index(0)))
    return run(paddle.static.gradients(array_read(array, index(1)), [x, y])[0])


@fault(got={"RuntimeError", "ValueError"}, right=3.0)
def array_yielded_by_branch():
    x = data("x", 2)
    array = cond(x > 0, lambda: array_write(x * 3, index(0)), lambda: array_write(x * 5, index(0)))
    return run(grad(array_read(array, index(0)), x))


@fault(got=[[3], [3]], right=[[3], [1]])
def array_outlives_its_step():
    x, trips, array = data("x", 2), data("trips", 3, "int64"), create_array("float32")
    while_loop(
        lambda i, _: i < trips, lambda i, a: [i + 1, array_write(x, i, a)], [index(0), array]
    )
    length, executor = paddle.tensor.array_length(array), paddle.static.Executor()
    feeds = [FEED, {**FEED, "trips": FEED["trips"] // 3}]
    return [executor.run(feed=feed, fetch_list=[length])[0].tolist() for feed in feeds]


confirm()
