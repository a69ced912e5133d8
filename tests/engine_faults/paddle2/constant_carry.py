"""A carry that starts as a constant stops gradients on every trip."""

import paddle
from _static import data, grad, repeat, report, run

x = data("x", 2)
(total,) = repeat(3, lambda i, total: [total + x], paddle.zeros([]))
report(run(grad(total + x, x)), fault=1.0, right=4.0)
