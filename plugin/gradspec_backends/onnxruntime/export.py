"""Exports a program without effects as an ONNX model."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from onnx import helper

from gradspec import Op, Type, Value, Walker
from gradspec_backends.onnxruntime.builder import Builder, Symbol, Tensor, node, onnx_dtype, typed
from gradspec_backends.onnxruntime.ops import OPS, cast

OPSET = 22


class Exporter(Walker):
    ops = OPS

    def model(self) -> Any:
        self.builder = Builder()
        inputs = self._arguments(self.program.externals)
        graph = self.builder.graph(inputs, partial(self.call, inputs))
        return helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", OPSET)])

    def bind(self, value: Value, native: Symbol) -> None:
        super().bind(value, typed(native, value.type))

    def lower_constant(self, op: Op) -> Sequence[Symbol]:
        return [self.builder.constant(np.asarray(op.attrs["value"]))]

    def lower_array(self, op: Op) -> Sequence[Symbol]:
        return self.builder.emit("SequenceEmpty", (), 1, dtype=onnx_dtype(op.result.type.dtype))

    def lower_if(self, op: Op) -> Sequence[Symbol]:
        branches = (partial(self.block, branch) for branch in op.regions)
        return self.builder.branch(self.values[op.operands[0]], *branches)

    def lower_while(self, op: Op) -> Sequence[Symbol]:
        initial = self.get(op.operands)
        return self._loop(op, [None, self._condition(op, initial), *initial])

    def lower_for(self, op: Op) -> Sequence[Symbol]:
        trips, *initial = self.get(op.operands)
        return self._loop(op, [cast(trips, "i64"), None, *initial])

    def _loop(self, op: Op, inputs: Sequence[Symbol | None]) -> Sequence[Symbol]:
        counted = inputs[0] is not None
        index, going, *args = self._arguments(
            [Value(Type("i64")), Value(Type("bool")), *op.results]
        )

        def trip() -> list[Tensor]:
            carries = self.block(op.regions[-1], [index, *args] if counted else args)
            return [going if counted else self._condition(op, carries), *carries]

        body = self.builder.graph([index, going, *args], trip)
        return self.builder.emit("Loop", inputs, len(args), body=body)

    def _condition(self, op: Op, carries: Sequence[Symbol]) -> Tensor:
        """`Loop` has no condition region, so this one stands before it and ends its body."""
        [go] = self.block(op.regions[0], carries)
        return typed(node("Reshape", go, []) if go.type.rank else go, Type("bool"))

    def _arguments(self, values: Sequence[Value]) -> list[Tensor]:
        return [typed(self.builder.fresh(value.name or "arg"), value.type) for value in values]
