"""The IR: typed SSA with regions. Every record is immutable, and compares by identity.

    program ::= inputs, states, readers, block
    block   ::= (args) op* yield results
    op      ::= results = name(operands, attrs) block*

A region sees the values of its enclosing blocks directly. The ops that have regions:

    if(predicate)           then: () -> results              else: () -> results
    while(*carries)         condition: (*carries) -> bool    body: (*carries) -> carries
    for(count, *carries)    body: (index, *carries) -> carries
    parallel_do(*tensors)   body: (*shards) -> results

`gradspec.ops` has the signature of every op.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from gradspec.ir.types import Array, Type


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
        used = [value for op in self.ops for value in uses(op)]
        own = set(self.defined())
        return [value for value in dict.fromkeys((*used, *self.results)) if value not in own]


def walk(ops: Iterable[Op]) -> Iterator[Op]:
    for op in ops:
        yield op
        for region in op.regions:
            yield from walk(region.ops)


def uses(op: Op) -> tuple[Value, ...]:
    """What an op needs from outside: its operands, and what its regions capture."""
    if not op.regions:
        return op.operands
    return (*op.operands, *(value for region in op.regions for value in region.captures()))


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


@dataclass(frozen=True, eq=False)
class Program:
    """A body with no arguments, whose results are the outputs in order."""

    body: Block
    inputs: Mapping[str, Value]
    output_names: tuple[str, ...]
    states: Mapping[str, State] = field(default_factory=dict)
    readers: Mapping[str, Reader] = field(default_factory=dict)
    lengths: Mapping[str, Value] = field(default_factory=dict)
    """For each ragged input, its sequences' lengths. The value in `inputs` holds its rows."""
    source: str = ""
    dtype: str = "f32"
    """What `float` stood for."""

    @cached_property
    def outputs(self) -> Mapping[str, Value]:
        return dict(zip(self.output_names, self.body.results, strict=True))

    @property
    def externals(self) -> tuple[Value, ...]:
        """The values that no op defines: inputs, then lengths, then state handles."""
        handles = (state.handle for state in self.states.values())
        return (*self.inputs.values(), *self.lengths.values(), *handles)

    @cached_property
    def features(self) -> frozenset[str]:
        """The features, dtypes and ops that it uses: the keys of `Backend.unsupported`."""
        from gradspec.ir.features import features_of

        return features_of(self)

    def walk(self) -> Iterator[Op]:
        return self.body.walk()

    def __str__(self) -> str:
        from gradspec.ir.printer import format_program

        return format_program(self)
