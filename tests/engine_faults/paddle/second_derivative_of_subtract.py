"""A second derivative loses the term that passes through a subtraction from a constant."""

import paddle
from _static import data, grad, report, run

x, c = data("x", 3), paddle.full([], 2.0)
report(run(grad(grad(x * (c - x), x), x)), fault=-1.0, right=-2.0)
