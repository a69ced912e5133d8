"""Of a target that is listed twice, only the last seed counts."""

import paddle
from _static import data, grad, report, run

x = data("x", 3)
y = x * x
seeds = [paddle.full([], 1.0), paddle.full([], 10.0)]
report(run(grad([y, y], x, target_gradients=seeds)), fault=60.0, right=66.0)
