"""The engine's ops on plain tensors, in terms of the language's.

Each function takes an op's operands and attributes, and gives its result or a list of them.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from gradspec.ir.inference import Slices
from gradspec.ir.types import HALVES
from gradspec_reference.autodiff.rules import Axes, expanded, masked, total
from gradspec_reference.emitter import Sym, emit
from gradspec_reference.lowering.shapes import (
    Size,
    arange,
    as_value,
    broadcast,
    padded,
    positions_in,
    product,
    reshaped,
    resized,
    scattered,
    shape_of,
    size_of,
    stretch,
    zeros,
)

Lowering: TypeAlias = Callable[..., Any]


def _count(like: Sym, axis: Axes) -> Size:
    return product(size_of(like, k) for k in axis)


def _divide_by_count(g: Sym, like: Sym, axis: Axes, less: float) -> Sym:
    count = _count(like, axis)
    divisor = count if isinstance(count, int) else emit("astype", count, dtype=g.type.dtype)
    return g / (divisor - less if less else divisor)


def _normal_cdf(x: Sym) -> Sym:
    """`gelu(x) / x`. The clip keeps the quotient finite, and changes no f64 result."""
    x = emit("clip", x, -40, 40, present=("min", "max"))
    return emit("where", emit("abs", x) < 1e-18, 0.5, emit("gelu", x) / x)


def _sum_like(g: Sym, like: Sym) -> Sym:
    if leading := tuple(range(g.type.rank - like.type.rank)):
        g = total(g, leading, keepdims=False)
    pairs = list(enumerate(zip(g.type.shape, like.type.shape, strict=True)))
    if repeated := tuple(axis for axis, (have, want) in pairs if want == 1 and have != 1):
        g = total(g, repeated)
    for axis, (have, want) in pairs:
        if want is None and have != 1:
            # Only a run shows whether this axis was broadcast, so it splits into repeats and size.
            shape, size = shape_of(g), emit("dim", like, axis=axis)
            repeats = emit("where", emit("equal", size, 1), as_value(shape[axis], g), 1)
            shape[axis : axis + 1] = repeats, size
            g = total(reshaped(g, shape), (axis,), keepdims=False)
    return g


def _split_like(g: Sym, likes: Sequence[Sym], axis: int) -> list[Sym]:
    parts = []
    start: Size = 0
    for like in likes:
        size = size_of(like, axis)
        parts.append(stretch(g, axis, start, size))
        start += size
    return parts


def _take_grad(g: Sym, indices: Sym, like: Sym, axis: int) -> Sym:
    shape = shape_of(g)
    shape[axis : axis + indices.type.rank] = [size_of(like, axis)]
    return emit("index_add", zeros(shape, g), indices, g, axis=axis)


def _slice_grad(g: Sym, like: Sym, slices: Slices) -> Sym:
    for axis, (size, bounds) in enumerate(zip(like.type.shape, slices, strict=True)):
        if size is not None and (taken := range(size)[slice(*bounds)]).step == 1:
            g = padded(g, axis, taken.start, size - taken.start - len(taken))
        elif bounds != (None, None, None):
            indices = emit("slice", arange(size_of(like, axis), g), slices=(bounds,))
            g = _take_grad(g, indices, like, axis)
    return g


def _take_along_axis_grad(g: Sym, indices: Sym, like: Sym, axis: int) -> Sym:
    return scattered(g, emit("take_along_axis", positions_in(like), indices, axis=axis), like)


def _sequence_repeat(g: Sym, lengths: Sym, like: Sym) -> Sym:
    """A row's sequence is the number of those that end before it."""
    lengths = emit("astype", lengths, dtype="i64")
    ends = emit("cumulative_sum", lengths, axis=0, include_initial=False)
    ended = emit("less_equal", ends, expanded(arange(size_of(like, 0), g), 1))
    return emit("take", g, total(emit("astype", ended, dtype="i64"), (1,), False), axis=0)


def _dropout_mask(x: Sym, rate: float) -> Sym:
    kept = emit("dropout", emit("ones_like", x), rate=rate, training=rate > 0)
    return kept > 0


def _descend(state: Sym, direction: Sym, rate: Sym) -> list[Sym]:
    moved = widened(lambda p, d, r: p - r * d)(emit("read_state", state), direction, rate)
    emit("assign", state, moved)
    return []


def widened(lowering: Lowering) -> Lowering:
    """The same in f32 for a first operand of half precision, so that it rounds once."""

    def converted(x: Sym | list[Sym], half: str) -> Sym | list[Sym]:
        if isinstance(x, list):
            return [emit("astype", item, dtype="f32") for item in x]
        return emit("astype", x, dtype="f32") if x.type.dtype == half else x

    def lower(first: Sym, *others: Sym | list[Sym], **attrs: Any) -> Any:
        if (half := first.type.dtype) not in HALVES:
            return lowering(first, *others, **attrs)
        wide = (converted(x, half) for x in (first, *others))
        return emit("astype", lowering(*wide, **attrs), dtype=half)

    return lower


TENSOR_OPS: dict[str, Lowering] = {
    "relu_grad": lambda g, x: masked(g, x > 0),
    "normal_cdf": widened(_normal_cdf),
    "dropout_mask": _dropout_mask,
    "dropout_with_mask": widened(lambda x, mask, rate: masked(x / (1 - rate), mask)),
    "divide_by_count": widened(_divide_by_count),
    "has_single_element": lambda like, axis: emit("equal", as_value(_count(like, axis), like), 1),
    "sum_like": _sum_like,
    "broadcast_like": lambda g, like: broadcast(g, shape_of(like)),
    "reshape_like": lambda g, like: reshaped(g, shape_of(like)),
    "split_like": _split_like,
    "slice_grad": _slice_grad,
    "take_grad": widened(_take_grad),
    "take_along_axis_grad": widened(_take_along_axis_grad),
    "sequence_repeat": _sequence_repeat,
    # An absent value has no elements along its dynamic axes, and zeros along the others.
    "or_zeros": lambda g, like: resized(g, shape_of(like)),
    "descend": _descend,
}
