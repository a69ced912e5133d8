"""minimize does not find a parameter that was created in a branch."""

import numpy as np
import paddle
from _static import data, report, run
from paddle.static.nn import cond


def scaled():
    three = paddle.nn.initializer.Constant(3)
    return x * paddle.static.create_parameter([], "float32", "w", default_initializer=three)


x = data("x", 2)
paddle.optimizer.SGD(0.5).minimize(loss := cond(x > 0, scaled, lambda: x * x))
run(loss)
report(np.array(paddle.static.global_scope().find_var("w").get_tensor()), fault=3.0, right=2.0)
