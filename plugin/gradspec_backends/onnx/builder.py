"""Writes ONNX graphs as expressions, as in `node("Sqrt", x * x)`."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from onnx import helper, numpy_helper

from gradspec import Array, Type
from gradspec.adapting import numpy_dtype

Input: TypeAlias = "Symbol | Array | Sequence[int] | int | None"
"""Python integers become `int64` constants, and None leaves an optional input out."""

FUNCTIONS = "gradspec"
"""The domain of a model's own functions."""
OPSETS = (helper.make_opsetid("", 22), helper.make_opsetid(FUNCTIONS, 1))


def onnx_dtype(dtype: str) -> int:
    return int(helper.np_dtype_to_tensor_dtype(numpy_dtype(dtype)))


def _operator(kind: str) -> Callable[[Symbol, Input], Symbol]:
    return lambda a, b: node(kind, a, b)


@dataclass(frozen=True)
class Symbol:
    """The name of a tensor or a sequence in the model."""

    builder: Builder
    name: str

    __add__, __sub__, __mul__, __truediv__ = map(_operator, ("Add", "Sub", "Mul", "Div"))
    __lt__, __gt__, __and__, __xor__ = map(_operator, ("Less", "Greater", "And", "Xor"))


@dataclass(frozen=True)
class Tensor(Symbol):
    """A symbol that stands for a value of the program, whose type is therefore known."""

    type: Type

    def scalar(self, number: float) -> Symbol:
        """A constant of this tensor's dtype."""
        return self.builder.constant(np.array(number, numpy_dtype(self.type.dtype)))

    def described(self) -> Any:
        array = self.type.kind == "array"
        describe = (
            helper.make_tensor_sequence_value_info if array else helper.make_tensor_value_info
        )
        return describe(self.name, onnx_dtype(self.type.dtype), self.type.shape)


def typed(symbol: Symbol, type: Type) -> Tensor:
    return Tensor(symbol.builder, symbol.name, type)


def node(kind: str, *inputs: Input, **attributes: Any) -> Symbol:
    """Append a node with one output to the graph that is being built."""
    builder = next(x.builder for x in inputs if isinstance(x, Symbol))
    return builder.emit(kind, inputs, 1, **attributes)[0]


class Builder:
    """With `keep_aliases`, a graph may give one of its inputs as an output, or one value twice.

    Both are valid, but exporters avoid them, and so several runtimes get them wrong.
    """

    def __init__(self, keep_aliases: bool) -> None:
        self._keep_aliases = keep_aliases
        self._numbers = itertools.count()
        self._nodes: list[Any] = []

    def fresh(self, hint: str) -> Symbol:
        """ONNX asks for names that C would accept."""
        words = re.findall("[A-Za-z][A-Za-z0-9]*", hint)
        return Symbol(self, "_".join([*(words or ["value"]), str(next(self._numbers))]))

    def constant(self, value: Array) -> Symbol:
        return self.emit("Constant", (), 1, value=numpy_helper.from_array(value))[0]

    def copy(self, x: Tensor, hint: str = "copy") -> Tensor:
        y = self.fresh(hint)
        self._nodes.append(helper.make_node("Identity", [x.name], [y.name]))
        return typed(y, x.type)

    def emit(
        self, kind: str, inputs: Sequence[Input], count: int, **attributes: Any
    ) -> list[Symbol]:
        if not count:
            return []  # ONNX has no node without outputs, and no effect to keep one for.
        names = [self._name(x) for x in inputs]
        outputs = [self.fresh(kind.lower()) for _ in range(count)]
        self._nodes.append(helper.make_node(kind, names, [y.name for y in outputs], **attributes))
        return outputs

    def graph(self, inputs: Sequence[Tensor], body: Callable[[], Sequence[Tensor]]) -> Any:
        """The graph of the nodes that `body` appends."""
        outer, self._nodes = self._nodes, []
        results = body()
        computed = {name for made in self._nodes for name in made.output}
        outputs: list[Tensor] = []
        for y in results:
            is_plain = y.name in computed and y.name not in (z.name for z in outputs)
            # ONNX forbids an output that is a value of an enclosing graph.
            is_allowed = y.name in computed or y.name in (x.name for x in inputs)
            outputs.append(y if is_plain or (self._keep_aliases and is_allowed) else self.copy(y))
        nodes, self._nodes = self._nodes, outer
        ends = ([x.described() for x in end] for end in (inputs, outputs))
        return helper.make_graph(nodes, self.fresh("graph").name, *ends)

    def function(
        self, name: str, inputs: Sequence[Tensor], body: Callable[[], Sequence[Tensor]]
    ) -> Any:
        """A `FunctionProto`. Each of its outputs must have a node of its own."""
        outer, self._nodes = self._nodes, []
        outputs = [self.copy(y) for y in body()]
        nodes, self._nodes = self._nodes, outer
        ends = ([x.name for x in end] for end in (inputs, outputs))
        return helper.make_function(FUNCTIONS, self.fresh(name).name, *ends, nodes, OPSETS)

    def branch(self, predicate: Symbol, *branches: Callable[[], Sequence[Tensor]]) -> list[Symbol]:
        then, otherwise = (self.graph((), branch) for branch in branches)
        count = len(then.output)
        return self.emit("If", [predicate], count, then_branch=then, else_branch=otherwise)

    def _name(self, x: Input) -> str:
        if x is None or isinstance(x, Symbol):
            return x.name if x else ""
        return self.constant(x if isinstance(x, np.ndarray) else np.array(x, np.int64)).name
