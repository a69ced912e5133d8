"""A value that starts two carries gets the wrong gradient."""

from _static import data, grad, repeat, report, run

x = data("x", 3)
a, b = repeat(2, lambda i, a, b: [a * 2, b * b], x, x)
report(run(grad(a + b, x)), fault=216.0, right=112.0)
