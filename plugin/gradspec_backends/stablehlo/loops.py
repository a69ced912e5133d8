"""Gives each loop a constant trip count, since JAX has a reverse mode for no other loop."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeAlias

from gradspec import Block, Op, Program, Type, Value
from gradspec.adapting import Rewriter
from gradspec_backends.jax.tracing import FORWARD_MODE

CUT_SHORT = "<cut short>"

Trip: TypeAlias = Callable[[Value, Sequence[Value]], Sequence[Value]]
"""From an index and the carries to the next carries."""


def needs_bounds(program: Program) -> bool:
    return not FORWARD_MODE.isdisjoint(program.features)


def bound_loops(program: Program, trips: int) -> Program:
    """Replace each loop of unknown length by `trips` trips, of which those past its end do nothing.

    A new state, which comes last, turns true if a loop may have needed more.
    """
    return _Bounder(program, trips).rewrite()


class _Bounder(Rewriter):
    def __init__(self, program: Program, trips: int) -> None:
        super().__init__(program)
        self.trips = trips
        self.constants = {op.result for op in program.walk() if op.name == "constant"}
        self.cut_short = self.variable(CUT_SHORT, Type("bool"))

    def lower_for(self, op: Op) -> Sequence[Value]:
        if op.operands[0] in self.constants:
            return self.copy(op)
        count, *initial = self.get(op.operands)
        count = self.out.emit("astype", count, dtype="i64")

        def trip(index: Value, carries: Sequence[Value]) -> Sequence[Value]:
            going = self.out.emit("less", index, count)
            return self._guarded(going, op.regions[0], [index, *carries], carries)

        self._note(self.out.emit("greater", count, self.trips))
        return self._repeated(trip, initial, op.results)

    def lower_while(self, op: Op) -> Sequence[Value]:
        condition, body = op.regions

        def trip(index: Value, values: Sequence[Value]) -> Sequence[Value]:
            going, *carries = values
            [going] = self._guarded(going, condition, carries, [going])
            return [going, *self._guarded(going, body, carries, carries)]

        predicate = Value(condition.results[0].type)
        true = self.out.emit("full", self.out.number(True, "bool"), shape=predicate.type.shape)
        going, *results = self._repeated(
            trip, [true, *self.get(op.operands)], [predicate, *op.results]
        )
        self._note(self.out.emit("reshape", going, shape=()))
        return results

    def _repeated(
        self, trip: Trip, initial: Sequence[Value], like: Sequence[Value]
    ) -> Sequence[Value]:
        index, carries = Value(Type("i64")), [Value(value.type) for value in like]
        with self.out.region("for", [index, *carries]) as block:
            body = block.close(trip(index, carries))
        operands = [self.out.number(self.trips, "i64"), *initial]
        return self.out.append("for", operands, map(replace, like), [body])

    def _guarded(
        self, going: Value, region: Block, args: Sequence[Value], otherwise: Sequence[Value]
    ) -> Sequence[Value]:
        """What the region yields for `args` if `going` holds, and `otherwise` if not."""
        with self.out.region("if") as block:
            then = block.close(self.block(region, args))
        results = [Value(value.type) for value in otherwise]
        return self.out.append("if", [going], results, [then, Block(results=tuple(otherwise))])

    def _note(self, is_cut: Value) -> None:
        earlier = self.out.emit("read_state", self.cut_short)
        self.out.emit("assign", self.cut_short, self.out.emit("logical_or", earlier, is_cut))
