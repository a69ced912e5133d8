"""A loop that takes the element at an argmax compiles to a select that fails the verifier.

JAX only writes the module, which has some hundred lines.
"""

import sys

import jax
import jax.numpy as jnp
from _modules import error_of

jax.config.update("jax_enable_x64", True)


def product(rows, values):
    def trip(i, total):
        return total * jnp.take(values, jnp.argmax(rows[i]))

    return jax.lax.fori_loop(0, 2, trip, jnp.float32(1))


arguments = (jax.ShapeDtypeStruct(shape, "float32") for shape in [(2, 2), (2,)])
said = error_of(jax.jit(product).lower(*arguments).as_text())
print(said[:200])
sys.exit("'arith.select' op failed to verify" not in said)
