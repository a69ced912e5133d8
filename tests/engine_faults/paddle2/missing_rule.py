"""An op with no gradient rule silently contributes zero."""

import paddle
from _static import data, grad, report, run

x = data("x", 3)
report(run(grad(paddle.nextafter(x, x) + x, x)), fault=1.0, right="2.0 or an error")
