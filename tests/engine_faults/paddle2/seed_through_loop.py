"""A seed that is the input itself gives a wrong gradient through a loop."""

from _static import data, grad, repeat, report, run

x = data("x", 3)
(y,) = repeat(2, lambda i, y: [y * 2], x)
report(run(grad(y, x, target_gradients=x)), fault=3.0, right=12.0)
