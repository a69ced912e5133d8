"""A branch inside a loop passes no gradient."""

from _static import data, grad, repeat, report, run
from paddle.static.nn import cond

x = data("x", 2)
(v,) = repeat(2, lambda i, v: [cond(i < 1, lambda: v * 3, lambda: v * v)], x * 1)
report(run(grad(v, x)), fault=0.0, right=36.0)
