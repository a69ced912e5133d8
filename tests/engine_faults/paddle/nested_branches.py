"""A value that only an inner branch uses gets no gradient."""

import paddle
from _static import data, report, run
from paddle.static.nn import cond


def outer():
    h = x * w
    return cond(w > 0, lambda: h * x, lambda: h * w)


x, w = data("x", 2), data("w", 3)
y = cond(x > 0, outer, lambda: cond(w > 0, lambda: x * 5, lambda: w * 7))
dx, dw = paddle.static.gradients(y, [x, w])
report(run(dx), fault=6.0, right=12.0)
