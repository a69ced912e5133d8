"""A gradient inside a branch does not reach an input through an op outside it."""

from _static import data, grad, report
from paddle.static.nn import cond


def slope():
    report(grad(doubled * 3, x), fault=None, right="a value, 6.0")


x = data("x", 1)
doubled = x * 2
cond(x > 0, slope, None)
