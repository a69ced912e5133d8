"""In a branch that computes nothing itself, the gradient of an outer value is None."""

from _static import data, grad, report
from paddle.static.nn import cond


def slope():
    report(grad(y, x), fault=None, right="a value, 4.0")


x = data("x", 2)
y = x * x
cond(x > 0, slope, None)
