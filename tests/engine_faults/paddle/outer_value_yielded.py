"""A branch's result shares the buffer of the outer value that it yields, and is overwritten."""

from _static import data, report, run
from paddle.static.nn import cond

x, p = data("x", 3), data("p", True, "bool")
y = cond(p, lambda: x, lambda: x + 1)
report(run(y * 2 + x), fault=12.0, right=9.0)
