"""The copy of an array passes no gradient to the original's elements."""

import paddle
from _static import data, grad, report, run
from paddle.tensor import array_read, array_write, create_array

x, zero, original = data("x", 2), paddle.zeros([], "int64"), create_array("float32")
original.stop_gradient = False
copy = paddle.assign(array_write(x, zero, original))
copy.stop_gradient = False
report(
    run(grad(array_read(copy, zero) + 100 * array_read(original, zero), x)),
    fault=100.0,
    right=101.0,
)
