"""Two results of a branch that are one value share a buffer, which is then overwritten."""

from _static import data, report, run
from paddle.static.nn import cond

x, p = data("x", [1, 2]), data("p", True, "bool")
a, b = cond(p, lambda: [x * 3] * 2, lambda: [x + 1, x * 2])
report(run(a * 2 + b * 3), fault=[36.0, 72.0], right=[15.0, 30.0])
