"""Building a loop whose carries swap places aborts the process."""

import signal

from _static import data, exit_code, grad, repeat, report


def build():
    x, y = data("x", 1), data("y", 2)
    a, b = repeat(3, lambda i, a, b: [b, a], x, y)
    grad(a + 10 * b, x)


report(exit_code(build), fault=-signal.SIGABRT, right=0)
