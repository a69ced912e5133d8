"""A walker whose engine is the IR itself."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from gradspec.ir.gradients import GradientRequest
from gradspec.ir.graph import Block, Op, Program, State, Value
from gradspec.ir.types import Array, Type, numpy_dtype
from gradspec.walker import Walker


class Rewriter(Walker):
    """Copies a program, except for the ops that have a `lower_NAME` method.

    A method returns new values, so that each can still be flagged or asked for its gradient
    alone. A value that nothing bound, such as an input, stands for itself.
    """

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.states = dict(program.states)
        self.open_blocks: list[list[Op]] = [[]]
        """The ops emitted so far into each unfinished block, outermost first."""

    def rewrite(self) -> Program:
        results = self.block(self.program.body)
        return replace(self.program, body=self.close((), results), states=self.states)

    def get(self, values: Iterable[Value]) -> list[Any]:
        return [self.values.get(value, value) for value in values]

    def bind(self, value: Value, native: Any) -> None:
        if value.stop_gradient not in (None, native.stop_gradient):
            flagged = Value(native.type, value.name, value.stop_gradient)
            native = self.append(Op("identity", (native,), (flagged,))).result
        super().bind(value, native)

    def lower(self, op: Op) -> Sequence[Any]:
        return list(getattr(self, f"lower_{op.name}", self.copy)(op))

    def lower_declare(self, op: Op) -> Sequence[Any]:
        return self.copy(op)

    def copy(self, op: Op) -> Sequence[Any]:
        operands, regions = tuple(self.get(op.operands)), tuple(map(self.region, op.regions))
        made = replace(op, operands=operands, results=fresh(op.results), regions=regions)
        return self.append(made).results

    def region(self, block: Block) -> Block:
        args = fresh(block.args)
        with self.nested():
            return self.close(args, self.block(block, args))

    @contextmanager
    def nested(self) -> Iterator[None]:
        self.open_blocks.append([])
        yield
        self.open_blocks.pop()

    def close(self, args: Iterable[Value], results: Iterable[Value]) -> Block:
        return Block(tuple(args), tuple(self.open_blocks[-1]), tuple(results))

    def append(self, op: Op) -> Op:
        self.open_blocks[-1].append(op)
        return op

    def emit(self, name: str, *operands: Value | float, **attrs: Any) -> Value:
        """Append an op of one result. A number takes the dtype of the last tensor operand."""
        dtype = next(x.type.dtype for x in reversed(operands) if isinstance(x, Value))
        values = tuple(x if isinstance(x, Value) else self.number(x, dtype) for x in operands)
        (type,) = self.signatures[name].result_types([x.type for x in values], attrs)
        return self.append(Op(name, values, (Value(type),), attrs)).result

    def request(self, op: Op) -> GradientRequest:
        """What a gradient op asks for, in new values."""
        return GradientRequest(*(tuple(self.get(group)) for group in GradientRequest.of(op)))

    def emit_grad(self, request: GradientRequest) -> tuple[Value, ...]:
        operands = tuple(value for group in request for value in group)
        results = tuple(Value(value.type.tensor) for value in request.wrt)
        attrs = {"groups": tuple(map(len, request))}
        return self.append(Op("grad", operands, results, attrs)).results

    def number(self, number: float, dtype: str) -> Value:
        attrs = {"value": np.array(number, numpy_dtype(dtype))}
        return self.append(Op("constant", (), (Value(Type(dtype), literal=number),), attrs)).result

    def zeros(self, type: Type) -> Value:
        return self.emit("full", self.number(0, type.dtype), shape=type.shape)

    def variable(self, name: str, type: Type) -> Value:
        """The handle of a new state of zeros, whose name is made unique if it is taken."""
        if name in self.states:
            name += str(len(self.states))
        handle = Value(replace(type, kind="state"), name)
        initial: Array = np.zeros([size or 0 for size in type.shape], numpy_dtype(type.dtype))
        self.states[name] = State(name, handle, initial, trainable=False)
        return handle


def has_op(program: Program, name: str) -> bool:
    """Unlike `program.features`, this works on a program that holds ops of a rewrite's own."""
    return any(op.name == name for op in program.walk())


def fresh(values: Iterable[Value]) -> tuple[Value, ...]:
    return tuple(replace(value) for value in values)


def written_states(ops: Iterable[Op]) -> list[Value]:
    """The handles that some ops assign or move, not counting `minimize`'s parameters."""
    handles: list[Value] = []
    for op in ops:
        if op.name == "assign" or (op.name == "batch_norm" and op.attrs["training"]):
            handles += (value for value in op.operands if value.type.kind == "state")
    return list(dict.fromkeys(handles))
