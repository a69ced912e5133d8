"""The oracle's values and derivatives far from zero, against arbitrary precision."""

import mpmath
import numpy as np
import pytest
from mpmath import exp, log, mpf

import gradspec
from gradspec.ir.table import GROUPS
from gradspec.ir.types import FLOATS
from gradspec_backends.eager import Eager

BOTH_SIDES = (-300, -40, -19, -1e-9, 1e-30, 0.3, 19, 40, 300)
POSITIVE = (1e-60, 1e-9, 0.3, 1e9, 1e60)

# The text in the language, the same function for mpmath, and where to compare them.
FUNCTIONS = {
    "exp(x)": (exp, BOTH_SIDES),
    "expm1(x)": (mpmath.expm1, BOTH_SIDES),
    "log(x)": (log, POSITIVE),
    "log1p(x)": (mpmath.log1p, (-1 + 1e-9, *POSITIVE)),
    "sqrt(x)": (mpmath.sqrt, POSITIVE),
    "sin(x)": (mpmath.sin, (*BOTH_SIDES, 1e15)),
    "cos(x)": (mpmath.cos, (*BOTH_SIDES, 1e15)),
    "tanh(x)": (mpmath.tanh, BOTH_SIDES),
    "sigmoid(x)": (lambda x: 1 / (1 + exp(-x)), BOTH_SIDES),
    "gelu(x)": (lambda x: x * mpmath.ncdf(x), (-30, -10, -1e-9, 0.3, 10, 30)),
    "3 / x": (lambda x: 3 / x, POSITIVE),
    "x ** 2.5": (lambda x: x**2.5, POSITIVE),
    "2 ** x": (lambda x: 2**x, BOTH_SIDES),
    "softmax(x * [1, 0, 0])[0]": (lambda x: exp(x) / (exp(x) + 2), BOTH_SIDES),
    "softmax(x * [1, 0, 0])[1]": (lambda x: 1 / (exp(x) + 2), BOTH_SIDES),
    "log_softmax(x * [1, 0, 0])[0]": (lambda x: x - log(exp(x) + 2), BOTH_SIDES),
    "cross_entropy(x * [1, 0, 0], 1)": (lambda x: log(exp(x) + 2), BOTH_SIDES),
}
DERIVATIVES = "d1 = grad(d0, x)\nd2 = grad(d1, x)\nd3 = grad(d2, x)"
ORDERS = ["d0", "d1", "d2", "d3"]


def compiled(source, outputs):
    return Eager().compile(gradspec.parse(source, outputs=outputs, dtype="f64"))


@pytest.mark.parametrize("expression", FUNCTIONS)
def test_three_derivatives_keep_their_digits(expression):
    function, points = FUNCTIONS[expression]
    executable = compiled(f"x = data(float)\nd0 = {expression}\n{DERIVATIVES}", ORDERS)
    for x in points:
        found = executable.run({"x": np.array(float(x))}, ORDERS)
        with mpmath.workdps(300):
            exact = [float(d) for d in mpmath.diffs(function, mpf(x), 3)]
        actual = [found[name] for name in ORDERS]
        np.testing.assert_allclose(actual, exact, rtol=1e-11, atol=0, err_msg=f"at {x}")


def test_every_smooth_elementwise_op_of_floats_is_compared():
    compared = {text.partition("(")[0] for text in FUNCTIONS} | {"divide"}
    of_floats = {
        signature.name
        for signature in GROUPS["Elementwise"]
        if signature.operands[0].dtypes == FLOATS
    }
    assert of_floats - compared == {"isnan", "isfinite"}


def test_the_gradient_of_a_product_that_underflows():
    executable = compiled("x = data(float[3])\ndx = grad(prod(x), x)", ["dx"])
    found = executable.run({"x": np.array([1e-200, 1e-200, 3])}, ["dx"])
    np.testing.assert_allclose(found["dx"], [3e-200, 3e-200, 0], rtol=1e-15, atol=0)
