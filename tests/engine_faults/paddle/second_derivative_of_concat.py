"""Building the second derivative of a concat crashes if one operand stops gradients."""

import signal

import paddle
from _static import data, exit_code, grad, report


def build():
    x, s = data("x", [1, 2]), data("s", [3])
    x.stop_gradient = True
    y = paddle.concat([x, s])
    grad(grad(y * y, s), s)


report(exit_code(build), fault=-signal.SIGSEGV, right=0)
