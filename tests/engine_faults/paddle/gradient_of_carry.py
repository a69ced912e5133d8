"""Inside a loop, the gradient of a carry is that of one of its uses, not their sum."""

from _static import data, grad, repeat, report, run

x = data("x", 3)
(g,) = repeat(1, lambda i, v: [grad(v * v, v)], x)
report(run(g), fault=3.0, right=6.0)
