"""Faults that depend on a race or on the CPU, and so are run only by hand."""

import paddle
from _faults import confirm, fault
from _static import FEED, data, grad, run


@fault(got="RuntimeError", right=6.0)
def seed_is_an_operand():
    for _ in range(1000):
        FEED.clear()
        with paddle.static.program_guard(paddle.static.Program(), paddle.static.Program()):
            x = data("x", 3)
            result = run(grad(x + x, x, target_gradients=[x]))
    return result


@fault(got=[6.25, 17.0], right=[-4.0, -8.0])
def divide_in_bfloat16():
    a, b = data("a", [[1, -3], [5, 2]]), data("b", [2, -0.5])
    quotient = (a.astype("bfloat16") / b.astype("bfloat16")).astype("float32")
    return run(grad(quotient, b, target_gradients=[data("seed", [[1, 2], [3, 4]])]))


confirm()
