"""Functions that are right under `to_static`, or refused, until their ops are decomposed."""

import numpy as np
import paddle
import paddle.nn.functional as F
from _dynamic import compare, converted, gradient, outcome, report, value

paddle.base.core._set_prim_all_enabled(True)
paddle.set_flags({"FLAGS_prim_enable_dynamic": True})


def batch_norm(x):
    return F.batch_norm(x, paddle.zeros([1]), paddle.ones([1]), training=True, epsilon=0.0)


def batch_norm_in_branch(x):
    if x.sum() > 0:
        x = batch_norm(x)
    return x


def empty_batch(x):
    scale, bias = paddle.ones([1]), paddle.zeros([1])
    scale.stop_gradient = False
    y = F.batch_norm(x, paddle.zeros([1]), paddle.ones([1]), scale, bias, training=True)
    return paddle.grad(y, scale)[0].detach()


def concat_with_empty(x):
    return paddle.concat([paddle.zeros([1]), x])


def layer_norm_twice(x):
    """The normalized values' squares always sum to the count, so this is 0."""
    y = F.layer_norm(x, [3], epsilon=0.0)
    (slope,) = paddle.grad(y * y, x)
    return paddle.grad(slope * paddle.to_tensor([1.0, 0.0, 0.0]), x)[0].detach()


def prod_twice(x):
    (slope,) = paddle.grad(paddle.prod(x), x)
    return paddle.grad(slope, x)[0].detach()


def check(function, x, fault, right):
    print(function.__name__, end=": ")
    report(outcome(lambda: value(converted(function), x)), fault=fault, right=right)


compare(gradient, batch_norm_in_branch, [[1], [3]], fault="ValueError")
check(empty_batch, np.zeros([0, 1]), fault=[np.nan], right=[0.0])
dynamic = paddle.jit.to_static(
    concat_with_empty, [paddle.static.InputSpec([None])], full_graph=True
)
print("concat_with_empty", end=": ")
report(outcome(lambda: gradient(dynamic, [])), fault="ValueError", right=[])
check(layer_norm_twice, [[1, 2, 4]], fault=[[-1.4082, -0.6735, 0.7959]], right=[[0.0, 0.0, 0.0]])
check(prod_twice, [2, 3, 5], fault=[8.0, 2.0, 0.0], right=[8.0, 7.0, 5.0])
