"""A seed may be freed too early if it is also an operand that the backward needs only the shape of.

The outcome varies from run to run, so this tries many times.
"""

from _static import alone, data, grad, report


def gradient():
    x = data("x", 3)
    return grad(x + x, x, target_gradients=[x])


def attempt():
    try:
        return alone(gradient)
    except RuntimeError as error:
        if "Tensor holds no memory" not in str(error):
            raise
        return "a freed tensor"


wrong = (got for got in (attempt() for _ in range(1000)) if got != 6)
report(next(wrong, 6.0), fault="a freed tensor", right=6.0)
