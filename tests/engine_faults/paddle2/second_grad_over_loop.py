"""A second gradient over one loop finds nothing."""

from _static import data, grad, repeat, report, run

x, w = data("x", 2), data("w", 3)
(h,) = repeat(2, lambda i, h: [h * w], x)
grad(h, x)
report(run(grad(h, w)), fault=None, right=12.0)
