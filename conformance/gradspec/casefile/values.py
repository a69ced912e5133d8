"""The syntax of tensors in case files, read and written."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias

import numpy as np
from pydantic import Field, SkipValidation

from gradspec.backend import Ragged
from gradspec.documents.document import BadValue, Strict, describe, validate
from gradspec.ir.types import FLOATS, Array, Type, numpy_dtype
from gradspec.limits import MAX_ELEMENTS, MAX_RANK

Count: TypeAlias = Annotated[int, Field(ge=0)]
Number: TypeAlias = float | bool | Literal["nan", "inf", "-inf"]

_TEXT_HINTS = {
    r"[-+]?0[0-9][0-9.]*": "drop the leading zero, which some read as octal",
    r"[-+]?[0-9.]+,[0-9.,]+": "a list needs [ ], and a fraction a point, not a comma",
    r"[-+0-9.e]+([\s;]+[-+0-9.e]+)+": "separate numbers with commas, inside [ ]",
    r"[-+]?[0-9]*\.?[0-9]+(e[-+]?[0-9]+)?|nan|-?inf|true|false": "write it without quotes",
    r"yes|no|on|off": "a boolean is true or false",
    r"[\u2212\u2013].*": "write the minus sign as '-'",
    r"none": "a blank is null",
}


class Generated(Strict):
    """A tensor of one repeated number, or of seeded random ones."""

    shape: list[Count] | None = Field(None, description="Needed unless the shape is static.")
    fill: SkipValidation[Number | None] = Field(None, description="The value of every element.")
    normal: Annotated[int, Field(ge=0, lt=2**32)] | None = Field(
        None, description="The seed of numpy.random.RandomState(SEED).standard_normal."
    )


Dense: TypeAlias = Number | list[Any] | Generated


class Sequences(Strict):
    """A ragged input."""

    values: SkipValidation[Dense] = Field(description="The rows of all sequences, end to end.")
    lengths: list[Count] = Field(description="How many rows each sequence has.")


@dataclass(frozen=True)
class Tensor:
    """A checked value that is not allocated yet, so that limits can be applied first."""

    dtype: str
    shape: tuple[int, ...]
    elements: Array | None = None
    """Every element, or one that stands for all."""
    seed: int | None = None

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def exact(self) -> Array:
        """As written: in float64, int64 or bool."""
        if self.elements is None:
            return self._allocate(_widest(self.dtype))
        # One number that stands for all takes no memory, however large the shape.
        return np.broadcast_to(np.asarray(self.elements, _widest(self.dtype)), self.shape)

    @cached_property
    def array(self) -> Array:
        """Rounded to its dtype."""
        return self._allocate(numpy_dtype(self.dtype))

    def _allocate(self, dtype: np.dtype[Any]) -> Array:
        array = np.empty(self.shape, dtype)
        if self.elements is None:
            array[...] = np.random.RandomState(self.seed).standard_normal(self.shape)
        else:
            array[...] = self.elements
        return array


class RaggedTensor(NamedTuple):
    rows: Tensor
    lengths: Array

    @property
    def size(self) -> int:
        return self.rows.size

    @property
    def array(self) -> Ragged:
        return Ragged(self.rows.array, self.lengths)


def read_tensor(written: Any, type: Type, *, any_shape: bool = False) -> Tensor:
    """What `written` means as a value of `type`, or a `BadValue`."""
    if isinstance(written, list):
        tensor = _listed(written, type)
    elif isinstance(written, dict):
        tensor = _generated(validate(Generated, written), type)
    else:
        elements = _elements([written], type.dtype, ())
        shape = () if any_shape and not type.is_static else _static_shape(type, f"fill: {written}")
        tensor = Tensor(type.dtype, shape, elements)
    if not any_shape and not type.admits(tensor.shape):
        raise BadValue(f"the shape is {list(tensor.shape)}, but the type is {type}")
    return tensor


def read_ragged(written: Any, type: Type, *, any_shape: bool = False) -> RaggedTensor:
    """The same for a ragged input, where `type` is that of all rows together."""
    if not isinstance(written, dict) or not written.keys() & Sequences.model_fields.keys():
        raise BadValue("a ragged input is written {values: ROWS, lengths: [...]}")
    sequences = validate(Sequences, written)
    try:
        rows = read_tensor(sequences.values, type, any_shape=any_shape)
    except BadValue as bad:
        raise BadValue(bad.cause, "values", *bad.keys) from None
    if rows.shape[:1] != (total := sum(sequences.lengths),):
        cause = f"the lengths add up to {total} rows, but the values have shape {list(rows.shape)}"
        raise BadValue(cause, "lengths")
    return RaggedTensor(rows, np.array(sequences.lengths, np.int64))


def format_value(value: Array | Ragged, type: Type | None = None, digits: int | None = None) -> str:
    """`value` as one line of YAML, which reads back exactly unless `digits` rounds it.

    If `type` has a static shape, equal elements are written as one number.
    """
    if isinstance(value, Ragged):
        rows = format_value(value.values, None, digits)
        return f"{{values: {rows}, lengths: {value.lengths.tolist()}}}"
    array = np.asarray(value)
    if array.size == 0:
        return f"{{shape: {list(array.shape)}}}"
    numbers = array if array.dtype.kind in "biu" else array.astype(np.float64)
    words = [_format_number(number, digits) for number in numbers.ravel().tolist()]
    if len(set(words)) == 1:
        if type is not None and type.shape == array.shape:
            return words[0]
        if len(words) > 8:
            return f"{{shape: {list(array.shape)}, fill: {words[0]}}}"
    for size in reversed(array.shape):
        words = [f"[{', '.join(words[i : i + size])}]" for i in range(0, len(words), size)]
    return words[0]


def _format_number(number: float, digits: int | None) -> str:
    if not isinstance(number, float):
        return str(number).lower()
    if digits is not None and math.isfinite(rounded := float(f"{number:.{digits}g}")):
        number = rounded
    return "-0.0" if repr(number) == "-0.0" else repr(number).removesuffix(".0")


def _listed(written: list[Any], type: Type) -> Tensor:
    shape: tuple[int, ...] = ()
    level: list[Any] = [written]
    while level and isinstance(level[0], list):
        size = len(level[0])
        for index, row in enumerate(level):
            if not isinstance(row, list) or len(row) != size:
                found = f"has {len(row)}" if isinstance(row, list) else f"is {describe(row)}"
                cause = f"the first row has {size} elements, but a later one {found}"
                raise BadValue(cause, *_position(index, shape))
        shape = (*shape, size)
        level = [item for row in level for item in row]
    inner = type.shape[len(shape) :]
    if not level and None not in inner:  # A list with no rows cannot show how long they are.
        shape = (*shape, *(size or 0 for size in inner))
    _check_size(shape)
    return Tensor(type.dtype, shape, _elements(level, type.dtype, shape))


def _generated(written: Generated, type: Type) -> Tensor:
    if written.fill is not None and written.normal is not None:
        raise BadValue("give 'fill' or 'normal', not both")
    if written.shape is not None:
        shape = tuple(written.shape)
    else:
        shape = _static_shape(type, "fill: ..." if written.normal is None else "normal: ...")
    _check_size(shape)
    if written.normal is not None:
        if not type.is_float:
            raise BadValue(f"'normal' gives floats, but the type is {type}", "normal")
        return Tensor(type.dtype, shape, seed=written.normal)
    if written.fill is None and 0 not in shape:
        raise BadValue(f"shape {list(shape)} has elements, so it needs 'fill' or 'normal'")
    fill = 0 if written.fill is None else written.fill
    return Tensor(type.dtype, shape, _elements([fill], type.dtype, ()))


def _static_shape(type: Type, rest: str) -> tuple[int, ...]:
    if not type.is_static:
        raise BadValue(
            f"the type {type} has a dynamic dimension, so the value needs a shape: "
            f"write a list, or {{shape: [...], {rest}}}"
        )
    shape = tuple(size or 0 for size in type.shape)
    _check_size(shape)
    return shape


def _check_size(shape: tuple[int, ...]) -> None:
    if len(shape) > MAX_RANK:
        raise BadValue(f"rank {len(shape)} is past the limit of {MAX_RANK}")
    if math.prod(size or 1 for size in shape) > MAX_ELEMENTS:
        raise BadValue(f"shape {list(shape)} is past the limit of {MAX_ELEMENTS:,} elements")


def _elements(items: list[Any], dtype: str, shape: tuple[int, ...]) -> Array:
    for index, item in enumerate(items):
        if cause := _misfit(item, dtype):
            raise BadValue(cause, *_position(index, shape))
    if dtype not in FLOATS:
        items = [int(item) for item in items]
    return np.array(items, _widest(dtype)).reshape(shape)


# The smallest magnitude that does not fit: for floats, the first that rounds to infinity.
_OVERFLOW = {
    "f16": 2**16 - 2**4,
    "bf16": 2**128 - 2**119,
    "f32": 2**128 - 2**103,
    "f64": 2**1024 - 2**970,
    "i32": 2**31,
    "i64": 2**63,
}


def _misfit(item: Any, dtype: str) -> str | None:
    """Why `item` is not an element of `dtype`, if it is not."""
    if isinstance(item, str):
        hints = [
            hint for form, hint in _TEXT_HINTS.items() if re.fullmatch(form, item[:80].lower())
        ]
        return "; ".join([f"{describe(item)} is not a number", *hints[:1]])
    if not isinstance(item, int | float):
        return f"expected a number, but the value is {describe(item)}"
    if dtype == "bool":
        return None if item in (0, 1) else f"{describe(item)} is not true or false"
    if isinstance(item, bool):
        return f"{describe(item)} is a boolean, but the dtype is {dtype}"
    limit = _OVERFLOW[dtype]
    if dtype in FLOATS:
        fits = not limit <= abs(item) < math.inf
    elif isinstance(item, float) and not item.is_integer():
        return f"{item} is not a whole number, but the dtype is {dtype}"
    else:
        fits = -limit <= item < limit
    return None if fits else f"{describe(item)} is out of range for {dtype}"


def _widest(dtype: str) -> np.dtype[Any]:
    return numpy_dtype("f64" if dtype in FLOATS else "bool" if dtype == "bool" else "i64")


def _position(index: int, shape: tuple[int, ...]) -> list[int]:
    return [int(i) for i in np.unravel_index(index, shape)] if len(shape) <= MAX_RANK else []
