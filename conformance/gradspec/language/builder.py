"""Collects the ops, declarations and facts of the program being lowered."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from gradspec import limits
from gradspec.ir.builder import Builder, OpenBlock
from gradspec.ir.checks import Mismatch, require
from gradspec.ir.graph import Op, Reader, State, Value
from gradspec.ir.table import SIGNATURES
from gradspec.ir.types import Array, Type, numpy_dtype
from gradspec.language.bans import check_placement
from gradspec.language.terms import Normal, Term, describe, is_literal, literal_array, natural_dtype


class TooManyOps(Mismatch):
    """Unlike other faults, it ends the lowering at once, even inside a loop."""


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


class SourceBuilder(Builder):
    """A builder that holds a source to the language's limits, and keeps its declarations."""

    def __init__(self, float_dtype: str) -> None:
        super().__init__(SIGNATURES)
        self.float_dtype = float_dtype
        self.unused: dict[Value, OpenBlock] = {}
        """The block of each value that no op has used yet, and that may so still be flagged."""
        self.literals: set[Value] = set()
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
        with self.nested(), super().region(parent, args) as block:
            self.allow_flags(block.args)
            yield block

    def allow_flags(self, values: Iterable[Value]) -> None:
        self.unused.update(dict.fromkeys(values, self.block))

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

    def insert(self, op: Op) -> tuple[Value, ...]:
        self.spend()
        check_placement(op, self.enclosing)
        for used in (*op.operands, *(value for region in op.regions for value in region.results)):
            self.unused.pop(used, None)
        for result in op.results:
            check_size(result.type)
        self.allow_flags(op.results)
        return super().insert(op)

    def literal(self, term: Term, dtype: str | None = None, *, inline: bool = True) -> Value:
        """A constant. One that is `inline` stands in an operand's place, and not under a name."""
        dtype = dtype or natural_dtype(term, self.float_dtype)
        array = literal_array(term, dtype)
        value = self.constant(array, dtype, array.tolist() if inline else None)
        self.literals.add(value)
        return value

    def value(self, term: Term, what: str, dtype: str | None = None) -> Value:
        """A term as an operand. A literal takes `dtype`."""
        if isinstance(term, Value):
            return term
        if not is_literal(term):
            hint = "; read(...) gives its next batch" if isinstance(term, Reader) else ""
            raise Mismatch(f"{what} must be a tensor, not {describe(term)}{hint}")
        return self.literal(term, dtype)

    def flag(self, value: Value, stop_gradient: bool) -> None:
        cause = "a flag must be set in the value's own block, before any op uses the value"
        require(self.unused.get(value) is self.block, cause)
        require(value.type.is_float or stop_gradient, f"{value.type} cannot have a gradient")
        annotate(value, stop_gradient=stop_gradient)

    def gradient_roots(self) -> list[Value]:
        """The inputs and states that do not stop gradients."""
        handles = (state.handle for state in self.states.values() if not state.stops_gradient)
        values = (*self.inputs.values(), *handles)
        return [value for value in values if value.type.is_float and not value.stop_gradient]
