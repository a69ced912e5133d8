"""Differentiates with `tf.GradientTape` in place of `tf.gradients`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import Any

import tensorflow as tf

from gradspec import Block, GradientRequest, Op, Program, Value
from gradspec_backends.tensorflow.network import Tensor
from gradspec_backends.tensorflow.ops import through
from gradspec_backends.tensorflow.places import ReplicaTracer
from gradspec_backends.tensorflow.tracing import Settings, requested
from gradspec_backends.tensorflow.transforms import may_reach_out

APART = ("parallel_do", "recompute", "custom_gradient")
"""The ops whose regions are traced in another thread, or again during a backward."""


class TapeTracer(ReplicaTracer):
    """Each gradient op has a tape, which records from the start of the step or of such a region."""

    def __init__(self, program: Program, settings: Settings) -> None:
        super().__init__(program, settings)
        self.tapes: dict[Op, Any] = {}
        """The tapes that this tracer is recording on."""
        apart = (block for op in program.walk() if op.name in APART for block in op.regions)
        self.taped = {program.body, *apart}
        """The blocks that start tapes of their own."""

    @classmethod
    def obstacles(cls, program: Program, op: Op, settings: Settings) -> Iterator[str]:
        """A tape records only its own thread, and each replica is traced in another."""
        yield from super().obstacles(program, op, settings)
        if may_reach_out(program, op) or "grad_through_parallel_do" in program.features:
            yield "a GradientTape does not record across Strategy.run"

    def block(self, block: Block, args: Iterable[Any] = ()) -> list[Any]:
        if block not in self.taped:
            return super().block(block, args)
        self.tapes = {}
        with ExitStack() as recording:
            for op in _gradient_ops(self.program, block):
                tape = recording.enter_context(tf.GradientTape(watch_accessed_variables=False))
                self.tapes[op] = tape
                for value in requested(GradientRequest.of(op)):
                    if value in self.values:
                        tape.watch(self.values[value])
            return super().block(block, args)

    def bind(self, value: Value, native: Tensor) -> None:
        requests = {tape: GradientRequest.of(op) for op, tape in self.tapes.items()}
        for tape, request in requests.items():
            if value in request.no_grad and value.type.kind != "state":
                with tape.stop_recording():  # A copy that this tape misses cuts its paths alone.
                    native = through(tf.identity, native)
        super().bind(value, native)
        for tape, request in requests.items():
            if value in requested(request):
                tape.watch(self.values[value])

    def rows(self, body: Block, rows: Sequence[Tensor]) -> list[Tensor]:
        with ExitStack() as paused:
            for op in _gradient_ops(self.program, body):
                paused.enter_context(self.tapes[op].stop_recording())
            return super().rows(body, rows)

    def differentiate(self, op: Op, wrt: list[Value]) -> list[Tensor | None]:
        request = GradientRequest.of(op)
        targets, seeds = self.get(request.targets), self.get(request.seeds) or None
        return list(self.tapes.pop(op).gradient(targets, self.get(wrt), seeds))


def _gradient_ops(program: Program, block: Block) -> Iterator[Op]:
    """Those of the block and its regions, but for the regions that have tapes of their own."""
    for op in block.ops:
        if program.signatures[op.name].requests_gradient:
            yield op
        elif op.name not in APART:
            for region in op.regions:
                yield from _gradient_ops(program, region)
