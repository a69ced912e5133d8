"""A value that a region both yields and uses loses a part of its gradient."""

from _static import data, grad, report, run
from paddle.static.nn import cond


def square_and_cube():
    square = x * x
    return [square, square * x]


x = data("x", 2)
a, b = cond(x > 0, square_and_cube, lambda: [x * 5, x * 7])
report(run(grad(a + 10 * b, x)), fault=44.0, right=124.0)
