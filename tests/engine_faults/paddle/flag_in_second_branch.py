"""A stop_gradient flag on what the second branch yields is ignored."""

from _static import data, grad, report, run
from paddle.static.nn import cond


def flagged_cube():
    y = x * x * x
    y.stop_gradient = True
    return y


x, p = data("x", 2), data("p", False, "bool")
report(run(grad(cond(p, lambda: x * x, flagged_cube) + x, x)), fault=13.0, right=1.0)
