"""Compares a function under `to_static` with the same function in the dynamic graph."""

import numpy as np
import paddle
from _static import outcome, report

paddle.disable_static()


def tensor(value):
    return paddle.to_tensor(np.array(value, "float32"), stop_gradient=False)


def converted(function):
    return paddle.jit.to_static(function, full_graph=True)


def rounded(result):
    return None if result is None else result.numpy().astype("float64").round(4).tolist()


def value(function, *inputs):
    return rounded(function(*map(tensor, inputs)))


def gradient(function, x, *others):
    x = tensor(x)
    function(x, *map(tensor, others)).backward()
    return rounded(x.grad)


def compare(observe, function, *inputs, fault):
    """The right result is that of the dynamic graph."""
    print(function.__name__, end=": ")
    right = outcome(lambda: observe(function, *inputs))
    report(outcome(lambda: observe(converted(function), *inputs)), fault=fault, right=right)
