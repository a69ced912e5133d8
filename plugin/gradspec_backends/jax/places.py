"""`parallel_do` as `shard_map`, with a mesh axis for each level of nesting.

Inside `shard_map` a value's type says over which axes it varies. The tracer calls `lax.pcast` only
where JAX's guide asks for it: to make branches or carries agree, and for a gradient per device.
"""

from __future__ import annotations

import copy
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.sharding import Mesh, PartitionSpec

from gradspec import Block, Op, Program
from gradspec_backends.jax.ops import Tensor
from gradspec_backends.jax.staging import sizing
from gradspec_backends.jax.tracing import Function, Tracer

CPU_DEVICES = 8


class Inexpressible(Exception):
    """`shard_map` cannot run a program's places. The message says why."""


def devices_of(platform: str) -> list[Any]:
    # A JAX that has already started in this process keeps the devices that it has.
    with suppress(RuntimeError):
        jax.config.update("jax_num_cpu_devices", CPU_DEVICES)
    return list(jax.devices(platform))


def mesh_for(program: Program, devices: Sequence[Any]) -> Mesh:
    """The mesh for a program whose gradients are outlined, since a replay may nest places."""
    levels = sorted(set(_levels(program.body, depth=0)))
    if len(dict(levels)) < len(levels):
        raise Inexpressible("one jit has one mesh, and the numbers of places differ")
    sizes = [places for _, places in levels]
    if math.prod(sizes) > len(devices):
        raise Inexpressible("there are fewer devices than places")
    names = tuple(f"places{depth}" for depth, _ in levels)
    return Mesh(np.reshape(devices[: math.prod(sizes)], sizes), names)


def _levels(block: Block, depth: int) -> Iterator[tuple[int, int]]:
    """For each `parallel_do`, how many others are around it, and its number of places."""
    for op in block.ops:
        inner = depth
        if op.name == "parallel_do":
            yield depth, op.attrs["places"]
            inner = depth + 1
        for region in op.regions:
            yield from _levels(region, inner)


class MeshTracer(Tracer):
    def __init__(self, program: Program, forward_mode: bool, mesh: Mesh) -> None:
        super().__init__(program, forward_mode)
        self.mesh = mesh
        self.axes: tuple[str, ...] = ()
        """The mesh axis of each `parallel_do` around the ops being traced, outermost first."""

    def lower_parallel_do(self, op: Op) -> Any:
        (body,), wholes = op.regions, self.get(op.operands)
        if any(by is not None for by in op.attrs["split_by"]):
            raise Inexpressible("shard_map cannot split by sequence")
        if any(len(whole) % op.attrs["places"] for whole in wholes):
            raise Inexpressible("shard_map takes only even shards")
        if any(map(sizing, body.walk())):
            raise Inexpressible("inside shard_map no shape can depend on a value")
        axis, inside = self.mesh.axis_names[len(self.axes)], copy.copy(self)
        inside.axes, inside.jitted = (*self.axes, axis), {}
        shared = self.traced(body.captures())  # What the places see whole is an argument too.
        place = inside.function(body, shared)
        return jax.shard_map(
            lambda shards, seen: [jnp.atleast_1d(result) for result in place(*shards, *seen)],
            mesh=None if self.axes else self.mesh,
            axis_names={axis},
            in_specs=(PartitionSpec(axis), PartitionSpec()),
            out_specs=PartitionSpec(axis),
        )(wholes, self.get(shared))

    def lower_all_sum(self, op: Op) -> Any:
        return lax.psum(self.get(op.operands), self.axes[-1])

    def branch(self, predicate: Tensor, then: Function, otherwise: Function) -> Any:
        if self.axes:
            axes = _either(_result_axes(then), _result_axes(otherwise))
            then, otherwise = _giving(then, axes), _giving(otherwise, axes)
        return super().branch(predicate, then, otherwise)

    def carried(self, trip: Function, initial: list[Tensor]) -> tuple[Function, list[Tensor]]:
        """A carry varies from the start if any trip makes it vary."""
        if not self.axes:
            return trip, initial
        while True:
            axes = [_axes(carry) for carry in initial]
            widened = _either(axes, _result_axes(trip, np.int64(0), *initial))
            if widened == axes:
                return _giving(trip, axes), initial
            initial = list(map(_varying, initial, widened))

    def lower_custom_gradient(self, op: Op) -> Any:
        """A rule's gradients must vary as its arguments do, and its seeds vary."""
        if not self.axes:
            return super().lower_custom_gradient(op)
        inside = copy.copy(self)
        inside.values = self.values | {x: _varying(self.values[x], self.axes) for x in op.operands}
        return Tracer.lower_custom_gradient(inside, op)

    def jvp(self, function: Function, primals: list[Tensor], tangents: list[Tensor]) -> Any:
        """A primal varies if its tangent does."""
        if self.axes:
            axes = _either(list(map(_axes, primals)), list(map(_axes, tangents)))
            primals, tangents = (list(map(_varying, xs, axes)) for xs in (primals, tangents))
        return super().jvp(function, primals, tangents)

    def vjp(self, function: Function, primals: list[Tensor], seeds: list[Tensor]) -> Any:
        """The gradient of a value that does not vary would be summed over the places."""
        if self.axes:
            function = _giving(function, [frozenset(self.axes)] * len(seeds))
            primals = [_varying(primal, self.axes) for primal in primals]
            seeds = [_varying(seed, self.axes) for seed in seeds]
        return super().vjp(function, primals, seeds)


def _axes(x: Tensor) -> frozenset[str]:
    return frozenset(jax.typeof(x).manual_axis_type.varying)


def _result_axes(function: Function, *args: Tensor) -> list[frozenset[str]]:
    results = jax.make_jaxpr(function)(*args).out_avals
    return [frozenset(result.manual_axis_type.varying) for result in results]


def _either(a: list[frozenset[str]], b: list[frozenset[str]]) -> list[frozenset[str]]:
    return [first | second for first, second in zip(a, b, strict=True)]


def _varying(x: Tensor, axes: Iterable[str]) -> Tensor:
    return lax.pcast(x, tuple(sorted(set(axes) - _axes(x))), to="varying")


def _giving(function: Function, axes: list[frozenset[str]]) -> Function:
    """The function, with each of its results cast to vary over these axes."""
    return lambda *args: list(map(_varying, function(*args), axes))
