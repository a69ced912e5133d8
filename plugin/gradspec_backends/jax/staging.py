"""Compiles a step with `jit`, under which no shape may depend on a value."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

import jax
import numpy as np

from gradspec import Block, Op, Program, Value
from gradspec.adapting import numpy_dtype, outline_gradients
from gradspec_backends.jax.tracing import Function, Tracer

Bounds: TypeAlias = tuple[tuple[Any, ...], ...]
"""For each op that is sized so far, the numbers or the mask that size it."""

STAGING = "computes a size that depends on a value first, and compiles it in as a constant"


class StagedStep:
    """Computes the values that size a top-level op first, and compiles them in as constants.

    Those are the bounds of `arange`, run-time sizes and masks. A program with none has one stage.
    """

    def __init__(
        self,
        program: Program,
        tracer: Callable[[Program], Tracer],
        jit: Callable[[Function], Function] = jax.jit,
    ) -> None:
        self._program, self._tracer, self._jit = program, tracer, jit
        self._ranges = [op for op in program.body.ops if sizing(op)]
        self.emulations = {"run_time_size": STAGING} if self._ranges else {}
        self._stages: dict[Bounds, Function] = {}
        outlined = outline_gradients(program)
        tracer(outlined).check(outlined)

    def __call__(self, *args: Any) -> list[Any]:
        known: Bounds = ()
        for _ in self._ranges:
            known += (tuple(map(_hashable, self._stage(known)(*args))),)
        return self._stage(known)(*args)

    def jaxpr(self) -> Any:
        """Of the first stage, with each dynamic size taken as 1."""
        specs = [
            jax.ShapeDtypeStruct([1 if n is None else n for n in t.shape], numpy_dtype(t.dtype))
            for t in (arg.type for arg in self._program.inputs.values())
        ]
        return jax.make_jaxpr(self._stage(()))(*specs).jaxpr

    def _stage(self, known: Bounds) -> Function:
        """The function that gives the next op's bounds or sizes or, after the last, the results."""
        if known not in self._stages:
            fixed = dict(zip(self._ranges, known, strict=False))
            body = self._program.body
            ops = (new for op in body.ops for new in _with_bounds(op, fixed.get(op)))
            stage = replace(self._program, body=replace(body, ops=tuple(ops)))
            if len(known) < len(self._ranges):
                bounds = _computing(stage.body, sizing(self._ranges[len(known)]))
                names = tuple(f"bound{k}" for k in range(len(bounds.results)))
                stage = replace(stage, body=bounds, output_names=names)
            outlined = outline_gradients(stage)

            def step(*inputs: Any) -> list[Any]:
                return self._tracer(outlined).call(inputs)

            self._stages[known] = self._jit(step)
        return self._stages[known]


def sizing(op: Op) -> tuple[Value, ...]:
    """The operands on whose values the op's shape depends. They are its last ones."""
    if op.name == "arange" and not op.result.type.is_static:
        return op.operands
    if op.name == "boolean_mask" and op.operands[1].literal is None:
        return op.operands[1:]
    return op.operands[1:] if op.name.startswith("dynamic_") else ()


def _hashable(bound: Any) -> Any:
    return tuple(bound.tolist()) if bound.ndim else bound.item()


def _with_bounds(op: Op, bounds: tuple[Any, ...] | None) -> list[Op]:
    if bounds is None:
        return [op]
    type = op.operands[-1].type
    constants = [
        Op("constant", (), (Value(type),), {"value": np.array(bound, numpy_dtype(type.dtype))})
        for bound in bounds
    ]
    operands = (*op.operands[: -len(bounds)], *(constant.result for constant in constants))
    return [*constants, replace(op, operands=operands)]


def _computing(block: Block, results: tuple[Value, ...]) -> Block:
    needed, ops = set(results), []
    for op in reversed(block.ops):
        if not needed.isdisjoint(op.results):
            needed.update(op.uses())
            ops.append(op)
    return Block(block.args, tuple(reversed(ops)), results)
