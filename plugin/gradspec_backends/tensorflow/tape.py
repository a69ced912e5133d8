"""Differentiates with `tf.GradientTape` in place of `tf.gradients`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Any

import tensorflow as tf

from gradspec import Block, GradientRequest, Op, Program, Value
from gradspec_backends.tensorflow.ops import Tensor, through
from gradspec_backends.tensorflow.places import ReplicaTracer
from gradspec_backends.tensorflow.tracing import Settings, requested


class TapeTracer(ReplicaTracer):
    """Each gradient op has a tape, which records from the start of the step or of its replica."""

    def __init__(self, program: Program, settings: Settings) -> None:
        super().__init__(program, settings)
        self.tapes: dict[Op, Any] = {}
        """The tapes that this thread is recording on."""
        places = (op.regions[0] for op in program.walk() if op.name == "parallel_do")
        self.threads = {program.body, *places}
        """The blocks that each have a thread, and so tapes, of their own."""

    @classmethod
    def obstacles(cls, program: Program, op: Op, settings: Settings) -> Iterator[str]:
        """A tape records only its own thread, and each replica is traced in another."""
        yield from super().obstacles(program, op, settings)
        computed = {v for other in program.walk() if other.operands for v in other.results}
        [body] = op.regions
        may_reach_out = any(_gradient_ops(program, body)) and computed.intersection(body.captures())
        if may_reach_out or "grad_through_parallel_do" in program.features:
            yield "a GradientTape does not record across Strategy.run"

    def block(self, block: Block, args: Iterable[Any] = ()) -> list[Any]:
        if block not in self.threads:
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

    def differentiate(self, op: Op, wrt: list[Value]) -> list[Tensor | None]:
        request = GradientRequest.of(op)
        targets, seeds = self.get(request.targets), self.get(request.seeds) or None
        return list(self.tapes.pop(op).gradient(targets, self.get(wrt), seeds))


def _gradient_ops(program: Program, block: Block) -> Iterator[Op]:
    """Those of the block and its regions, but for the ones that a replica traces."""
    for op in block.ops:
        if program.signatures[op.name].requests_gradient:
            yield op
        elif op.name != "parallel_do":
            for region in op.regions:
                yield from _gradient_ops(program, region)
