"""How values move without being computed on: through regions, and through stacks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from gradspec import Op, Type, Value
from gradspec.ir.control import Edge
from gradspec_reference.dialect import SIGNATURES

Slots = dict[Type, list[Edge]]


def stack_slots(ops: Iterable[Op]) -> Slots:
    """For each stack type that `ops` both push and pop, each slot's pushed and popped value."""
    pushed: dict[Type, tuple[Value, ...]] = {}
    slots: Slots = {}
    for op in ops:
        if op.name == "tuple_push":
            pushed[op.result.type] = op.operands[1:]
        elif op.name == "tuple_pop" and (stack := op.results[0].type) in pushed:
            slots[stack] = list(zip(pushed[stack], op.results[1:], strict=True))
    return slots


def moves(op: Op) -> bool:
    return bool(op.regions) or op.name in ("tuple_push", "tuple_pop")


def move_edges(ops: list[Op]) -> Iterator[Edge]:
    """Each pair of values of which the second may be the first, handed on by an op that `moves`."""
    for op in ops:
        if control := SIGNATURES[op.name].control:
            yield from control.edges(op)
    for edges in stack_slots(ops).values():
        yield from edges
