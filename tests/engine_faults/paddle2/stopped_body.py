"""A body that yields a constant stops the gradient of the carry's earlier values."""

import paddle
from _static import data, grad, repeat, report, run

x = data("x", 3)
_, y = repeat(1, lambda i, boost, y: [paddle.ones([]), y * boost], x * x, x)
report(run(grad(y, x)), fault=9.0, right=27.0)
