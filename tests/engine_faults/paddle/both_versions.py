"""Faults of the static graph that Paddle 3 shares with Paddle 2."""

import numpy as np
import paddle
from _faults import confirm, fault
from _static import FEED, data, grad, parameter, repeat, run, stored
from paddle.static.nn import cond


@fault(got=0.0, right=36.0)
def branch_in_loop():
    x = data("x", 2)
    (v,) = repeat(2, lambda i, v: [cond(i < 1, lambda: v * 3, lambda: v * v)], x * 1)
    return run(grad(v, x))


@fault(got="SIGSEGV", right="an error")
def vector_fed_to_scalar():
    y = data("x", 3) * 2
    FEED["x"] = np.ones(1, "float32")
    return run(y)


@fault(got=2**53 + 2, right=2**53 + 3)
def integer_added_as_float():
    return run(data("x", 2, "int64") + (2**53 + 1))


@fault(got=float(np.float32(0.1)), right=0.1)
def scale_is_float32():
    return run(data("x", 1, "float64") * 0.1)


@fault(got=0.7499983, right=0.75)
def adam_betas_are_float32():
    w = parameter(1, dtype="float64")
    loss = w * w
    paddle.optimizer.Adam(0.25, epsilon=0.0).minimize(loss)
    run(loss)
    return round(stored(), 7)


@fault(got=4.0, right=2.0)
def gradient_crosses_integers():
    x = data("x", 2.5)
    return run(grad(x.astype("int64").astype("float32") * x, x))


@fault(got=[0.0, np.nan, 0.0], right=[0.0, 10.0, 0.0])
def prod_gradient_at_zero():
    x = data("x", [2, 0, 5])
    return run(grad(paddle.prod(x), x))


@fault(got=0.0, right=4.25e-18)
def expm1_gradient_in_the_tail():
    x = data("x", -40)
    return run(grad(paddle.expm1(x), x))


@fault(got="ValueError", right=[1.0, 2.0])
def where_of_dynamic_sizes():
    FEED.update(chosen=np.array([True, False]), x=np.ones(1, "float32"))
    chosen, x = paddle.static.data("chosen", [-1], "bool"), paddle.static.data("x", [-1])
    return run(paddle.where(chosen, x, x * 2))


confirm()
