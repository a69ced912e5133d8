"""Carries are assigned one after another, so a swap loses one of them."""

from _static import data, repeat, report, run

a, b = repeat(1, lambda i, a, b: [b, a], data("x", 1), data("y", 2))
report(run(b), fault=2.0, right=1.0)
