"""Checks that bring an attribute, as written, to its one form in the IR."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from gradspec.ir.checks import Mismatch, require
from gradspec.ir.graph import Value
from gradspec.ir.types import Type

Canonical = Callable[[Any, Type], Any]


def is_integer(value: Any) -> bool:
    return isinstance(value, int) and not isinstance(value, bool)


def _integers(value: Any) -> tuple[int, ...]:
    items = tuple(value) if isinstance(value, list | tuple) else (value,)
    require(all(map(is_integer, items)), f"must be an integer or a list of them, not {value!r}")
    return items


def _axis_within(value: Any, rank: int) -> int:
    require(is_integer(value), f"must be an integer, not {value!r}")
    require(-rank <= value < rank, f"{value} is out of range for rank {rank}")
    return int(value % rank)


def flag(value: Any, x: Type) -> bool:
    require(isinstance(value, bool), f"must be True or False, not {value!r}")
    return bool(value)


def number(low: float = 0.0, high: float = math.inf) -> Canonical:
    def canonical(value: Any, x: Type) -> float:
        require(is_integer(value) or isinstance(value, float), f"must be a number, not {value!r}")
        require(low <= value <= high, f"must be from {low:g} to {high:g}, not {value}")
        return float(value)

    return canonical


def count(value: Any, x: Type) -> int:
    require(is_integer(value) and value > 0, f"must be a positive integer, not {value!r}")
    return int(value)


def axis(value: Any, x: Type) -> int:
    return _axis_within(value, x.rank)


def new_axis(value: Any, x: Type) -> int:
    return _axis_within(value, x.rank + 1)


def axis_or_flattened(value: Any, x: Type) -> int | None:
    return None if value is None else axis(value, x)


def axis_unless_vector(value: Any, x: Type) -> int:
    require(value is not None or x.rank == 1, f"is required for rank {x.rank}")
    return axis(0 if value is None else value, x)


def ordered_axes(value: Any, x: Type) -> tuple[int, ...]:
    chosen = tuple(axis(item, x) for item in _integers(value))
    require(len(set(chosen)) == len(chosen), f"names an axis twice: {value}")
    return chosen


def axes(value: Any, x: Type) -> tuple[int, ...]:
    """Sorted and non-negative; None means all."""
    return tuple(range(x.rank)) if value is None else tuple(sorted(ordered_axes(value, x)))


def shape(value: Any, x: Type) -> tuple[int, ...]:
    sizes = _integers(value)
    require(all(size >= 0 for size in sizes), f"has a negative size: {value}")
    return sizes


def shape_with_wildcard(value: Any, x: Type) -> tuple[int, ...]:
    sizes = _integers(value)
    require(min(sizes, default=0) >= -1, f"has a negative size other than -1: {value}")
    require(sizes.count(-1) <= 1, f"has more than one -1: {value}")
    return sizes


def sized_at_run_time(static: Canonical) -> Canonical:
    """A shape in which None marks each size that an operand gives. `static` checks the others."""

    def canonical(value: Any, x: Type) -> tuple[int | None, ...]:
        static([size for size in value if size is not None], x)
        return tuple(value)

    return canonical


def widths(value: Any, x: Type) -> tuple[tuple[int, ...], ...]:
    """A (before, after) pair for each axis. As in NumPy, one pair or one number stands for all."""
    is_nested = isinstance(value, list | tuple) and not any(map(is_integer, value))
    pairs = [pair(0)(item, x) for item in (value if is_nested else [value])]
    cause = f"must have one pair, or one for each of the {x.rank} axes, not {len(pairs)}"
    require(len(pairs) in (1, x.rank), cause)
    return tuple(pairs * x.rank if len(pairs) == 1 else pairs)


def pair(minimum: int) -> Canonical:
    """Height and width; one number stands for both."""

    def canonical(value: Any, x: Type) -> tuple[int, ...]:
        sizes = _integers(value)
        require(len(sizes) in (1, 2), f"must be one integer or two, not {value}")
        require(min(sizes) >= minimum, f"must be at least {minimum}, not {value}")
        return sizes * 2 if len(sizes) == 1 else sizes

    return canonical


def tensor_type(value: Any, x: Type) -> Type:
    if not isinstance(value, Type):
        raise Mismatch(f"must be a type, such as float[2], not {value!r}")
    return value


def dtype(value: Any, x: Type) -> str:
    if not isinstance(value, Type) or value.shape:
        given = "a tensor" if isinstance(value, Value) else value
        raise Mismatch(f"must be a dtype, such as float or i64, not {given}")
    return value.dtype


def as_given(value: Any, x: Type) -> Any:
    """For attributes that the front end builds, and that no one writes."""
    return value
