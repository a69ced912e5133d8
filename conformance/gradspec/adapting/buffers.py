"""Arrays for an engine that has no list type."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from gradspec.adapting.rewriter import Rewriter, fresh, has_op
from gradspec.errors import Unsupported
from gradspec.ir.graph import Block, Op, Program, Value
from gradspec.ir.types import Type

LONGEST = "<longest array>"


def buffer_arrays(program: Program, capacity: int) -> Program:
    """Replace each array by a tensor of `capacity` rows and a length.

    The state `LONGEST` records the greatest length reached. Once it is past `capacity` writes
    were lost, and the step must be run again with more room.
    """
    return _Buffers(program, capacity).rewrite() if has_op(program, "array") else program


class _Buffers(Rewriter):
    def __init__(self, program: Program, capacity: int) -> None:
        super().__init__(program)
        self.capacity = capacity
        # A float, so that a region yields no integer that the program did not ask it for.
        self.longest = self.variable(LONGEST, Type("f32"))
        self.lengths: dict[Value, Value] = {}
        """The new value that holds each old array's length; `values` has its buffer."""

    def lower_array(self, op: Op) -> Sequence[Value]:
        if not op.result.type.is_static:
            raise Unsupported("no list type, and a buffer's rows need one static shape")
        self.lengths[op.result] = self.number(0, "i64")
        zeros = self.zeros(self._buffer_type(op.result))
        # Unlike a constant, an empty array does not stop gradients.
        buffer = Value(zeros.type, stop_gradient=False if zeros.type.is_float else None)
        return self.append(Op("identity", (zeros,), (buffer,))).results

    def lower_array_write(self, op: Op) -> Sequence[Value]:
        buffer, index, element = self.get(op.operands)
        index = self.emit("astype", index, dtype="i64")
        length = self.emit("maximum", self.lengths[op.operands[0]], self.emit("add", index, 1))
        self.lengths[op.result] = length
        reached = self.emit("astype", length, dtype="f32")
        longest = self.emit("maximum", self.emit("read_state", self.longest), reached)
        self.emit("assign", self.longest, longest)
        rows = np.arange(self.capacity, dtype=np.int64).reshape(-1, *[1] * element.type.rank)
        made = Op("constant", (), (Value(Type("i64", rows.shape)),), {"value": rows})
        chosen = self.emit("equal", self.append(made).result, index)
        return [self.emit("where", chosen, element, buffer)]

    def lower_array_read(self, op: Op) -> Sequence[Value]:
        return [self._rows(*self.get(op.operands))]

    def lower_array_length(self, op: Op) -> Sequence[Value]:
        return [self.emit("identity", self.lengths[op.operands[0]])]

    def lower_array_stack(self, op: Op) -> Sequence[Value]:
        indices = self.emit("arange", 0, self.lengths[op.operands[0]], 1)
        return [self._rows(self.values[op.operands[0]], indices)]

    def _rows(self, buffer: Value, indices: Value) -> Value:
        return self.emit("take", buffer, self.emit("minimum", indices, self.capacity - 1), axis=0)

    def copy(self, op: Op) -> Sequence[Value]:
        """Regions pass each array's length after their other values."""
        if not op.regions:
            return super().copy(op)
        operands, regions = self._with_lengths(op.operands), tuple(map(self.region, op.regions))
        results = self._fresh_with_lengths(op.results)
        self.append(replace(op, operands=operands, results=results, regions=regions))
        return results[: len(op.results)]

    def region(self, block: Block) -> Block:
        args = self._fresh_with_lengths(block.args)
        with self.nested():
            self.block(block, args[: len(block.args)])
            return self.close(args, self._with_lengths(block.results))

    def _with_lengths(self, values: Sequence[Value]) -> tuple[Value, ...]:
        return (*self.get(values), *(self.lengths[array] for array in _arrays(values)))

    def _fresh_with_lengths(self, values: Sequence[Value]) -> tuple[Value, ...]:
        lengths = {array: Value(Type("i64")) for array in _arrays(values)}
        self.lengths |= lengths
        buffers = (replace(v, type=self._buffer_type(v)) if v in lengths else v for v in values)
        return (*fresh(buffers), *lengths.values())

    def _buffer_type(self, array: Value) -> Type:
        return Type(array.type.dtype, (self.capacity, *array.type.shape))


def _arrays(values: Iterable[Value]) -> list[Value]:
    return [value for value in values if value.type.kind == "array"]
