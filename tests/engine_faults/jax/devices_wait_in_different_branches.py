"""Under shard_map, the backward of a cond sums a replicated value's gradient inside each branch.

Devices that take different branches then wait in different all-reduces, until XLA aborts the
process 40 seconds later. The program itself has no collective.
"""

import multiprocessing
import signal
import sys

import jax
import jax.numpy as jnp
from jax import P, lax

jax.config.update("jax_num_cpu_devices", 2)


def differentiate(x):
    mesh = jax.sharding.Mesh(jax.devices(), "i")

    @jax.shard_map(mesh=mesh, in_specs=(P("i"), P()), out_specs=P("i"))
    def f(x, w):
        return lax.cond(x[0] > 0, lambda: x * x * w, lambda: x * w * w)

    print(f"at x = {x}:", jax.jit(jax.grad(lambda w: f(jnp.array(x), w).sum()))(3.0))


def exit_code(x):
    child = multiprocessing.get_context("fork").Process(target=differentiate, args=(x,))
    child.start()
    child.join()
    return child.exitcode


alike, apart = exit_code([1.0, 2.0]), exit_code([1.0, -2.0])
print(f"exit code: got {apart}, right 0 and a gradient of -11; in the same branch, {alike}")
sys.exit(apart != -signal.SIGABRT or alike != 0)
