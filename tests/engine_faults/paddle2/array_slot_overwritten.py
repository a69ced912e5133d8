"""An element that was overwritten still gets the gradient of later reads."""

import paddle
from _static import data, grad, report, run
from paddle.tensor import array_read, array_write, create_array

x, y, zero = data("x", 2), data("y", 3), paddle.zeros([], "int64")
a = array_write(x, zero, create_array("float32"))
first = array_read(a, zero)
array_write(y, zero, a)
report(run(grad(first + 10 * array_read(a, zero), x)), fault=11.0, right=1.0)
