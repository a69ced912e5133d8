"""Faults of single ops and of seeds in the legacy IR."""

import numpy as np
import paddle
import paddle.nn.functional as F
from _faults import confirm, fault
from _static import data, grad, parameter, run, stored


@fault(got=6.0, right=186.0)
def target_feeds_target():
    x = data("x", 3)
    u = x * x
    seeds = [paddle.full([], 1.0), paddle.full([], 10.0)]
    return run(grad([u, 3 * u], x, target_gradients=seeds))


@fault(got=[[1.0], [1.0]], right=[[1.0], [8.0]])
def gather_along_inner_axis():
    x = data("x", [[1], [1]])
    rows = paddle.gather(x, data("index", [0], "int64"), axis=1)
    return run(grad(rows, x, target_gradients=data("seed", [[1], [8]])))


@fault(got=np.nan, right=0.0)
def power_of_zero():
    exponent = data("exponent", 2)
    return run(grad(paddle.pow(data("x", 0), exponent), exponent))


@fault(got=1.0, right=np.nan)
def maximum_drops_nan():
    return run(paddle.maximum(data("x", np.nan), data("y", 1)))


@fault(got=None, right=[[10.0]])
def matmul_twice():
    a, b = data("a", [[2]]), data("b", [[3]])
    da = grad(a @ b, a, target_gradients=data("seed", [[5]]))
    return run(grad(da, b, target_gradients=a))


@fault(got=0.62, right=0.5)
def sparse_adam():
    loss = paddle.sum(F.embedding(data("ids", [0], "int64"), parameter(1, [1, 1]), sparse=True))
    paddle.optimizer.Adam(1.0, 0.5, 0.75, epsilon=1.0).minimize(loss)
    run(loss)
    return round(stored()[0][0], 2)


@fault(got="RuntimeError", right=[0.0])
def scale_without_bias():
    x, scale = data("x", [[1], [3]]), data("scale", [2])
    y = F.batch_norm(x, paddle.zeros([1]), paddle.ones([1]), scale, training=True)
    return run(grad(y, scale))


@fault(got="RuntimeError", right=[2.0])
def two_readers():
    batches = [paddle.static.data(name, [1], "float32") for name in "ab"]
    loaders = [
        paddle.base.io.DataLoader.from_generator(
            [batch], 2, use_double_buffer=False, iterable=False
        )
        for batch in batches
    ]
    for loader in loaders:
        loader.set_batch_generator(lambda: iter([[np.ones(1, "float32")]]))
        loader.start()
    return run(batches[0] + batches[1])


@fault(got=11.125, right=13.125)
def third_derivative_of_product():
    x = data("x", 0.5)
    inner = x * x * x
    return run(grad(grad(grad(inner * inner * x, x), x), x))


@fault(got="RuntimeError", right=21.0)
def seed_for_pylayer():
    x = data("x", 2)
    y = paddle.static.nn.static_pylayer(lambda x: x * x, [x], lambda seed: 7 * seed)
    return run(grad(y, x, target_gradients=data("seed", 3)))


confirm()
