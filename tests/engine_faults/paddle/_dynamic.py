"""The boilerplate of `to_static`, for the scripts beside it."""

import numpy as np
import paddle


def converted(function, *specs):
    return paddle.jit.to_static(function, list(specs) or None, full_graph=True)


def tensor(value):
    return paddle.to_tensor(np.array(value, "float32"), stop_gradient=False)


def rounded(result):
    return None if result is None else result.numpy().astype("float64").round(4).tolist()


def value(function, x):
    return rounded(function(tensor(x)))


def gradient(function, x):
    x = tensor(x)
    function(x).backward()
    return rounded(x.grad)
