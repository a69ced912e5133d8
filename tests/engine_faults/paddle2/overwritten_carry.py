"""A carry that each trip overwrites gets the gradient of every trip."""

from _static import data, grad, repeat, report, run

start = data("start", 1)
_, x = repeat(3, lambda i, a, x: [a + 1, a * a], start, data("x", 5))
report(run(grad(x, start)), fault=12.0, right=6.0)
