"""The base class of the backends that take StableHLO."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from gradspec import Array, Backend, Executable, Program, Unsupported
from gradspec.adapting import PureExecutable, thread_effects
from gradspec_backends.jax.staging import StagedStep
from gradspec_backends.jax.tracing import FORWARD_MODE, DrawCounter, Tracer
from gradspec_backends.stablehlo.export import to_module
from gradspec_backends.stablehlo.loops import bound_loops, needs_bounds

Function: TypeAlias = Callable[[list[Array]], Sequence[Array]]

BOUNDS = (16, 128, 1024, 8192)
"""The trip counts that are tried in turn, for a loop of unknown length under a gradient."""


class StableHloBackend(Backend):
    """Hands each program to a compiler as one module, which holds its backward graph too.

    class Acme(StableHloBackend):
        def load(self, module):
            compiled = acme.compile(module)
            return lambda inputs: compiled.call("main", inputs)
    """

    unsupported: Mapping[str, str] = {
        "no_gradient": "a compiler has no autodiff that could find a rule missing",
        "op_counts": "a compiler has no autodiff whose ops could be counted",
    }
    emulated: Mapping[str, str] = {
        **PureExecutable.EMULATED,
        **dict.fromkeys(FORWARD_MODE, "runs a fixed number of trips, and skips the spare ones"),
    }

    @abstractmethod
    def load(self, module: str) -> Function:
        """A function from a list of the arguments of the module's `main` to its results.

        Either this method or the function may raise `Unsupported`.
        """

    def compile(self, program: Program) -> Executable:
        return StableHloExecutable(program, self.load)


class StableHloExecutable(PureExecutable):
    """A module has static shapes, so each is made when a step first needs it."""

    def __init__(self, program: Program, load: Callable[[str], Function]) -> None:
        self._load = load
        self._module: str | None = None
        super().__init__(program)

    def prepare(self, program: Program) -> Program:
        draws = "dropout" in program.features
        return super().prepare(DrawCounter(program).rewrite() if draws else program)

    def build(self, program: Program) -> Callable[..., Sequence[Array]]:
        if not needs_bounds(self.program):
            return self._stage(program)
        steps: dict[int, StagedStep] = {}

        def bounded_step(*inputs: Array) -> Sequence[Array]:
            for trips in BOUNDS:
                if trips not in steps:
                    steps[trips] = self._stage(thread_effects(bound_loops(program, trips)).program)
                *outputs, cut_short = steps[trips](*inputs, np.array(False))
                if not cut_short:
                    return outputs
            raise RuntimeError(f"a loop under a gradient did not end within {BOUNDS[-1]} trips")

        return bounded_step

    def emulations(self) -> Mapping[str, str]:
        autodiff = {"autodiff": "JAX's autodiff built the backward graph"}
        return {
            **self._staged.emulations,
            **(autodiff if "gradient" in self.program.features else {}),
        }

    def dump(self) -> str:
        if self._module is None:
            raise Unsupported("no step has run, so there is no module yet")
        return self._module

    def _stage(self, program: Program) -> StagedStep:
        self._staged = StagedStep(program, partial(Tracer, forward_mode=False), self._jit)
        return self._staged

    def _jit(self, function: Callable[..., Any]) -> Callable[..., list[Array]]:
        """Like `jax.jit`, with the compiler under test in place of XLA."""
        loaded: dict[tuple[tuple[int, ...], ...], Function] = {}

        def call(*inputs: Array) -> list[Array]:
            shapes = tuple(array.shape for array in inputs)
            if shapes not in loaded:
                self._module = to_module(function, inputs)
                loaded[shapes] = self._load(self._module)
            return [np.asarray(output) for output in loaded[shapes](list(inputs))]

        return call
