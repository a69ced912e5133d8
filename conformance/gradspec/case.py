"""A loaded case: a program in one dtype, what to feed it, and what must come back."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from gradspec.backend import Feed
from gradspec.ir.program import Program
from gradspec.ir.types import Array


class Tolerance(NamedTuple):
    """An element passes if |actual - expected| <= atol + rtol * |expected|."""

    rtol: float
    atol: float


DEFAULT_TOLERANCES = {
    "f64": Tolerance(1e-7, 1e-9),
    "f32": Tolerance(1e-4, 1e-5),
    "f16": Tolerance(1e-2, 1e-2),
    "bf16": Tolerance(5e-2, 5e-2),
}


@dataclass(frozen=True)
class Expected:
    """An expected tensor."""

    dtype: str
    value: Array
    """As written, in float64, int64 or bool: never rounded to `dtype`."""


@dataclass(frozen=True)
class Step:
    feed: Feed = field(default_factory=dict)
    """Every input, in its own dtype, those kept from earlier steps included."""
    fetch: Mapping[str, Expected] = field(default_factory=dict)
    state: Mapping[str, Expected] = field(default_factory=dict)
    rewind: tuple[str, ...] = ()
    raises: str | None = None


@dataclass(frozen=True)
class Variant:
    """One pytest item: a case in one dtype, or its backward-op counts."""

    name: str
    """A dtype, or "ops"."""
    program: Program
    steps: tuple[Step, ...]
    ops: Mapping[str, int] = field(default_factory=dict)
    """Filled in the "ops" variant alone."""


@dataclass(frozen=True)
class Case:
    name: str
    variants: tuple[Variant, ...]
    file: Path
    line: int = 1
    about: str = ""
    rules: tuple[str, ...] = ()
    is_strict: bool = False
    """It cites a strict rule, so an engine may fail it by choice."""
    origin: str | None = None
    raises: str | None = None
    tolerance: Tolerance | None = None
    """In place of `DEFAULT_TOLERANCES`, which go by each result's dtype."""
    since: int = 1
    work: Mapping[str, int] = field(default_factory=dict)
    """What the last step processes, by unit. Benchmarks report it per second."""
    digest: str = ""
    """A hash of what decides the verdict, so that a changed case is told from a regression."""


@dataclass(frozen=True)
class ListedCase:
    """A case's name and its variants' names, which can be known without lowering its program."""

    name: str
    variants: tuple[str, ...]
    load: Callable[[], Case]

    @staticmethod
    def of(case: Case) -> ListedCase:
        return ListedCase(case.name, tuple(variant.name for variant in case.variants), lambda: case)
