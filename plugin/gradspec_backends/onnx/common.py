"""Small compositions of ONNX nodes that the lowerings of several ops share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from gradspec_backends.onnx.builder import Input, Symbol, Tensor, node, onnx_dtype

Lowering: TypeAlias = Callable[..., Any]
Pair: TypeAlias = tuple[int, int]


def cast(x: Symbol, dtype: str) -> Symbol:
    if isinstance(x, Tensor) and x.type.dtype == dtype:
        return x
    return node("Cast", x, to=onnx_dtype(dtype))


def reduced(kind: str, x: Symbol, axis: Sequence[int], keepdims: bool = False) -> Symbol:
    return node(f"Reduce{kind}", x, axis, keepdims=keepdims) if axis else x


def count(x: Tensor, axes: Sequence[int]) -> Symbol:
    """The number of elements that a reduction over `axes` folds into one, in the dtype of `x`."""
    if not axes:
        return x.scalar(1)
    return cast(reduced("Prod", node("Gather", node("Shape", x), axes), [0]), x.type.dtype)


def filled(value: Symbol, shape: Input) -> Symbol:
    """Exporters write no `Expand` to rank 0, which would do nothing."""
    return value if shape == () else node("Expand", value, shape)


def filled_like(x: Tensor, number: float) -> Symbol:
    return filled(x.scalar(number), node("Shape", x) if x.type.rank else ())


def count_true(x: Symbol, axis: Sequence[int], keepdims: bool) -> Symbol:
    return reduced("Sum", cast(x, "i64"), axis, keepdims)


def variance(x: Tensor, axis: Sequence[int], correction: float, keepdims: bool = False) -> Symbol:
    deviation = x - reduced("Mean", x, axis, keepdims=True)
    degrees = node("Max", count(x, axis) - x.scalar(correction), x.scalar(0))
    return reduced("Sum", deviation * deviation, axis, keepdims) / degrees
