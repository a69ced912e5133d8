"""Makes IR: for the front end, for rewrites and for autodiff."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gradspec.ir.graph import Block, Op, Value
from gradspec.ir.requests import GradientRequest, gradient_results, with_request
from gradspec.ir.signature import Signature
from gradspec.ir.types import Array, Type, numpy_dtype


@dataclass(eq=False)
class OpenBlock:
    """A block that still takes ops."""

    parent: str
    """The name of the op that the block belongs to, or "program"."""
    args: tuple[Value, ...] = ()
    ops: list[Op] = field(default_factory=list)

    def close(self, results: Iterable[Value]) -> Block:
        return Block(self.args, tuple(self.ops), tuple(results))


class Builder:
    """Appends ops to the innermost open block.

    This builds `y = x + 1 if p else x`:

        with out.region("if") as block:
            then = block.close([out.emit("add", x, 1)])
        [y] = out.append("if", [p], [Value(x.type)], [then, Block(results=(x,))])
    """

    def __init__(self, signatures: Mapping[str, Signature], line: int = 0) -> None:
        self.signatures = signatures
        self.line = line
        """The line of the source that new ops come from."""
        self.blocks = [OpenBlock("program")]
        """The open blocks, outermost first."""

    @property
    def block(self) -> OpenBlock:
        return self.blocks[-1]

    @property
    def ops(self) -> list[Op]:
        return self.blocks[-1].ops

    @contextmanager
    def region(self, parent: str, args: Iterable[Value] = ()) -> Iterator[OpenBlock]:
        """Open a block for a region of the op `parent`, which is appended afterwards."""
        line = self.line
        self.blocks.append(OpenBlock(parent, tuple(args)))
        yield self.block
        self.blocks.pop()
        self.line = line

    def insert(self, op: Op) -> tuple[Value, ...]:
        """Append a finished op, and give its results. Every other method goes through this one."""
        self.blocks[-1].ops.append(op)
        return op.results

    def append(
        self,
        name: str,
        operands: Iterable[Value],
        results: Iterable[Value],
        regions: Iterable[Block] = (),
        /,
        **attrs: Any,
    ) -> tuple[Value, ...]:
        """Append an op that defines the given results."""
        op = Op(name, tuple(operands), tuple(results), attrs, tuple(regions), self.line)
        return self.insert(op)

    def infer(self, name: str, /, *operands: Value, **attrs: Any) -> tuple[Value, ...]:
        """Append an op whose result types follow from its signature."""
        types = self.signatures[name].result_types([value.type for value in operands], attrs)
        return self.append(name, operands, map(Value, types), **attrs)

    def emit(self, name: str, /, *operands: Value | float, **attrs: Any) -> Value:
        """`infer` for an op of one result. A number takes the dtype of the last value."""
        [result] = self.infer(name, *self.as_values(*operands), **attrs)
        return result

    def as_values(self, *operands: Value | float) -> list[Value]:
        dtype = next(x.type.dtype for x in reversed(operands) if isinstance(x, Value))
        return [x if isinstance(x, Value) else self.number(x, dtype) for x in operands]

    def constant(self, array: Array, dtype: str, literal: Any = None) -> Value:
        value = Value(Type(dtype, array.shape), literal=literal)
        return self.append("constant", (), [value], value=array)[0]

    def number(self, number: float, dtype: str) -> Value:
        return self.constant(np.array(number, numpy_dtype(dtype)), dtype, literal=number)

    def zeros(self, type: Type) -> Value:
        """A tensor of a static type."""
        return self.emit("full", self.number(0, type.dtype), shape=type.shape)

    def request(self, name: str, request: GradientRequest, /, **attrs: Any) -> tuple[Value, ...]:
        """Append a gradient op."""
        results = gradient_results(request, self.signatures[name].forward_mode)
        op = Op(name, results=results, attrs=attrs, line=self.line)
        return self.insert(with_request(op, request))
