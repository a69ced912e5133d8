"""In float64, Adam's betas pass through float32 in some places and not in others."""

import numpy as np
import paddle
from _static import report

one = paddle.nn.initializer.Constant(1)
w = paddle.static.create_parameter([], "float64", name="w", default_initializer=one)
paddle.optimizer.Adam(0.25, epsilon=0.0).minimize(w * w)
executor = paddle.static.Executor()
executor.run(paddle.static.default_startup_program())
executor.run()
stored = np.array(paddle.static.global_scope().find_var("w").get_tensor())
report(round(float(stored), 7), fault=0.7499983, right=0.75)
