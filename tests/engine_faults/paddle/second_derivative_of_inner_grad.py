"""Differentiating a gradient that was taken in a branch misses a term."""

from _static import data, grad, report, run
from paddle.static.nn import cond


def outer():
    b = a * 3
    return cond(x > 1, lambda: grad(b * x, x), lambda: b * 0)


x = data("x", 2)
a = x * x
dx = cond(x > 0, outer, lambda: a * 0)
report(run(grad(dx, x)), fault=24.0, right=36.0)
