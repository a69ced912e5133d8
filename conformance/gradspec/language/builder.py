"""Collects the ops, declarations and facts of the program being lowered."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gradspec import limits
from gradspec.ir.graph import Block, Op, Reader, State, Value
from gradspec.ir.types import Array, Type, numpy_dtype
from gradspec.language.terms import Normal, Term, describe, is_literal, literal_array, natural_dtype
from gradspec.ops import SIGNATURES, Mismatch
from gradspec.ops.signature import require


class TooManyOps(Mismatch):
    """Unlike other faults, it ends the lowering at once, even inside a loop."""


@dataclass
class OpenBlock:
    parent: str
    """The name of the op that the block belongs to."""
    args: tuple[Value, ...] = ()
    ops: list[Op] = field(default_factory=list)
    unused: set[Value] = field(default_factory=set)
    """Its own values that no op has used yet: those that may still be flagged."""

    def close(self, results: Iterable[Value]) -> Block:
        return Block(self.args, tuple(self.ops), tuple(results))


def check_size(type: Type) -> None:
    require(type.rank <= limits.MAX_RANK, f"rank {type.rank} is past the limit {limits.MAX_RANK}")
    known = 1
    for size in type.shape:
        known *= size or 1
    if known > limits.MAX_ELEMENTS:
        raise Mismatch(f"{type} is past the limit of {limits.MAX_ELEMENTS:,} elements")


def annotate(value: Value, **fields: Any) -> None:
    """The one place that changes a `Value`: a name or a flag follows the op that made it."""
    for name, content in fields.items():
        object.__setattr__(value, name, content)


class Builder:
    def __init__(self, float_dtype: str) -> None:
        self.float_dtype = float_dtype
        self.line = 0
        """The line being lowered, for ops and for errors."""
        self.blocks = [OpenBlock("program")]
        self.inputs: dict[str, Value] = {}
        self.states: dict[str, State] = {}
        self.readers: dict[str, Reader] = {}
        self.lengths: dict[Value, Value] = {}
        """For each value whose rows form sequences, their lengths."""
        self.gradients: dict[Value, Value] | None = None
        """Leaf -> its gradient, from the latest `append_backward`."""
        self.calls: Counter[str] = Counter()
        self.work = 0
        self.stored_elements = 0
        self.unfilled: list[tuple[Array, Array | Normal]] = []
        """Reserved arrays, with what they will hold once the whole program is known to load."""
        self.depth = 0

    @property
    def block(self) -> OpenBlock:
        return self.blocks[-1]

    @property
    def enclosing(self) -> tuple[str, ...]:
        return tuple(block.parent for block in self.blocks[1:])

    def require_top_level(self) -> None:
        require(not self.enclosing, f"must stand at top level, not inside {self.block.parent}")

    def afford(self, amount: int) -> None:
        if self.work + amount > limits.MAX_OPS:
            raise TooManyOps(f"the program unrolls past the limit of {limits.MAX_OPS:,} ops")

    def spend(self, amount: int = 1) -> None:
        self.afford(amount)
        self.work += amount

    @contextmanager
    def nested(self) -> Iterator[None]:
        require(self.depth < limits.MAX_DEPTH, f"nesting is past the limit of {limits.MAX_DEPTH}")
        self.depth += 1
        yield
        self.depth -= 1

    @contextmanager
    def region(self, parent: str, args: Iterable[Value] = ()) -> Iterator[OpenBlock]:
        block, line = OpenBlock(parent, tuple(args)), self.line
        block.unused.update(block.args)
        self.blocks.append(block)
        with self.nested():
            yield block
        self.blocks.pop()
        self.line = line

    def checkpoint(self) -> Callable[[], None]:
        """A function that forgets the declarations made since, to lower a loop's body again."""
        saved = dict(self.states), dict(self.readers), self.calls.copy(), self.stored_elements
        reserved = len(self.unfilled)

        def restore() -> None:
            self.states, self.readers, self.calls, self.stored_elements = saved
            del self.unfilled[reserved:]

        return restore

    def reserve(self, type: Type, content: Array | Normal) -> Array:
        """An array of a static type, whose memory stays untouched until `fill_reserved`."""
        self.stored_elements += type.size or 0
        cause = f"the program's stored values are past {limits.MAX_STORED_ELEMENTS:,} elements"
        require(self.stored_elements <= limits.MAX_STORED_ELEMENTS, cause)
        array = np.empty([size or 0 for size in type.shape], numpy_dtype(type.dtype))
        self.unfilled.append((array, content))
        return array

    def fill_reserved(self) -> None:
        for array, content in self.unfilled:
            with np.errstate(over="ignore"):
                array[...] = content.draw(array.shape) if isinstance(content, Normal) else content
            array.setflags(write=False)

    def emit(
        self,
        name: str,
        operands: Sequence[Value],
        results: Sequence[Value],
        attrs: Mapping[str, Any] | None = None,
        regions: Sequence[Block] = (),
    ) -> Op:
        self.spend()
        op = Op(name, tuple(operands), tuple(results), attrs or {}, tuple(regions), self.line)
        used = [*operands, *(value for region in regions for value in region.results)]
        for block in self.blocks:
            block.unused.difference_update(used)
        for result in results:
            check_size(result.type)
        self.block.ops.append(op)
        self.block.unused.update(results)
        return op

    def infer(self, name: str, operands: Sequence[Value], **attrs: Any) -> tuple[Value, ...]:
        """Emit an op whose result types follow from its signature."""
        types = SIGNATURES[name].result_types([value.type for value in operands], attrs)
        return self.emit(name, operands, [Value(type) for type in types], attrs).results

    def constant(self, literal: Term, dtype: str | None = None, *, inline: bool = True) -> Value:
        dtype = dtype or natural_dtype(literal, self.float_dtype)
        array = literal_array(literal, dtype)
        value = Value(Type(dtype, array.shape), literal=array.tolist() if inline else None)
        return self.emit("constant", (), [value], {"value": array}).result

    def value(self, term: Term, what: str, dtype: str | None = None) -> Value:
        """A term as an operand. A literal takes `dtype`."""
        if isinstance(term, Value):
            return term
        if not is_literal(term):
            hint = "; read(...) gives its next batch" if isinstance(term, Reader) else ""
            raise Mismatch(f"{what} must be a tensor, not {describe(term)}{hint}")
        return self.constant(term, dtype)

    def flag(self, value: Value, stop_gradient: bool) -> None:
        cause = "a flag must be set in the value's own block, before any op uses the value"
        require(value in self.block.unused, cause)
        require(value.type.is_float or stop_gradient, f"{value.type} cannot have a gradient")
        annotate(value, stop_gradient=stop_gradient)

    def gradient_roots(self) -> list[Value]:
        """The inputs and states that do not stop gradients."""
        handles = (state.handle for state in self.states.values() if not state.stops_gradient)
        values = (*self.inputs.values(), *handles)
        return [value for value in values if value.type.is_float and not value.stop_gradient]
