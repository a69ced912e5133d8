"""The IR: typed SSA with regions. Every record is immutable, and compares by identity.

    program ::= inputs, states, readers, block
    block   ::= (args) op* yield results
    op      ::= results = name(operands, attrs) block*

A region sees the values of its enclosing blocks directly. `gradspec.ir.table` has the signature of
every op, and `gradspec.ir.control` says how those with regions run them.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gradspec.ir.types import Array, Type, numpy_dtype


@dataclass(frozen=True, eq=False, slots=True)
class Value:
    type: Type
    name: str | None = None
    """The first name that the source bound to it; a hint for printing, and not unique."""
    stop_gradient: bool | None = None
    """The flag as written, never as propagated."""
    literal: Any = None
    """The number or nested list, if the source wrote one in this operand's place."""


@dataclass(frozen=True, eq=False, slots=True)
class Op:
    name: str
    operands: tuple[Value, ...] = ()
    results: tuple[Value, ...] = ()
    attrs: Mapping[str, Any] = field(default_factory=dict)
    regions: tuple[Block, ...] = ()
    line: int = 0
    """Counted from the first line of the program's source."""

    @property
    def result(self) -> Value:
        (result,) = self.results
        return result

    def captures(self) -> list[Value]:
        """The values from outside the op that its regions use, in order of first use."""
        return list(dict.fromkeys(value for region in self.regions for value in region.captures()))

    def uses(self) -> tuple[Value, ...]:
        """All that it needs from outside: its operands, and what its regions capture."""
        return (*self.operands, *self.captures()) if self.regions else self.operands


@dataclass(frozen=True, eq=False, slots=True)
class Block:
    args: tuple[Value, ...] = ()
    ops: tuple[Op, ...] = ()
    results: tuple[Value, ...] = ()

    def walk(self) -> Iterator[Op]:
        """Every op in program order, each before the ops of its regions."""
        return walk(self.ops)

    def defined(self) -> Iterator[Value]:
        """The block's own values: its arguments and its ops' results."""
        yield from self.args
        for op in self.ops:
            yield from op.results

    def captures(self) -> list[Value]:
        """The values of enclosing blocks that it uses, in order of first use."""
        used = [value for op in self.ops for value in op.uses()]
        own = set(self.defined())
        return [value for value in dict.fromkeys((*used, *self.results)) if value not in own]


def walk(ops: Iterable[Op]) -> Iterator[Op]:
    for op in ops:
        yield op
        for region in op.regions:
            yield from walk(region.ops)


def fresh(values: Iterable[Value]) -> tuple[Value, ...]:
    """New values with the same types, names and flags."""
    return tuple(replace(value) for value in values)


@dataclass(frozen=True, eq=False, slots=True)
class State:
    """A tensor that lasts from step to step.

    Ops name it by `handle`, which every block sees. A `declare` op stands where the source
    declared it.
    """

    name: str
    handle: Value
    initial: Array
    trainable: bool
    declared_in: tuple[str, ...] = ()
    """The names of the ops around the declaration, outermost first."""

    @classmethod
    def of_zeros(cls, name: str, type: Type) -> State:
        """A variable that starts at zero, such as an optimizer's slot."""
        initial = np.zeros([size or 0 for size in type.shape], numpy_dtype(type.dtype))
        return cls(name, Value(Type(type.dtype, type.shape, "state"), name), initial, False)

    @property
    def type(self) -> Type:
        return self.handle.type.tensor

    @property
    def stops_gradient(self) -> bool:
        flag = self.handle.stop_gradient
        return not self.trainable if flag is None else flag


@dataclass(frozen=True, eq=False, slots=True)
class Reader:
    name: str
    type: Type
    batches: tuple[Array, ...]
