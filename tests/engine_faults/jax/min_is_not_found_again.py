"""With two XLA flags, the gradient of min is lost: no element equals the minimum in the backward.

It needs a CPU with fused multiply-add and an operand whose rounding that changes.
"""

import os
import sys

os.environ["XLA_FLAGS"] = "--xla_backend_optimization_level=0 --xla_cpu_use_fusion_emitters=false"

import jax
import jax.numpy as jnp

gradient = jax.jit(jax.grad(lambda x, b: jnp.min(x * (2 - b * b), axis=0).sum()))
x = jnp.array([[-2.0, 3], [4, -5], [6, -7]])
for b in (k / 100 for k in range(123, 20, -1)):
    if (got := float(gradient(x, jnp.array([b, 0.31]))[0, 0])) == 0:
        break
print(f"got {got}, right {2 - b * b:.4f}")
sys.exit(got != 0)
