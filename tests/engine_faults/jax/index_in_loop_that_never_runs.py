"""A loop over an empty vector raises while its body is traced, though it takes no trip."""

import sys

import jax.numpy as jnp
from jax import lax

x = jnp.zeros(0)
try:
    got = float(lax.fori_loop(0, len(x), lambda i, total: total + jnp.take(x, i), 0.0))
except IndexError as error:
    got = repr(error)
print(f"the sum of no elements, by a loop: got {got}, right 0.0")
sys.exit(got == 0)
