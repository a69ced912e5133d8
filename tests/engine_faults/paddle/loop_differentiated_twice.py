"""A second gradient over one loop raises or is a segmentation fault, from run to run."""

import paddle
from _static import data, exit_code, grad, report


def build():
    x, w = data("x", 2), data("w", 1.5)
    (h,) = paddle.static.nn.while_loop(lambda h: h < 20, lambda h: [h * h * w], [x])
    grad(h, x)
    grad(h, w)


report("success" if exit_code(build) == 0 else "failure", fault="failure", right="success")
