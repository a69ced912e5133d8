"""Under shard_map, vmap of a cond raises if a branch uses a value that all devices share."""

import sys

import jax
import jax.numpy as jnp
from jax import lax
from jax.sharding import Mesh
from jax.sharding import PartitionSpec as P


def rows(x, w):
    return jax.vmap(lambda v: lax.cond(v > 0, lambda: v * w, lambda: v))(x)


x, w = jnp.array([2.0, -1.0]), jnp.array(3.0)
mesh = Mesh(jax.devices("cpu")[:1], ("i",))
sharded = jax.shard_map(rows, mesh=mesh, in_specs=(P("i"), P()), out_specs=P("i"))
try:
    got = str(jax.jit(sharded)(x, w).tolist())
except ValueError as error:
    got = str(error)[:40]
print(f"got {got}, right {rows(x, w).tolist()} as without shard_map")
sys.exit("pvary" not in got)
