"""The types of IR values, and their NumPy counterparts."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Shape: TypeAlias = tuple[int | None, ...]

HALVES = ("f16", "bf16")
FLOATS = (*HALVES, "f32", "f64")
INTEGERS = ("i32", "i64")
NUMBERS = FLOATS + INTEGERS
DTYPES = (*NUMBERS, "bool")

NUMPY_NAMES = {
    "f16": "float16",
    "bf16": "bfloat16",
    "f32": "float32",
    "f64": "float64",
    "i32": "int32",
    "i64": "int64",
    "bool": "bool",
}


@cache
def numpy_dtype(dtype: str) -> np.dtype[Any]:
    """The NumPy dtype for one of ours, such as "f32". Its `name` is what most engines call it."""
    if dtype == "bf16":
        import ml_dtypes  # Only here, so that a worker without bf16 cases can do without it.

        bfloat16: np.dtype[Any] = np.dtype(ml_dtypes.bfloat16)
        return bfloat16
    return np.dtype(NUMPY_NAMES[dtype])


@dataclass(frozen=True, slots=True)
class Type:
    """A dtype and a shape, in which `None` is a dimension known only at run time.

    `kind` is "tensor"; "array", a list of such tensors; or "state", the handle of a state that
    holds one. An engine may add kinds of its own.
    """

    dtype: str
    shape: Shape = ()
    kind: str = "tensor"

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def is_float(self) -> bool:
        return self.dtype in FLOATS

    @property
    def is_static(self) -> bool:
        return None not in self.shape

    @property
    def size(self) -> int | None:
        """The number of elements, if it is static."""
        return math.prod(n or 0 for n in self.shape) if self.is_static else None

    @property
    def tensor(self) -> Type:
        """The type of the tensors that an array or a state holds."""
        return Type(self.dtype, self.shape)

    def admits(self, shape: Sequence[int | None]) -> bool:
        """Whether a tensor of this type can have `shape` at run time."""
        return len(shape) == self.rank and all(
            a is None or b is None or a == b for a, b in zip(self.shape, shape, strict=True)
        )

    def join(self, other: Type) -> Type | None:
        """The narrowest type that covers both, if only their dimensions differ."""
        if self == other:
            return self
        if (self.kind, self.dtype, self.rank) != (other.kind, other.dtype, other.rank):
            return None
        pairs = zip(self.shape, other.shape, strict=True)
        return Type(self.dtype, tuple(a if a == b else None for a, b in pairs), self.kind)

    def __str__(self) -> str:
        text = self.dtype + (str(list(self.shape)) if self.shape else "")
        return text if self.kind == "tensor" else f"{self.kind}({text})"
