"""A target's seed is lost if it also feeds another target."""

import paddle
from _static import data, grad, report, run

x = data("x", 3)
u = x * x
seeds = [paddle.full([], 1.0), paddle.full([], 10.0)]
report(run(grad([u, 3 * u], x, target_gradients=seeds)), fault=6.0, right=186.0)
