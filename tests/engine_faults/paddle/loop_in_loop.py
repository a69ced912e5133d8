"""A loop inside a loop loses a part of the gradient."""

import paddle
from _static import data, grad, repeat, report, run


def outer(i, h):
    _, h = paddle.static.nn.while_loop(lambda j, h: j < 2, lambda j, h: [j + 1, h * x], [i, h])
    return [h + x]


x = data("x", 2)
(h,) = repeat(3, outer, x)
report(run(grad(h, x)), fault=13.0, right=38.0)
