"""minimize inside a loop leaves the parameter as it was."""

import paddle
from _static import repeat, report, run


def descend(i):
    paddle.optimizer.SGD(0.25).minimize(w * w)
    return []


sixteen = paddle.nn.initializer.Constant(16)
w = paddle.static.create_parameter([], "float32", default_initializer=sixteen)
repeat(2, descend)
report(run(w), fault=16.0, right=4.0)
