"""Functions that are right under `to_static`, or refused, until their ops are decomposed."""

import numpy as np
import paddle
import paddle.nn.functional as F
from _dynamic import converted, gradient, value
from _faults import confirm, fault

paddle.base.core._set_prim_all_enabled(True)
paddle.set_flags({"FLAGS_prim_enable_dynamic": True})


def batch_norm(x, *affine):
    return F.batch_norm(x, paddle.zeros([1]), paddle.ones([1]), *affine, training=True, epsilon=0.0)


@fault(got="ValueError", right=[[0.0], [0.0]])
def batch_norm_in_branch():
    def forward(x):
        if x.sum() > 0:
            x = batch_norm(x)
        return x

    return gradient(converted(forward), [[1], [3]])


@fault(got=[np.nan], right=[0.0])
def empty_batch():
    def forward(x):
        scale = paddle.ones([1])
        scale.stop_gradient = False
        return paddle.grad(batch_norm(x, scale, paddle.zeros([1])), scale)[0].detach()

    return value(converted(forward), np.zeros([0, 1]))


@fault(got="ValueError", right=[])
def concat_with_empty():
    def forward(x):
        return paddle.concat([paddle.zeros([1]), x])

    return gradient(converted(forward, paddle.static.InputSpec([None])), [])


@fault(got=[[-1.41, -0.67, 0.8]], right=[[0.0, 0.0, 0.0]])
def layer_norm_twice():
    def forward(x):
        # The squares of the normalized values always sum to their count.
        y = F.layer_norm(x, [3], epsilon=0.0)
        (slope,) = paddle.grad(y * y, x)
        return paddle.grad(slope * paddle.to_tensor([1.0, 0.0, 0.0]), x)[0].detach()

    return np.round(value(converted(forward), [[1, 2, 4]]), 2).tolist()


@fault(got=[8.0, 2.0, 0.0], right=[8.0, 7.0, 5.0])
def prod_twice():
    def forward(x):
        (slope,) = paddle.grad(paddle.prod(x), x)
        return paddle.grad(slope, x)[0].detach()

    return value(converted(forward), [2, 3, 5])


@fault(got=np.nan, right=0.0)
def power_of_zero():
    def forward(exponent):
        return paddle.pow(paddle.zeros([]), exponent)

    return gradient(converted(forward), 2)


confirm()
