"""The ops that make, move or pick elements, as ONNX nodes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from gradspec import Type
from gradspec.adapting import merge_sizes, numpy_dtype
from gradspec_backends.onnx.builder import Input, Symbol, Tensor, node, typed
from gradspec_backends.onnx.common import (
    Lowering,
    Pair,
    cast,
    count_true,
    filled,
    filled_like,
)

Bounds: TypeAlias = tuple[int | None, int | None, int | None]

END = np.iinfo(np.int64).max


def _slice(x: Symbol, slices: Sequence[Bounds]) -> Symbol:
    if not slices:
        return x
    starts, ends, steps = [], [], []
    for start, stop, step in slices:
        first, last = (0, END) if (step or 1) > 0 else (-1, -END)
        starts.append(first if start is None else start)
        ends.append(last if stop is None else stop)
        steps.append(step or 1)
    return node("Slice", x, starts, ends, range(len(slices)), steps)


def _flip(x: Tensor, axis: Sequence[int]) -> Symbol:
    return _slice(x, [(None, None, -1 if i in axis else 1) for i in range(x.type.rank)])


def _take_along_axis(x: Tensor, indices: Tensor, axis: int) -> Symbol:
    along = np.arange(x.type.rank) == axis
    pairs = ((x, indices), (indices, x))
    expanded = (filled(a, node("Where", along, 1, node("Shape", b))) for a, b in pairs)
    return node("GatherElements", *expanded, axis=axis)


def _index_add(x: Tensor, indices: Tensor, values: Tensor, axis: int) -> Symbol:
    """`ScatterND` indexes the first axis, and runtimes seldom let it add in half precision."""
    dtype = x.type.dtype
    is_half = dtype in ("f16", "bf16")
    order = _first(range(axis, axis + 1), x.type.rank)
    table = _permuted(x, order)
    rows = _permuted(values, _first(range(axis, axis + indices.type.rank), values.type.rank))
    if is_half:
        table, rows = cast(table, "f32"), cast(rows, "f32")
    positions = node("Unsqueeze", cast(indices, "i64"), [-1])
    total = node("ScatterND", table, positions, rows, reduction="add")
    return _permuted(cast(total, dtype) if is_half else total, np.argsort(order).tolist())


def _index_update(
    x: Tensor, value: Tensor, indices: Sequence[Tensor], slices: Sequence[Bounds | None]
) -> Symbol:
    """ONNX assigns to no slice, so this scatters at the flat positions that the index reads."""
    shape = node("Shape", x)
    positions = node("Reshape", node("Range", 0, node("Size", x), 1), shape, allowzero=True)
    positions = _slice(positions, [bounds or (None, None, None) for bounds in slices])
    indexed = [axis for axis, bounds in enumerate(slices) if bounds is None]
    for axis, index in zip(reversed(indexed), reversed(indices), strict=True):
        positions = node("Gather", positions, index, axis=axis)
    values = filled(value, node("Shape", positions) if len(indexed) < x.type.rank else ())
    flat = (node("Reshape", tensor, [-1]) for tensor in (x, positions, values))
    return node("Reshape", node("ScatterElements", *flat), shape, allowzero=True)


def _sorted(x: Tensor, axis: int, descending: bool) -> list[Symbol]:
    """The elements and their positions. Of equal ones, `TopK` puts the earlier first."""
    size = x.type.shape[axis]
    k = node("Shape", x, start=axis, end=axis + 1) if size is None else [size]
    return x.builder.emit("TopK", [x, k], 2, axis=axis, largest=descending)


def _first(axes: Sequence[int], rank: int) -> list[int]:
    """The permutation that moves `axes` to the front."""
    return [*axes, *(axis for axis in range(rank) if axis not in axes)]


def _permuted(x: Symbol, axes: Sequence[int]) -> Symbol:
    return x if list(axes) == sorted(axes) else node("Transpose", x, perm=axes)


def _pad(x: Symbol, widths: Sequence[Pair]) -> Symbol:
    if not widths:
        return x
    before, after = zip(*widths, strict=True)
    return node("Pad", x, [*before, *after])


def _sizes(shape: Sequence[int | None], sizes: Sequence[Symbol]) -> Symbol:
    vectors = merge_sizes(shape, [node("Unsqueeze", size, [0]) for size in sizes])
    return node("Concat", *(n if isinstance(n, Symbol) else [n] for n in vectors), axis=0)


def _dim(x: Symbol, axis: int) -> Symbol:
    return node("Gather", node("Shape", x), axis)


def _shard(x: Symbol, places: int, place: int) -> Symbol:
    rows = node("Shape", x, end=1)
    share, extra = rows / places, node("Mod", rows, places)
    return node("Slice", x, *(share * k + node("Min", extra, k) for k in (place, place + 1)))


def _rows_like(x: Tensor, rows: Input, value: Symbol) -> Symbol:
    return filled(value, node("Concat", rows, node("Shape", x, start=1), axis=0))


def _sequence_sum(x: Tensor, lengths: Tensor) -> Symbol:
    rows = node("Unsqueeze", node("Range", 0, _dim(x, 0), 1), [1])
    ended = node("GreaterOrEqual", rows, node("CumSum", cast(lengths, "i64"), 0))
    zeros = _rows_like(x, node("Shape", lengths), x.scalar(0))
    owners = typed(count_true(ended, [1], keepdims=False), Type("i64", (None,)))
    return _index_add(typed(zeros, x.type), owners, x, axis=0)


def _target_assign(
    rows: Tensor, lengths: Tensor, match: Tensor, mismatch: Tensor, weight_dtype: str
) -> tuple[Symbol, Symbol]:
    table = node("Concat", _rows_like(rows, [1], mismatch), rows, axis=0)
    starts = node("Unsqueeze", node("CumSum", cast(lengths, "i64"), 0, exclusive=True), [1])
    matched = match > match.scalar(-1)
    chosen = node("Gather", table, node("Where", matched, starts + cast(match, "i64") + 1, 0))
    return chosen, cast(matched, weight_dtype)


def array_write(a: Tensor, i: Tensor, v: Tensor, appends: bool | None) -> Symbol:
    """ONNX has no op that either appends or replaces. With None, only a run can tell which."""

    def written(at_end: bool) -> list[Tensor]:
        inputs = (a, v) if at_end else (node("SequenceErase", a, i), v, i)
        return [typed(node("SequenceInsert", *inputs), a.type)]

    if appends is not None:
        return written(appends)[0]
    is_inside = cast(i, "i64") < node("SequenceLength", a)
    return a.builder.branch(is_inside, lambda: written(False), lambda: written(True))[0]


def _array_stack(a: Tensor) -> Symbol:
    """ONNX does not define the concatenation of an empty sequence."""
    stacked = Type(a.type.dtype, (None, *a.type.shape))
    empty = np.zeros([n or 0 for n in stacked.shape], numpy_dtype(stacked.dtype))
    return a.builder.branch(
        node("SequenceLength", a) > 0,
        lambda: [typed(node("ConcatFromSequence", a, axis=0, new_axis=True), stacked)],
        lambda: [typed(a.builder.constant(empty), stacked)],
    )[0]


SHAPE_OPS: dict[str, Lowering] = {
    # Shape
    "reshape": lambda x, shape: node("Reshape", x, shape, allowzero=0 in shape),
    "permute_dims": _permuted,
    "expand_dims": lambda x, axis: node("Unsqueeze", x, [axis]),
    "squeeze": lambda x, axis: node("Squeeze", x, axis) if axis else x,
    "broadcast_to": lambda x, shape: filled(x, shape),
    "dynamic_reshape": lambda x, sizes, shape: node(
        "Reshape", x, _sizes(shape, sizes), allowzero=True
    ),
    "dynamic_broadcast_to": lambda x, sizes, shape: filled(x, _sizes(shape, sizes)),
    "pad": _pad,
    "index_add": _index_add,
    "concat": lambda arrays, axis: node("Concat", *arrays, axis=axis),
    "stack": lambda arrays, axis: node(
        "Concat", *(node("Unsqueeze", x, [axis]) for x in arrays), axis=axis
    ),
    "flip": _flip,
    "take": lambda x, indices, axis: node("Gather", x, indices, axis=axis),
    "take_along_axis": _take_along_axis,
    "slice": _slice,
    "index_update": _index_update,
    "boolean_mask": lambda x, mask: node("Compress", x, mask, axis=0),
    "sort": lambda x, axis, descending: _sorted(x, axis, descending)[0],
    "argsort": lambda x, axis, descending: _sorted(x, axis, descending)[1],
    "shard": _shard,
    # Creation
    "full": lambda fill_value, shape: filled(fill_value, shape),
    "dynamic_full": lambda fill_value, sizes, shape: filled(fill_value, _sizes(shape, sizes)),
    "zeros_like": lambda x: filled_like(x, 0),
    "ones_like": lambda x: filled_like(x, 1),
    "astype": cast,
    "dim": _dim,
    # Ragged
    "sequence_sum": _sequence_sum,
    "target_assign": _target_assign,
    # Arrays
    "array_stack": _array_stack,
}
