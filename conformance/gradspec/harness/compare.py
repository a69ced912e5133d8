"""Compares one tensor with what was expected of it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from gradspec.backend import Ragged
from gradspec.case import DEFAULT_TOLERANCES, Expected, Tolerance
from gradspec.ir.types import FLOATS, Array, Type
from gradspec.text import clip
from gradspec.worker.channel import DTYPES_BY_NUMPY_NAME
from gradspec.worker.job import Observed

SHOWN_ELEMENTS = 48
MAX_TEXT = 2000
PART = 2**16
"""How many elements are compared at a time, so that no temporary is as large as a result."""
NEARLY = 1e-2
"""A relative error that rounding may explain, and a wrong formula rarely does."""


class TensorComparison(NamedTuple):
    difference: str | None
    """One line on what differs; None if nothing does."""
    worst_error: float | None = None
    manner: str = ""
    """One of the results file's `MANNERS`, if something differs."""


class _Part(NamedTuple):
    largest_error: float
    differing: int = 0
    excess: float = -1.0
    """The error of its worst element, over what is allowed there."""
    position: int = 0
    """Where that element stands in the whole flat tensor."""
    manner: str = ""


def compare(
    expected: Expected, actual: Observed, tolerance: Tolerance | None = None
) -> TensorComparison:
    """Dtype and shape must be equal, integers and booleans exact; NaN equals NaN."""
    wanted = Type(expected.dtype, expected.value.shape)
    found = actual if isinstance(actual, str) else type_of(actual)
    if isinstance(actual, str) or found != wanted:
        return TensorComparison(f"expected {wanted}, got {found}", manner="type")
    if not actual.size:
        return TensorComparison(None, 0.0)
    bounds = None
    if expected.dtype in FLOATS:
        bounds = tolerance or DEFAULT_TOLERANCES[expected.dtype]
    want, got = expected.value.reshape(-1), actual.reshape(-1)
    parts = [
        _compare_part(want[start : start + PART], got[start : start + PART], bounds, start)
        for start in range(0, actual.size, PART)
    ]
    largest_error = max(part.largest_error for part in parts)
    differing = sum(part.differing for part in parts)
    if not differing:
        return TensorComparison(None, largest_error)
    worst = max(parts, key=lambda part: part.excess)
    index = tuple(int(i) for i in np.unravel_index(worst.position, actual.shape))
    pair = f"expected {expected.value[index]}, got {_printable(actual[index])[()]!s}"
    if index:
        pair = f"{differing} of {actual.size} elements differ; worst at {list(index)}: {pair}"
    limits = f" (rtol {bounds.rtol:g}, atol {bounds.atol:g})" if bounds else ""
    return TensorComparison(pair + limits, largest_error, worst.manner)


def _compare_part(expected: Array, actual: Array, bounds: Tolerance | None, start: int) -> _Part:
    want, got = expected.astype(np.float64), actual.astype(np.float64)
    with np.errstate(all="ignore"):
        same = (want == got) | (np.isnan(want) & np.isnan(got))
        error = np.where(same, 0.0, np.abs(got - want))
        error[np.isnan(error)] = np.inf
        if bounds:
            allowed = np.where(np.isfinite(want), bounds.atol + bounds.rtol * np.abs(want), 0.0)
            bad = error > allowed
        else:  # Integers are compared as they are, since f64 cannot tell large ones apart.
            allowed = np.zeros_like(error)
            bad = expected != actual
        if not bad.any():
            return _Part(float(error.max()))
        excess = np.where(bad, error / np.maximum(allowed, 1e-30), -1.0)
    worst = int(np.argmax(excess))
    manner = _manner(want[bad], got[bad])
    return _Part(float(error.max()), int(bad.sum()), float(excess[worst]), start + worst, manner)


def _manner(want: Array, got: Array) -> str:
    """How the elements that differ do so."""
    if (np.isfinite(want) & ~np.isfinite(got)).any():
        return "non-finite"
    if not got.any():
        return "zeros"
    return "imprecise" if np.allclose(got, want, rtol=NEARLY, atol=0) else "value"


def type_of(array: Array) -> Type:
    return Type(DTYPES_BY_NUMPY_NAME[array.dtype.name], array.shape)


def show_value(value: Observed | Ragged) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, Ragged):
        return f"{show_value(value.values)}\nlengths {show_value(value.lengths)}"
    if not value.size:
        return f"[] of shape {list(value.shape)}"
    text = np.array2string(
        _printable(value),
        max_line_width=60,
        threshold=SHOWN_ELEMENTS,
        separator=", ",
        formatter={"all": lambda element: str(element).removesuffix(".0")},
    )
    return clip(text, MAX_TEXT)


def _printable(array: Array) -> Array:
    return array.astype(np.float32) if array.dtype.name == "bfloat16" else np.asarray(array)
