"""Runs the oracle while watching every value that it computes."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from gradspec.ir.graph import Block, Op, Value
from gradspec.ir.program import Program
from gradspec.worker.job import Job, Observation
from gradspec_backends.eager import Eager
from gradspec_backends.eager.backend import EagerExecutable
from gradspec_backends.eager.interpreter import Interpreter, Native
from gradspec_tools.oracle.runs import run_on

ELEMENTS_PER_UNIT = 1000
KINKED = frozenset(
    """relu abs maximum minimum clip floor ceil sign smooth_l1 equal not_equal less less_equal
    greater greater_equal max min argmax argmin sort argsort max_pool2d""".split()  # noqa: SIM905
)
"""The ops whose result or gradient jumps where the first operand meets a bound, or has a tie."""
SATURATING = frozenset({"tanh", "sigmoid", "softmax", "log_softmax", "gelu"})
"""The ops whose tiny derivatives an engine may get as a difference of numbers near 1."""
ROUNDINGS_PER_NUDGE = 20


class TooMuchWork(Exception):
    """The program may never end."""


@dataclass
class Watch:
    """What to do to one run, and what was seen in it."""

    most_work: float = math.inf
    nudge: float = 0.0
    """What to add to the operand of each kinked op, since `abs(relu(x))` meets its kink exactly.

    A part of it is added to the derivative of each saturating op.
    """
    measures: bool = False
    """Whether to fill in `largest` and `finite`, which takes time."""
    seed: int = 0

    work: float = 0.0
    """One unit for each block and each value, and more for large values."""
    largest: float = 0.0
    """The largest finite magnitude."""
    finite: bool = True

    def run(self, job: Job) -> Observation:
        return run_on(_Oracle(self), job)

    def spend(self, work: float) -> None:
        self.work += work
        if self.work > self.most_work:
            raise TooMuchWork

    def see(self, x: Tensor) -> None:
        self.spend(1 + x.numel() / ELEMENTS_PER_UNIT)
        if self.measures and x.is_floating_point() and x.numel():
            self.finite &= bool(x.isfinite().all())
            self.largest = max(self.largest, float(x.detach().nan_to_num(0, 0, 0).abs().max()))


class _Oracle(Eager):
    def __init__(self, watch: Watch) -> None:
        super().__init__()
        self.watch = watch

    def compile(self, program: Program) -> EagerExecutable:
        Interpreter.check(program)
        executable = _Executable(program, self.watch.seed)
        executable.watch = self.watch
        return executable


class _Executable(EagerExecutable):
    watch: Watch

    def interpreter(self) -> Interpreter:
        interpreter = _Interpreter(self.program, self.paths, self.memory.copy())
        interpreter.watch = self.watch
        return interpreter


class _Interpreter(Interpreter):
    watch: Watch

    def block(self, block: Block, args: Iterable[Any] = ()) -> list[Any]:
        self.watch.spend(1)
        return super().block(block, args)

    def bind(self, value: Value, native: Native) -> None:
        if isinstance(native, Tensor):
            self.watch.see(native)
        super().bind(value, native)

    def lower(self, op: Op) -> Sequence[Any]:
        results = super().lower(op)
        if not (self.watch.nudge and op.name in SATURATING):
            return results
        x = self.values[op.operands[0]]
        zero_with_slope = (x - x.detach()).nan_to_num()
        return [results[0] + self.watch.nudge / ROUNDINGS_PER_NUDGE * zero_with_slope]

    def operands(self, op: Op) -> list[Any]:
        operands = super().operands(op)
        if self.watch.nudge and op.name in KINKED and op.operands[0].type.is_float:
            x = operands[0]
            tilt = 1 + torch.arange(x.numel()).reshape(x.shape) % 7  # It parts tied elements.
            operands[0] = x + self.watch.nudge * tilt.to(x.dtype)
        return operands
