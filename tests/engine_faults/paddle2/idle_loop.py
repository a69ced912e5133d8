"""What a loop of no trips captures has no gradient to fetch."""

import paddle
from _static import data, repeat, report, run

x, w = data("x", 2), data("w", 3)
(h,) = repeat(0, lambda i, h: [h * w], x)
report(run(paddle.static.gradients(h, [x, w])[1]), fault=None, right=0.0)
