"""Exports a program without effects as an ONNX model."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
from onnx import checker, helper

from gradspec import Block, Op, Program, Type, Unsupported, Value, Walker
from gradspec.adapting import Refusal, numpy_dtype, translating
from gradspec_backends.onnx.builder import (
    FUNCTIONS,
    OPSETS,
    Builder,
    Symbol,
    Tensor,
    node,
    onnx_dtype,
    typed,
)
from gradspec_backends.onnx.common import cast
from gradspec_backends.onnx.ops import OPS
from gradspec_backends.onnx.shape_ops import array_write

MISSING_TYPES = (
    Refusal(
        r".*\(op_type:(\w+)[^)]*\): [\w :,]* has unsupported type:? (\S+)",
        Unsupported,
        r"ONNX's \1 takes no \2",
    ),
)


def to_model(program: Program, keep_aliases: bool) -> Any:
    """The `ModelProto` of a pure program. It has passed ONNX's full checker."""
    model = Exporter(program, keep_aliases).model()
    with translating(MISSING_TYPES):
        checker.check_model(model, full_check=True)
    return model


class Exporter(Walker):
    ops = OPS

    def __init__(self, program: Program, keep_aliases: bool) -> None:
        super().__init__(program)
        self.builder = Builder(keep_aliases)
        self._functions: dict[str, Any] = {}
        self._makers = {result: op for op in program.walk() for result in op.results}
        self._lengths: dict[Value, int] = {}
        """Of the arrays whose length is the same in every run."""

    def model(self) -> Any:
        inputs = [
            typed(self.builder.fresh(name), value.type)
            for name, value in self.program.inputs.items()
        ]

        def body() -> list[Tensor]:
            outputs = zip(self.call(inputs), self.program.output_names, strict=True)
            return [self.builder.copy(y, name) for y, name in outputs]

        graph = self.builder.graph(inputs, body)
        return helper.make_model(
            graph,
            opset_imports=OPSETS if self._functions else OPSETS[:1],
            functions=list(self._functions.values()),
            ir_version=helper.find_min_ir_version_for(OPSETS[:1]),
        )

    def bind(self, value: Value, native: Symbol) -> None:
        super().bind(value, typed(native, value.type))

    def block(self, block: Block, args: Iterable[Symbol] = ()) -> list[Tensor]:
        """An op that does nothing gets no node, but the value that it gives is no alias."""
        results = super().block(block, args)
        owners = {self.values[arg].name: arg for arg in block.args}
        return [
            y if owners.setdefault(y.name, value) is value else self.builder.copy(y)
            for value, y in zip(block.results, results, strict=True)
        ]

    def lower_constant(self, op: Op) -> Sequence[Symbol]:
        return [self.builder.constant(np.asarray(op.attrs["value"]))]

    def lower_arange(self, op: Op) -> Sequence[Symbol]:
        """Float literals decide the size as they were written, and `Range` would round them."""
        (start, stop, step), type = self.get(op.operands), op.result.type
        if not type.is_float or type.size is None:
            return [node("Range", start, stop, step)]
        counts = self.builder.constant(np.arange(type.size).astype(numpy_dtype(type.dtype)))
        return [start + counts * step]

    def lower_array(self, op: Op) -> Sequence[Symbol]:
        self._lengths[op.result] = 0
        return self.builder.emit("SequenceEmpty", (), 1, dtype=onnx_dtype(op.result.type.dtype))

    def lower_array_write(self, op: Op) -> Sequence[Symbol]:
        array, index, _ = op.operands
        appends = self._is_at_end(array, self._makers.get(index))
        if appends is not None and array in self._lengths:
            self._lengths[op.result] = self._lengths[array] + appends
        a, i, v = self.get(op.operands)
        return [array_write(a, i, v, appends)]

    def _is_at_end(self, array: Value, index: Op | None) -> bool | None:
        """Whether the op's result is the array's length, or None if only a run can tell."""
        if index and index.name == "array_length" and index.operands == (array,):
            return True
        if index and index.name == "constant" and array in self._lengths:
            return int(index.attrs["value"]) == self._lengths[array]
        return None

    def lower_if(self, op: Op) -> Sequence[Symbol]:
        branches = (partial(self.block, branch) for branch in op.regions)
        return self.builder.branch(_scalar(self.values[op.operands[0]]), *branches)

    def lower_while(self, op: Op) -> Sequence[Symbol]:
        initial = self.get(op.operands)
        return self._loop(op, [None, self._condition(op, initial), *initial])

    def lower_for(self, op: Op) -> Sequence[Symbol]:
        trips, *initial = self.get(op.operands)
        # The condition is optional, but some runtimes take no trip without it.
        return self._loop(op, [cast(trips, "i64"), self.builder.constant(np.array(True)), *initial])

    def lower_call(self, op: Op) -> Sequence[Symbol]:
        """The calls of one name share a function, which takes what they capture as inputs."""
        name, [body], captures = op.attrs["function"], op.regions, op.captures()
        if not op.results:
            return []
        if name not in self._functions:
            inputs, outer = self._arguments([*body.args, *captures]), self.values
            self.values = dict(zip(captures, inputs[len(body.args) :], strict=True))
            args = inputs[: len(body.args)]
            self._functions[name] = self.builder.function(
                name, inputs, lambda: self.block(body, args)
            )
            self.values = outer
        operands = self.get([*op.operands, *captures])
        kind = self._functions[name].name
        return self.builder.emit(kind, operands, len(op.results), domain=FUNCTIONS)

    def lower_recompute(self, op: Op) -> Sequence[Symbol]:
        """With no gradient left to take, only the body matters."""
        return self.block(op.regions[0], self.get(op.operands))

    lower_custom_gradient = lower_recompute

    def lower_vmap(self, op: Op) -> Sequence[Symbol]:
        """A `Loop` stacks those outputs of its body that are no carries."""
        [body], wholes = op.regions, self.get(op.operands)
        index, going = self._arguments([Value(Type("i64")), Value(Type("bool"))])

        def trip() -> list[Tensor]:
            rows = [node("Gather", whole, index) for whole in wholes]
            return [self.builder.copy(going), *self.block(body, rows)]

        count = node("Gather", node("Shape", wholes[0]), 0)
        graph = self.builder.graph([index, going], trip)
        return self.builder.emit("Loop", [count, np.array(True)], len(op.results), body=graph)

    def _loop(self, op: Op, inputs: Sequence[Symbol | None]) -> Sequence[Symbol]:
        counted = inputs[0] is not None
        index, going, *args = self._arguments(
            [Value(Type("i64")), Value(Type("bool")), *op.results]
        )

        def trip() -> list[Tensor]:
            carries = self.block(op.regions[-1], [index, *args] if counted else args)
            return [self.builder.copy(going) if counted else self._condition(op, carries), *carries]

        body = self.builder.graph([index, going, *args], trip)
        return self.builder.emit("Loop", inputs, len(args), body=body)

    def _condition(self, op: Op, carries: Sequence[Symbol]) -> Tensor:
        """`Loop` has no condition region, so this one stands before it and ends its body."""
        [go] = self.block(op.regions[0], carries)
        return _scalar(go)

    def _arguments(self, values: Sequence[Value]) -> list[Tensor]:
        return [typed(self.builder.fresh(value.name or "arg"), value.type) for value in values]


def _scalar(predicate: Tensor) -> Tensor:
    """ONNX admits one element of any rank, but runtimes do not."""
    return typed(node("Reshape", predicate, []) if predicate.type.rank else predicate, Type("bool"))
