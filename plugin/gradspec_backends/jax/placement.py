"""Runs a step on a mesh where `shard_map` can express its places, and else on one device."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import jax
from jax.sharding import NamedSharding, PartitionSpec

from gradspec import Program
from gradspec.adapting import outline_gradients, unroll_places
from gradspec_backends.jax.places import Inexpressible, MeshTracer, mesh_for
from gradspec_backends.jax.staging import StagedStep
from gradspec_backends.jax.tracing import Tracer


class PlacedStep:
    """Whether shards are even shows only while tracing, so each set of shapes chooses anew."""

    def __init__(
        self, program: Program, forward_mode: bool, devices: Sequence[Any], native: bool
    ) -> None:
        self._program, self._forward_mode = program, forward_mode
        self._devices, self._native = devices, native
        self._unrolled = StagedStep(
            unroll_places(program), partial(Tracer, forward_mode=forward_mode)
        )
        self._refused: set[object] = set()
        self.emulations: dict[str, str] = {}

    def __call__(self, *args: Any) -> list[Any]:
        shapes = tuple(arg.shape for arg in args)
        return list(self._attempt(shapes, lambda step, where: step(*jax.device_put(args, where))))

    def jaxpr(self) -> Any:
        return self._attempt(None, lambda step, where: step.jaxpr())

    def _attempt(self, shapes: object, use: Callable[[StagedStep, Any], Any]) -> Any:
        """Call `use` with a step, and the place for that step's arguments."""
        if shapes not in self._refused:
            try:
                step, replicated = self._on_mesh
                results = use(step, replicated)
            except Inexpressible as reason:
                self._refused.add(shapes)
                self.emulations["parallel_do"] = f"unrolls the places on one device, since {reason}"
            else:
                self.emulations |= step.emulations
                return results
        self.emulations |= self._unrolled.emulations
        return use(self._unrolled, self._devices[0])

    @cached_property
    def _on_mesh(self) -> tuple[StagedStep, Any]:
        if not self._native:
            raise Inexpressible("places=unrolled asks for it")
        mesh = mesh_for(outline_gradients(self._program), self._devices)
        tracer = partial(MeshTracer, forward_mode=self._forward_mode, mesh=mesh)
        return StagedStep(self._program, tracer), NamedSharding(mesh, PartitionSpec())
