"""An element of rank 0 that is read from an array is declared with rank 1."""

import paddle
from _static import data, report

first = paddle.zeros([], "int64")
array = paddle.tensor.array_write(data("x", 2), first)
report(list(paddle.tensor.array_read(array, first).shape), fault=[-1], right=[])
