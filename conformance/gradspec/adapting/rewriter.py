"""A walker whose engine is the IR itself."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from gradspec.ir.builder import Builder
from gradspec.ir.functions import with_named_calls
from gradspec.ir.graph import Block, Op, State, Value, fresh
from gradspec.ir.program import Program
from gradspec.ir.requests import GradientRequest
from gradspec.ir.signature import Signature
from gradspec.ir.types import Type
from gradspec.walker import Walker


class Rewriter(Walker):
    """Copies a program, except for the ops that have a `lower_NAME` method.

        class WithoutSquare(Rewriter):
            def lower_square(self, op):
                [x] = self.get(op.operands)
                return [self.out.emit("multiply", x, x)]

        program = WithoutSquare(program).rewrite()

    A method returns new values, so that each can still be flagged or asked for its gradient
    alone. A value that nothing bound, such as an input, stands for itself.
    """

    adds: ClassVar[Sequence[Signature]] = ()
    """The ops of its own that it emits. They join the dialect of the program that it gives."""

    def __init__(self, program: Program) -> None:
        dialect = {**program.dialect, **{signature.name: signature for signature in self.adds}}
        super().__init__(replace(program, dialect=dialect))
        self.states = dict(program.states)
        self.out = Builder(self.signatures)

    def rewrite(self) -> Program:
        body = self.out.block.close(self.block(self.program.body))
        return replace(self.program, body=with_named_calls(body), states=self.states)

    def get(self, values: Iterable[Value]) -> list[Any]:
        return [self.values.get(value, value) for value in values]

    def bind(self, value: Value, native: Any) -> None:
        if value.stop_gradient not in (None, native.stop_gradient):
            native = self.flagged(native, value.stop_gradient, value.name)
        super().bind(value, native)

    def lower(self, op: Op) -> Sequence[Any]:
        self.out.line = op.line
        return list(getattr(self, f"lower_{op.name}", self.copy)(op))

    def lower_declare(self, op: Op) -> Sequence[Any]:
        return self.copy(op)

    def copy(self, op: Op) -> Sequence[Any]:
        """Emit the op as it is, but for its new operands and its rewritten regions."""
        regions = [self.region(op, block) for block in op.regions]
        operands = self.get(op.operands)
        return self.out.append(op.name, operands, fresh(op.results), regions, **op.attrs)

    def region(self, op: Op, block: Block) -> Block:
        with self.out.region(op.name, fresh(block.args)) as copy:
            return copy.close(self.block(block, copy.args))

    def request(self, op: Op) -> GradientRequest:
        """What a gradient op asks for, in new values."""
        return GradientRequest(*(tuple(self.get(group)) for group in GradientRequest.of(op)))

    def flagged(self, value: Value, stop_gradient: bool | None, name: str | None = None) -> Value:
        """A copy of a new value, with the flag set."""
        return self.out.append("identity", [value], [Value(value.type, name, stop_gradient)])[0]

    def variable(self, name: str, type: Type) -> Value:
        """The handle of a new state of zeros, whose name is made unique if it is taken."""
        if name in self.states:
            name += str(len(self.states))
        self.states[name] = State.of_zeros(name, type)
        return self.states[name].handle


def has_op(program: Program, name: str) -> bool:
    return any(op.name == name for op in program.walk())
