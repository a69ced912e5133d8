"""Whether a branch's result stops gradients is decided by the first branch alone."""

from _static import data, grad, report, run
from paddle.static.nn import cond

x, p = data("x", 3), data("p", False, "bool")
y = cond(p, lambda: (x * x).detach(), lambda: x * x)
report(run(grad(y * x, x)), fault=9.0, right=27.0)
