"""The gradient of a shard_map inside another cannot be lowered if the inner one saves a value."""

import sys

import jax
import jax.numpy as jnp
import numpy as np
from jax import P

jax.config.update("jax_num_cpu_devices", 4)
mesh = jax.sharding.Mesh(np.reshape(jax.devices(), (2, 2)), ("a", "b"))
inner = jax.shard_map(jnp.sin, axis_names={"b"}, in_specs=P("b"), out_specs=P("b"))
outer = jax.shard_map(inner, mesh=mesh, axis_names={"a"}, in_specs=P("a"), out_specs=P("a"))

print("forward:", jax.jit(outer)(jnp.zeros(4)))
try:
    got = str(jax.jit(jax.grad(lambda x: outer(x).sum()))(jnp.zeros(4)))
except ValueError as error:
    got = repr(error)[:160]
print(f"gradient of sin at 0: got {got}, right [1. 1. 1. 1.]")
sys.exit("verifier errors" not in got)
