"""Plain data and NumPy arrays as Python expressions. Text always goes through `repr`."""

from __future__ import annotations

import base64
import enum
import math
import re
import zlib
from typing import Any

import numpy as np

from gradspec.ir.types import Array

MOST_ELEMENTS = 500
"""A larger array is written as its bytes."""

LARGEST_SIZE = 1 << 40
"""A larger integer from an engine is taken for an address, which another process cannot use."""

MODULES = ("base64", "ctypes", "ml_dtypes", "operator", "zlib")
"""Those that recorded expressions may name, apart from NumPy and the engine's."""


def is_plain(value: object) -> bool:
    """Whether an engine's answer can stand in later lines as a literal."""
    if isinstance(value, enum.Enum | np.generic) or hasattr(type(value), "_fields"):
        return False
    if isinstance(value, list | tuple | set | frozenset):
        return all(map(is_plain, value))
    if isinstance(value, int):
        return abs(value) < LARGEST_SIZE
    if isinstance(value, type):
        return issubclass(value, np.generic | BaseException)
    if isinstance(value, str):  # A name such as `tmp_3` may be another in another process.
        return not re.search(r"_\d", value)
    return isinstance(value, float | np.dtype | None)


def scalar(value: object) -> str | None:
    """The expression for a value that holds no others, if it is of a kind that has one."""
    match value:
        case np.generic():
            return f"{dtype(value.dtype)}({elements(np.asarray(value))})"
        case np.dtype():
            return dtype(value)
        case float() if not math.isfinite(value):
            return "numpy.nan" if math.isnan(value) else "numpy.inf" if value > 0 else "-numpy.inf"
        case bool() | float() | range() | None:
            return repr(value)
        case int():
            return repr(int(value))
        case str():
            return str.__repr__(value)
        case bytes():
            packed = base64.b64encode(zlib.compress(value, 9)).decode()
            return f"zlib.decompress(base64.b64decode({packed!r}))"
    return "..." if value is ... else None


def dtype(type: np.dtype[Any]) -> str:
    return {"bfloat16": "ml_dtypes.bfloat16", "bool": "numpy.bool_"}.get(
        type.name, f"numpy.{type.name}"
    )


def array(value: Array) -> str:
    type, content = dtype(value.dtype), value.tobytes()
    if not value.size or (value.size > 4 and not any(content)):
        return f"numpy.zeros({value.shape}, {type})"
    if value.size > 4 and content == content[: value.itemsize] * value.size:
        return f"numpy.full({value.shape}, {elements(np.asarray(value.flat[0]))}, {type})"
    if value.size > MOST_ELEMENTS:
        return f"numpy.frombuffer({scalar(content)}, {type}).reshape({value.shape}).copy()"
    return f"numpy.array({elements(value)}, {type})"


def elements(value: Array) -> str:
    """Nested lists, with each number in the fewest digits that give it back in its dtype."""
    if value.ndim:
        return f"[{', '.join(elements(np.asarray(row)) for row in value)}]"
    number = value.item()
    if isinstance(number, float) and value.dtype.type(short := float(str(value))) == value:
        number = short
    return str(scalar(number))
