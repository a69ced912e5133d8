"""Brackets and attributes: `x[i]`, `x[mask]`, `y[i] = v`, `x.T` and `x.shape`."""

from __future__ import annotations

from collections.abc import Sequence

from gradspec.ir.attributes import is_integer
from gradspec.ir.checks import require
from gradspec.ir.graph import Value
from gradspec.ir.inference import Bounds
from gradspec.language.builder import SourceBuilder
from gradspec.language.calls import apply
from gradspec.language.terms import Term, describe, is_literal, natural_dtype

_WHOLE = slice(None)


def subscript(builder: SourceBuilder, target: Term, indices: Sequence[Term]) -> Value:
    """One `slice` for all the ranges, then a `take` per index, then an `expand_dims` per None."""
    x = _indexed(builder, target)
    if len(indices) == 1 and _is_mask(indices[0]):
        selected: Value = apply(builder, "boolean_mask", x, indices[0])
        return selected
    indices = _without_ellipsis(x, indices)
    per_axis = _per_axis(x, [index for index in indices if index is not None])
    ranges = [index if isinstance(index, slice) else _WHOLE for index in per_axis]
    if any(r != _WHOLE for r in ranges) or all(isinstance(i, slice) for i in indices):
        x = apply(builder, "slice", x, tuple(map(_bounds, ranges)))
    for axis, index in reversed(list(enumerate(per_axis))):
        if not isinstance(index, slice):
            x = apply(builder, "take", x, _position(builder, x, axis, index), axis)
    axes_of_result = [index for index in indices if index is None or isinstance(index, slice)]
    for axis, index in enumerate(axes_of_result):
        if index is None:
            x = apply(builder, "expand_dims", x, axis)
    return x


def updated(builder: SourceBuilder, target: Term, indices: Sequence[Term], value: Term) -> Value:
    """What `y` is after `y[indices] = value`."""
    x = _indexed(builder, target)
    require(not any(map(_is_mask, indices)), "a mask cannot be assigned to; use where")
    require(None not in indices, "None cannot stand in an index that is assigned to")
    per_axis = _per_axis(x, _without_ellipsis(x, indices))
    positions = [
        builder.value(_position(builder, x, axis, index), "an index", "i64")
        for axis, index in enumerate(per_axis)
        if not isinstance(index, slice)
    ]
    slices = tuple(_bounds(index) if isinstance(index, slice) else None for index in per_axis)
    value = builder.value(value, "what is assigned", x.type.dtype)
    return builder.emit("index_update", x, value, *positions, slices=slices)


def _indexed(builder: SourceBuilder, target: Term) -> Value:
    x = builder.value(target, "what is indexed")
    require(x.type.kind == "tensor", f"cannot index {x.type}; use array_read or array_write")
    return x


def _is_mask(index: Term) -> bool:
    if isinstance(index, Value):
        return index.type.dtype == "bool" and index.type.rank > 0
    return isinstance(index, list) and is_literal(index) and natural_dtype(index, "") == "bool"


def _without_ellipsis(x: Value, indices: Sequence[Term]) -> list[Term]:
    indices = list(indices)
    require(indices.count(...) <= 1, "an index may hold only one '...'")
    if ... in indices:
        at, given = indices.index(...), len(indices) - 1 - indices.count(None)
        indices[at : at + 1] = [_WHOLE] * (x.type.rank - given)
    return indices


def _per_axis(x: Value, indices: Sequence[Term]) -> list[Term]:
    require(len(indices) <= x.type.rank, f"{len(indices)} indices are too many for {x.type}")
    return [*indices, *[_WHOLE] * (x.type.rank - len(indices))]


def _bounds(index: slice) -> Bounds:
    bounds = index.start, index.stop, index.step
    static = all(bound is None or is_integer(bound) for bound in bounds)
    require(static, "a slice's bounds must be integer literals or unroll indices")
    require(index.step != 0, "a slice's step cannot be 0")
    return bounds


def _position(builder: SourceBuilder, x: Value, axis: int, index: Term) -> Term:
    """An index that counts from the start."""
    require(not _is_mask(index), "a mask must be the only index, as in x[mask]")
    is_scalar = is_integer(index) or (isinstance(index, Value) and not index.type.rank)
    require(is_scalar, f"an index must be an integer scalar, not {describe(index)}; use take")
    size = x.type.shape[axis]
    if not is_integer(index):
        return index
    if size is None:
        return index if index >= 0 else apply(builder, "add", apply(builder, "dim", x, axis), index)
    require(-size <= index < size, f"index {index} is out of range for axis {axis} of {x.type}")
    return index % size


def sizes(builder: SourceBuilder, target: Term, index: Term = _WHOLE) -> Term:
    """`x.shape[index]`: a literal for each static size, and a `dim` for each other."""
    x = builder.value(target, "what stands before .shape")
    require(x.type.kind != "array", f"{x.type} has no shape; array_length gives its length")

    def size(axis: int) -> Term:
        static = x.type.shape[axis]
        return apply(builder, "dim", x, axis) if static is None else static

    if isinstance(index, slice):
        return [size(axis) for axis in range(x.type.rank)[slice(*_bounds(index))]]
    require(is_integer(index), f"an axis must be an integer literal, not {describe(index)}")
    require(-x.type.rank <= index < x.type.rank, f"axis {index} is out of range for {x.type}")
    return size(index)


def transposed(builder: SourceBuilder, target: Term, attribute: str) -> Term:
    """`x.T` reverses all axes, and `x.mT` swaps the last two."""
    x = builder.value(target, f"what stands before .{attribute}")
    axes = list(range(x.type.rank))
    require(attribute == "T" or len(axes) >= 2, f".mT needs rank 2 or more, not {x.type}")
    kept = 0 if attribute == "T" else len(axes) - 2
    return apply(builder, "permute_dims", x, axes[:kept] + axes[kept:][::-1])
