"""Writes a computed tensor the way a person would."""

from __future__ import annotations

import math
import re

import numpy as np

from gradspec.case import DEFAULT_TOLERANCES, Tolerance
from gradspec.casefile import format_value
from gradspec.ir.types import Array, Type

WIDTH = 100
SPARE_DIGITS = 3
"""Beyond those that the tolerance needs, so that rounding uses under 1% of it."""


def written(value: Array, type: Type, tolerance: Tolerance | None) -> str:
    """One line of YAML. A case's own tolerance can only add digits."""
    if not type.is_float:
        return format_value(value, type)
    default = DEFAULT_TOLERANCES[type.dtype]
    rtol, atol = map(min, default, tolerance or default)
    digits = min(math.ceil(-math.log10(rtol)) + SPARE_DIGITS, 17) if rtol else 17
    numbers = [_rounded(x, digits, atol) for x in value.astype(np.float64).ravel().tolist()]
    return format_value(np.reshape(numbers, value.shape), type)


def _rounded(number: float, digits: int, atol: float) -> float:
    if abs(number) <= atol * 1e-5:  # What cancellation leaves of a zero, and -0.0.
        return 0.0
    if float(f"{number:.{digits + SPARE_DIGITS}g}") == number:
        return number
    rounded = float(f"{number:.{digits}g}")
    return rounded if math.isfinite(rounded) else number


def wrapped(value: str, before: str) -> str:
    """`value`, broken into lines where it would not fit after `before`, the start of its line."""
    if len(before) + len(value) < WIDTH or not value.startswith("["):
        return value
    if len(before) <= WIDTH // 2:
        return _laid_out(value, len(before))
    indent = len(before) - len(before.lstrip(" -")) + 2
    return f"[\n{' ' * (indent + 1)}{_laid_out(value, indent)[1:]}"


def _laid_out(value: str, column: int) -> str:
    """A list that starts at `column`, with as many whole items on each line as fit."""
    if column + len(value) < WIDTH - 2 or not value.startswith("["):
        return value
    depth = len(value) - len(value.lstrip("[")) - 1
    items = re.split(rf"(?<={re.escape(']' * depth)}), ", value[1:-1])
    lines: list[str] = []
    for item in items:
        if lines and column + len(lines[-1]) + len(item) < WIDTH - 6:
            lines[-1] += f", {item}"
        else:
            lines.append(_laid_out(item, column + 1))
    return "[" + f",\n{' ' * (column + 1)}".join(lines) + "]"
