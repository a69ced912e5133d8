"""Single ops that give wrong values or gradients."""

import numpy as np
import paddle
import paddle.nn.functional as F
from _static import alone, data, grad, report


def relu_of_nan():
    return F.relu(data("x", np.nan))


def log_softmax_is_clipped():
    return F.log_softmax(data("x", [0, -1000]))


def cross_entropy_is_clipped():
    return F.softmax_with_cross_entropy(data("x", [[0, -1000]]), data("label", [[1]], "int64"))


def integer_added_as_float():
    return data("x", 2, "int64") + (2**53 + 1)


def integer_power_as_float():
    return data("x", 3, "int64") ** data("y", 35, "int64")


def scale_is_float32():
    return data("x", 1, "float64") * 0.1


def equal_has_a_tolerance():
    return paddle.equal(data("x", 1e-20), data("y", 2e-20))


def gradient_crosses_integers():
    x = data("x", 2.5)
    return grad(x.astype("int64").astype("float32") * x, x)


def prod_gradient_divides_by_zero():
    x = data("x", [2, 0, 5])
    return grad(paddle.prod(x), x)


for function, fault, right in [
    (relu_of_nan, 0.0, np.nan),
    (log_softmax_is_clipped, [0.0, -64.0], [0.0, -1000.0]),
    (cross_entropy_is_clipped, [[64.0]], [[1000.0]]),
    (integer_added_as_float, 2**53 + 2, 2**53 + 3),
    (integer_power_as_float, 3**35 - 3, 3**35),
    (scale_is_float32, float(np.float32(0.1)), 0.1),
    (equal_has_a_tolerance, True, False),
    (gradient_crosses_integers, 4.0, 2.0),
    (prod_gradient_divides_by_zero, [0.0, np.nan, 0.0], [0.0, 10.0, 0.0]),
]:
    print(function.__name__, end=": ")
    report(alone(function), fault=fault, right=right)
