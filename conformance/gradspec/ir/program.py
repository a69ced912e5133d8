"""A whole program: a block, and what it takes from outside."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from gradspec.ir.graph import Block, Op, Reader, State, Value
from gradspec.ir.signature import Signature
from gradspec.ir.table import SIGNATURES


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
    dialect: Mapping[str, Signature] = field(default_factory=dict)
    """The ops that rewrites have added to the language's, by name."""

    @property
    def signatures(self) -> Mapping[str, Signature]:
        """The signature of every op that it may hold."""
        return {**SIGNATURES, **self.dialect} if self.dialect else SIGNATURES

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
        from gradspec.analysis.features import features_of

        return features_of(self)

    def walk(self) -> Iterator[Op]:
        return self.body.walk()

    def __str__(self) -> str:
        from gradspec.ir.printer import format_program

        return format_program(self)
