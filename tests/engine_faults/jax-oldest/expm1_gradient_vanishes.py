"""The gradient of expm1 is its result plus 1, which is 0 once the result rounds to -1."""

import math
import sys

import jax
import jax.numpy as jnp

got = float(jax.grad(jnp.expm1)(-40.0))
print(f"gradient of expm1 at -40: got {got}, right {math.exp(-40):.3g}")
sys.exit(got != 0)
