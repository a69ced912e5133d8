"""An op without a JVP rule raises even though its result is stopped before any use."""

import sys

import jax
from jax import lax

try:
    got = float(jax.grad(lambda x: x * lax.stop_gradient(lax.nextafter(x, x)))(3.0))
except NotImplementedError as error:
    got = repr(error)
print(f"gradient of x * stop_gradient(nextafter(x, x)) at 3: got {got}, right 3.0")
sys.exit(got == 3)
