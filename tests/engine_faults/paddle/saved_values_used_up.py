"""What a loop saved serves one backward, so only a later loop's first trip can differentiate it."""

from _static import data, grad, repeat, report, run

x = data("x", 2)
(cube,) = repeat(2, lambda i, h: [h * x], x)
(last,) = repeat(2, lambda i, last: [grad(cube + x, x)], x * 0)
report(run(last), fault=2.0, right=13.0)
