"""Single ops that are wrong in Paddle 2 and right in Paddle 3."""

import numpy as np
import paddle
import paddle.nn.functional as F
from _static import alone, data, grad, report


def gather_gradient_repeats_the_first_row():
    x = data("x", [[1], [1]])
    rows = paddle.gather(x, data("index", [0], "int64"), axis=1)
    return grad(rows, x, target_gradients=data("seed", [[1], [8]]))


def remainder_has_no_gradient():
    x = data("x", 7)
    return grad(x % data("y", 4) + x, x)


def maximum_drops_nan():
    return paddle.maximum(data("x", np.nan), data("y", 1))


def float16_is_truncated():
    return data("x", 2051).astype("float16").astype("float32")


def bfloat16_is_truncated():
    return data("x", 259).astype("bfloat16").astype("float32")


def second_gradient_of_matmul_is_lost():
    a, b = data("a", [[2]]), data("b", [[3]])
    da = grad(a @ b, a, target_gradients=data("seed", [[5]]))
    return grad(da, b, target_gradients=a)


def sparse_adam_takes_a_short_step():
    one = paddle.nn.initializer.Constant(1)
    table = paddle.static.create_parameter([1, 1], "float32", default_initializer=one)
    rows = F.embedding(data("ids", [0], "int64"), table, sparse=True)
    paddle.optimizer.Adam(1.0, 0.5, 0.75, epsilon=1.0).minimize(paddle.sum(rows))
    return paddle.round(table * 100)


for function, fault, right in [
    (gather_gradient_repeats_the_first_row, [[1.0], [1.0]], [[1.0], [8.0]]),
    (remainder_has_no_gradient, 1.0, 2.0),
    (maximum_drops_nan, 1.0, np.nan),
    (float16_is_truncated, 2050.0, 2052.0),
    (bfloat16_is_truncated, 258.0, 260.0),
    (second_gradient_of_matmul_is_lost, None, [[10.0]]),
    (sparse_adam_takes_a_short_step, [[62.0]], [[50.0]]),
]:
    print(function.__name__, end=": ")
    report(alone(function), fault=fault, right=right)
