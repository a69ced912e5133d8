"""Arrays for an engine that has no list type."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from gradspec.adapting.rewriter import Rewriter, has_op
from gradspec.errors import Unsupported
from gradspec.ir.graph import Block, Op, Value, fresh
from gradspec.ir.program import Program
from gradspec.ir.types import Type

LONGEST = "<longest array>"


def buffer_arrays(program: Program, capacity: int) -> Program:
    """Replace each array by a tensor of `capacity` rows and a length.

    A new state, "<longest array>", records the greatest length reached. Once it is past `capacity`
    writes were lost, and the step must be run again with more room.
    """
    return _Buffers(program, capacity).rewrite() if has_op(program, "array") else program


class _Buffers(Rewriter):
    def __init__(self, program: Program, capacity: int) -> None:
        super().__init__(program)
        self.capacity = capacity
        # The length is kept as a float, since some engines fail on a region that yields an integer.
        self.longest = self.variable(LONGEST, Type("f32"))
        self.lengths: dict[Value, Value] = {}
        """The new value that holds each old array's length; `values` has its buffer."""

    def lower_array(self, op: Op) -> Sequence[Value]:
        if not op.result.type.is_static:
            raise Unsupported("no list type, and a buffer's rows need one static shape")
        self.lengths[op.result] = self.out.number(0, "i64")
        zeros = self.out.zeros(self._buffer_type(op.result))
        # Unlike a constant, an empty array does not stop gradients.
        return [self.flagged(zeros, False if zeros.type.is_float else None)]

    def lower_array_write(self, op: Op) -> Sequence[Value]:
        buffer, index, element = self.get(op.operands)
        index = self.out.emit("astype", index, dtype="i64")
        length = self.out.emit(
            "maximum", self.lengths[op.operands[0]], self.out.emit("add", index, 1)
        )
        self.lengths[op.result] = length
        self._record(length)
        rows = np.arange(self.capacity, dtype=np.int64).reshape(-1, *[1] * element.type.rank)
        chosen = self.out.emit("equal", self.out.constant(rows, "i64"), index)
        return [self.out.emit("where", chosen, element, buffer)]

    def lower_array_read(self, op: Op) -> Sequence[Value]:
        return [self._rows(*self.get(op.operands))]

    def lower_array_length(self, op: Op) -> Sequence[Value]:
        return [self.out.emit("identity", self.lengths[op.operands[0]])]

    def lower_array_stack(self, op: Op) -> Sequence[Value]:
        indices = self.out.emit("arange", 0, self.lengths[op.operands[0]], 1)
        return [self._rows(self.values[op.operands[0]], indices)]

    def lower_parallel_do(self, op: Op) -> Sequence[Value]:
        """Only the first place's writes are kept, but an array may outgrow its buffer on any."""
        (body,) = op.regions
        if not _writes_array(body):
            return self.copy(op)
        with self.out.region(op.name, fresh(body.args)) as copy:
            yielded = self.block(body, copy.args)
            region = copy.close([*yielded, self.out.emit("read_state", self.longest)])
        results, reached = fresh(op.results), Value(Type("f32", (op.attrs["places"],)))
        self.out.append(op.name, self.get(op.operands), (*results, reached), [region], **op.attrs)
        longest = self.out.emit("max", reached, axis=(0,), keepdims=False)
        self.out.emit("assign", self.longest, longest)
        return results

    def lower_vmap(self, op: Op) -> Sequence[Value]:
        if not _writes_array(op.regions[0]):
            return self.copy(op)
        results, reached = fresh(op.results), Value(Type("i64", op.operands[0].type.shape[:1]))
        body = self._reporting(op, op.regions[0])
        self.out.append(op.name, self.get(op.operands), (*results, reached), [body])
        at_least_one = self.out.emit("pad", reached, widths=((0, 1),))
        self._record(self.out.emit("max", at_least_one, axis=(0,), keepdims=False))
        return results

    def lower_custom_gradient(self, op: Op) -> Sequence[Value]:
        if _writes_array(op.regions[1]):
            raise Unsupported("no list type, and a gradient rule cannot say that a buffer is full")
        if not _writes_array(op.regions[0]):
            return self.copy(op)
        results, reached = fresh(op.results), Value(Type("i64"))
        body, rule = self._reporting(op, op.regions[0]), self.region(op, op.regions[1])
        at = len(rule.args) - len(op.operands)
        rule = replace(rule, args=(*rule.args[:at], Value(reached.type), *rule.args[at:]))
        self.out.append(op.name, self.get(op.operands), (*results, reached), [body, rule])
        self._record(reached)
        return results

    def _reporting(self, op: Op, block: Block) -> Block:
        """A region whose writes do not outlast it, so it also yields its longest array's length."""
        with self.out.region(op.name, fresh(block.args)) as copy:
            self.out.emit("assign", self.longest, self.out.number(0, "f32"))
            yielded = self.block(block, copy.args)
            longest = self.out.emit("read_state", self.longest)
            return copy.close([*yielded, self.out.emit("astype", longest, dtype="i64")])

    def _record(self, length: Value) -> None:
        reached = self.out.emit("astype", length, dtype="f32")
        longest = self.out.emit("maximum", self.out.emit("read_state", self.longest), reached)
        self.out.emit("assign", self.longest, longest)

    def _rows(self, buffer: Value, indices: Value) -> Value:
        return self.out.emit(
            "take", buffer, self.out.emit("minimum", indices, self.capacity - 1), axis=0
        )

    def copy(self, op: Op) -> Sequence[Value]:
        """Regions pass each array's length after their other values."""
        if not op.regions:
            return super().copy(op)
        regions = [self.region(op, block) for block in op.regions]
        results = self._fresh_with_lengths(op.results)
        self.out.append(op.name, self._with_lengths(op.operands), results, regions, **op.attrs)
        return results[: len(op.results)]

    def region(self, op: Op, block: Block) -> Block:
        with self.out.region(op.name, self._fresh_with_lengths(block.args)) as copy:
            self.block(block, copy.args[: len(block.args)])
            return copy.close(self._with_lengths(block.results))

    def _with_lengths(self, values: Sequence[Value]) -> tuple[Value, ...]:
        return (*self.get(values), *(self.lengths[array] for array in _arrays(values)))

    def _fresh_with_lengths(self, values: Sequence[Value]) -> tuple[Value, ...]:
        lengths = {array: Value(Type("i64")) for array in _arrays(values)}
        self.lengths |= lengths
        buffers = (replace(v, type=self._buffer_type(v)) if v in lengths else v for v in values)
        return (*fresh(buffers), *lengths.values())

    def _buffer_type(self, array: Value) -> Type:
        return Type(array.type.dtype, (self.capacity, *array.type.shape))


def _writes_array(block: Block) -> bool:
    return any(op.name == "array_write" for op in block.walk())


def _arrays(values: Iterable[Value]) -> list[Value]:
    return [value for value in values if value.type.kind == "array"]
