"""Under shard_map, a cond on a varying predicate is typed as the same on every device.

So the gradient of a replicated value is the first device's, times the number of devices.
"""

import sys

import jax
import jax.numpy as jnp
from jax import P, lax

jax.config.update("jax_num_cpu_devices", 2)
mesh = jax.sharding.Mesh(jax.devices(), "i")


def gradient(check_vma):
    @jax.shard_map(mesh=mesh, in_specs=(P("i"), P()), out_specs=P("i"), check_vma=check_vma)
    def f(x, w):
        return lax.cond(x[0] > 0, lambda: 7 * w, lambda: w * w)[None]

    return float(jax.jit(jax.grad(lambda w: f(jnp.array([1.0, -1.0]), w).sum()))(5.0))


got, unchecked = gradient(check_vma=True), gradient(check_vma=False)
print(f"d(7w + w * w)/dw at 5: got {got}, right 17.0; with check_vma=False, {unchecked}")
sys.exit(got == 17 or unchecked != 17)
