"""Under shard_map, the backward of a cond sums a replicated value's gradient inside each branch.

Devices that take different branches then wait for each other in different all-reduces. The program
itself has no collective.
"""

import os
import threading

import jax
import jax.numpy as jnp
from jax import P, lax

jax.config.update("jax_num_cpu_devices", 2)
mesh = jax.sharding.Mesh(jax.devices(), "i")


@jax.shard_map(mesh=mesh, in_specs=(P("i"), P()), out_specs=P("i"))
def f(x, w):
    return lax.cond(x[0] > 0, lambda: x * x * w, lambda: x * w * w)


gradient = jax.jit(jax.grad(lambda w, x: f(x, w).sum()))
print("in the same branch:", gradient(3.0, jnp.array([1.0, 2.0])))

# The function is compiled by now, and has two elements to compute.
apart = threading.Thread(target=lambda: float(gradient(3.0, jnp.array([1.0, -2.0]))))
apart.start()
apart.join(timeout=3)
print(f"in different ones: got {'no' if apart.is_alive() else 'an'} answer, right -11", flush=True)
os._exit(not apart.is_alive())  # An ordinary exit would wait for the devices.
