"""Where a step leaves `to_static`: to take its gradient, to call a function and to recompute."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from gradspec import Block, GradientRequest, Op, Program, Value
from gradspec.adapting import differentiated_values
from gradspec_backends.paddle.expansion import expand


class Plan(NamedTuple):
    program: Program
    emulations: dict[str, str]
    blocks: list[Block]
    """To be run in turn. The gradient op, and each `call` or `recompute`, is alone in its block."""
    gradient: Op | None


def plan(program: Program) -> Plan:
    """Split a training step, or a program with no gradient. Any other stays one block.

    A training step has one gradient op, at top level, that asks for inputs and states alone. Its
    forward is converted, and the gradient is taken from outside. No other gradient can be.
    """
    for kept in (_callable_from_outside(program), ()):
        expanded, emulations = expand(program, kept)
        signatures = expanded.signatures
        gradients = [op for op in expanded.walk() if signatures[op.name].requests_gradient]
        if len(gradients) > 1 or not all(_asks_for_leaves(expanded, op) for op in gradients):
            continue
        blocks = _blocks(expanded, list(_runs(expanded.body.ops, gradients)))
        # A converted function cannot return an array.
        if all(value.type.kind == "tensor" for block in blocks for value in block.results):
            return Plan(expanded, emulations, blocks, next(iter(gradients), None))
    return Plan(expanded, emulations, _blocks(expanded, [expanded.body.ops]), None)


def _callable_from_outside(program: Program) -> set[Op]:
    """Paddle's recompute gives `paddle.grad` no gradient for a state that its block uses."""
    trained = {value for value in differentiated_values(program) if value.type.kind == "state"}
    return {
        op
        for op in program.body.ops
        if op.name == "call" or (op.name == "recompute" and trained.isdisjoint(op.captures()))
        if all(value.type.kind != "array" for value in op.results)
    }


def _asks_for_leaves(program: Program, gradient: Op) -> bool:
    request = GradientRequest.of(gradient)
    asked = [*request.wrt, *request.no_grad]
    return gradient in program.body.ops and set(program.externals).issuperset(asked)


def _runs(ops: Sequence[Op], gradients: list[Op]) -> Iterator[tuple[Op, ...]]:
    def if_alone(op: Op) -> Op | None:
        return op if op in gradients or op.name in ("call", "recompute") else None

    return (tuple(run) for _, run in groupby(ops, if_alone))


def _blocks(program: Program, runs: list[tuple[Op, ...]]) -> list[Block]:
    """A block for each run that computes something, which yields what is needed afterwards."""
    # A literal is a Python number, which each block writes for itself.
    literals = tuple(
        op for op in program.body.ops if op.name == "constant" and op.result.literal is not None
    )
    needed: set[Value] = set(program.body.results)
    blocks: list[Block] = []
    for run in reversed(runs):
        if ops := tuple(op for op in run if op not in literals and op.name != "declare"):
            results = tuple(value for op in ops for value in op.results if value in needed)
            blocks.insert(0, Block(ops=literals + ops, results=results))
            needed.update(blocks[0].captures())
    return blocks
