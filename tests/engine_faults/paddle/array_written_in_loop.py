"""Elements that a loop writes to an array pass no gradient."""

import paddle
from _static import data, grad, report, run
from paddle.tensor import array_write, create_array


def trip(h, outputs, i):
    h = h * x
    return [h, array_write(h, i, outputs), i + 1]


x, outputs = data("x", 2), create_array("float32")
outputs.stop_gradient = False
carries = [x * 1, outputs, paddle.zeros([], "int64")]
_, outputs, _ = paddle.static.nn.while_loop(lambda h, outputs, i: i < 2, trip, carries)
stacked, _ = paddle.tensor.manipulation.tensor_array_to_tensor(outputs, 0, use_stack=True)
report(run(grad(stacked, x)), fault=0.0, right=16.0)
