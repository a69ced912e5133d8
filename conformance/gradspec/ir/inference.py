"""Shape and dtype inference. Each function takes an op's operand types and its attributes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

from gradspec.ir.checks import Mismatch, require
from gradspec.ir.types import Shape, Type

Pair: TypeAlias = tuple[int, int]
Bounds: TypeAlias = tuple[int | None, int | None, int | None]
Slices: TypeAlias = tuple[Bounds, ...]


def agree(a: int | None, b: int | None, what: str) -> int | None:
    """The size of two dimensions that must be equal at run time."""
    require(a is None or b is None or a == b, f"{what} differ: {a} and {b}")
    return b if a is None else a


def broadcast(a: Shape, b: Shape) -> Shape:
    if a == b or not b:
        return a
    rank = max(len(a), len(b))
    sizes = []
    for m, n in zip((1,) * (rank - len(a)) + a, (1,) * (rank - len(b)) + b, strict=True):
        if 1 not in (m, n) and None not in (m, n) and m != n:
            raise Mismatch(f"shapes {list(a)} and {list(b)} do not broadcast")
        sizes.append(n if m == 1 or (m is None and n != 1) else m)
    return tuple(sizes)


def _replaced(shape: Shape, axis: int, *sizes: int | None) -> Shape:
    return (*shape[:axis], *sizes, *shape[axis + 1 :])


def _require_rank(x: Type, name: str, least: int, most: int | None = None) -> None:
    wanted = str(least) if least == most else f"at least {least}"
    fits = least <= x.rank and (most is None or x.rank <= most)
    require(fits, f"'{name}' must have rank {wanted}, but is {x}")


def _require_vectors(size: int | None, **vectors: Type | None) -> None:
    for name, vector in vectors.items():
        if vector is not None:
            require(vector.admits((size,)), f"'{name}' must have shape [{size}], but is {vector}")


# Elementwise


def same(x: Type, **_: Any) -> Type:
    return x


def elementwise(x: Type, *others: Type | None, **_: Any) -> Type:
    shape = x.shape
    for other in others:
        if other is not None:
            shape = broadcast(shape, other.shape)
    return x if shape is x.shape else Type(x.dtype, shape)


def predicate(*operands: Type) -> Type:
    return Type("bool", elementwise(*operands).shape)


def where(condition: Type, x1: Type, x2: Type) -> Type:
    return elementwise(x1, x2, condition)


def astype(x: Type, dtype: str) -> Type:
    return Type(dtype, x.shape)


# Reductions


def reduction(x: Type, axis: Sequence[int], keepdims: bool, **_: Any) -> Type:
    kept = (1 if i in axis else n for i, n in enumerate(x.shape) if keepdims or i not in axis)
    return Type(x.dtype, tuple(kept))


def arg_reduction(x: Type, axis: int | None, keepdims: bool) -> Type:
    return Type("i64", reduction(x, range(x.rank) if axis is None else [axis], keepdims).shape)


def cumulative_sum(x: Type, axis: int, include_initial: bool) -> Type:
    size = x.shape[axis]
    return Type(x.dtype, _replaced(x.shape, axis, None if size is None else size + include_initial))


# Shape


def reshape(x: Type, shape: tuple[int, ...]) -> Type:
    known = math.prod(n for n in shape if n != -1)
    cause = f"cannot reshape {x} to {list(shape)}"
    if -1 not in shape:
        require(x.size in (None, known), cause)
        return Type(x.dtype, shape)
    require(known and (x.size or 0) % known == 0, cause)
    rest = None if x.size is None else x.size // known
    return Type(x.dtype, tuple(rest if n == -1 else n for n in shape))


def _require_sizes(sizes: Sequence[Type], shape: Shape) -> None:
    require(len(sizes) == shape.count(None), f"needs one size for each None in {list(shape)}")
    require(not any(size.rank for size in sizes), "each size must have rank 0")


def dynamic_reshape(x: Type, sizes: Sequence[Type], shape: Shape) -> Type:
    _require_sizes(sizes, shape)
    known = math.prod(n for n in shape if n is not None and n != -1)
    fits = (x.size or 0) % known == 0 if known else not x.size and -1 not in shape
    require(fits, f"cannot reshape {x} to {list(shape)}")
    return Type(x.dtype, tuple(None if n == -1 else n for n in shape))


def permute_dims(x: Type, axes: tuple[int, ...]) -> Type:
    require(len(axes) == x.rank, f"'axes' must name each of the {x.rank} axes")
    return Type(x.dtype, tuple(x.shape[axis] for axis in axes))


def expand_dims(x: Type, axis: int) -> Type:
    return Type(x.dtype, (*x.shape[:axis], 1, *x.shape[axis:]))


def squeeze(x: Type, axis: tuple[int, ...]) -> Type:
    require(all(x.shape[i] in (1, None) for i in axis), f"axes {list(axis)} of {x} are not all 1")
    return reduction(x, axis, keepdims=False)


def broadcast_to(x: Type, shape: Shape) -> Type:
    tail = zip(reversed(x.shape), reversed(shape), strict=False)
    fits = all(want is None or have in (None, 1, want) for have, want in tail)
    require(fits and x.rank <= len(shape), f"cannot broadcast {x} to {list(shape)}")
    return Type(x.dtype, shape)


def dynamic_broadcast_to(x: Type, sizes: Sequence[Type], shape: Shape) -> Type:
    _require_sizes(sizes, shape)
    return broadcast_to(x, shape)


def pad(x: Type, widths: Sequence[Pair]) -> Type:
    pairs = zip(x.shape, widths, strict=True)
    return Type(x.dtype, tuple(None if n is None else n + sum(added) for n, added in pairs))


def _common_shape(shapes: Sequence[Shape]) -> Shape:
    common = shapes[0]
    for shape in shapes[1:]:
        require(len(shape) == len(common), f"ranks differ: {len(common)} and {len(shape)}")
        common = tuple(agree(a, b, "sizes") for a, b in zip(common, shape, strict=True))
    return common


def concat(arrays: Sequence[Type], axis: int) -> Type:
    require(len({x.rank for x in arrays}) == 1, f"ranks differ: {', '.join(map(str, arrays))}")
    shape = _common_shape([_replaced(x.shape, axis, None) for x in arrays])
    sizes = [x.shape[axis] for x in arrays]
    total = None if None in sizes else sum(n or 0 for n in sizes)
    return Type(arrays[0].dtype, _replaced(shape, axis, total))


def stack(arrays: Sequence[Type], axis: int) -> Type:
    shape = _common_shape([x.shape for x in arrays])
    return Type(arrays[0].dtype, (*shape[:axis], len(arrays), *shape[axis:]))


def take(x: Type, indices: Type, axis: int) -> Type:
    return Type(x.dtype, _replaced(x.shape, axis, *indices.shape))


def index_add(x: Type, indices: Type, values: Type, axis: int) -> Type:
    wanted = take(x, indices, axis)
    require(wanted.admits(values.shape), f"'values' must be {wanted}, but is {values}")
    return x


def take_along_axis(x: Type, indices: Type, axis: int) -> Type:
    _require_rank(indices, "indices", x.rank, x.rank)
    others = broadcast(_replaced(x.shape, axis, 1), _replaced(indices.shape, axis, 1))
    return Type(x.dtype, _replaced(others, axis, indices.shape[axis]))


def static_slice(x: Type, slices: Slices) -> Type:
    pairs = zip(x.shape, slices, strict=True)
    return Type(x.dtype, tuple(n and len(range(n)[slice(*bounds)]) for n, bounds in pairs))


def index_update(
    x: Type, value: Type, indices: Sequence[Type], slices: Sequence[Bounds | None]
) -> Type:
    require(len(indices) == slices.count(None), "needs one index for each axis without a slice")
    require(not any(index.rank for index in indices), "each index must have rank 0")
    sliced = [(size, bounds) for size, bounds in zip(x.shape, slices, strict=True) if bounds]
    part = static_slice(Type(x.dtype, tuple(n for n, _ in sliced)), tuple(b for _, b in sliced))
    broadcast_to(value, part.shape)
    return x


def boolean_mask(x: Type, mask: Type) -> Type:
    _require_rank(x, "x", 1)
    _require_rank(mask, "mask", 1, 1)
    agree(x.shape[0], mask.shape[0], "the numbers of rows and of the mask's elements")
    return Type(x.dtype, (None, *x.shape[1:]))


def argsort(x: Type, **_: Any) -> Type:
    return Type("i64", x.shape)


# Creation


def full(fill_value: Type, shape: Shape) -> Type:
    _require_rank(fill_value, "fill_value", 0, 0)
    return Type(fill_value.dtype, shape)


def dynamic_full(fill_value: Type, sizes: Sequence[Type], shape: Shape) -> Type:
    _require_sizes(sizes, shape)
    return full(fill_value, shape)


def arange(start: Type, stop: Type, step: Type) -> Type:
    require(not (start.rank or stop.rank or step.rank), "start, stop and step must have rank 0")
    return Type(start.dtype, (None,))


def range_size(start: float, stop: float, step: float) -> int:
    """Integers are divided exactly, since a float cannot tell large ones apart."""
    exact = all(isinstance(bound, int) for bound in (start, stop, step))
    return max(int(-((start - stop) // step)) if exact else math.ceil((stop - start) / step), 0)


def size(x: Type, **_: Any) -> Type:
    return Type("i64")


def shard(x: Type, places: int) -> Type:
    """A place's part of `x`, whose number of rows is static only where all places get the same."""
    rows = x.shape[0]
    return Type(x.dtype, (None if rows is None or rows % places else rows // places, *x.shape[1:]))


# Ragged


def sequence_sum(x: Type, lengths: Type) -> Type:
    return Type(x.dtype, (*lengths.shape, *x.shape[1:]))


def target_assign(
    rows: Type, lengths: Type, match: Type, mismatch: Type, weight_dtype: str
) -> tuple[Type, Type]:
    _require_rank(match, "match", 2, 2)
    _require_rank(mismatch, "mismatch", 0, 0)
    shape = (agree(lengths.shape[0], match.shape[0], "numbers of sequences"), match.shape[1])
    return Type(rows.dtype, (*shape, *rows.shape[1:])), Type(weight_dtype, shape)


# Network


def matmul(x1: Type, x2: Type) -> Type:
    _require_rank(x1, "x1", 1)
    _require_rank(x2, "x2", 1)
    agree(x1.shape[-1], x2.shape[-min(2, x2.rank)], f"the inner sizes of {x1} and {x2}")
    columns = x2.shape[-1:] if x2.rank > 1 else ()
    return Type(x1.dtype, (*broadcast(x1.shape[:-2], x2.shape[:-2]), *x1.shape[-2:-1], *columns))


def layer_norm(x: Type, scale: Type | None, bias: Type | None, eps: float) -> Type:
    _require_rank(x, "x", 1)
    _require_vectors(x.shape[-1], scale=scale, bias=bias)
    return x


def batch_norm(
    x: Type, mean: Type, var: Type, scale: Type | None, bias: Type | None, **_: Any
) -> Type:
    _require_rank(x, "x", 2)
    _require_vectors(x.shape[1], mean=mean, var=var, scale=scale, bias=bias)
    return x


def _windows(x: Type, kernel: Shape, stride: Pair, padding: Pair, dilation: Pair) -> Shape:
    counts: list[int | None] = []
    for n, k, step, pad, gap in zip(x.shape[2:], kernel, stride, padding, dilation, strict=True):
        if n is None or k is None:
            counts.append(None)
            continue
        room = n + 2 * pad - gap * (k - 1) - 1
        require(n and k and room >= 0, f"a window of {list(kernel)} does not fit in {x}")
        counts.append(room // step + 1)
    return tuple(counts)


def conv2d(x: Type, w: Type, stride: Pair, padding: Pair, dilation: Pair, groups: int) -> Type:
    _require_rank(x, "x", 4, 4)
    _require_rank(w, "w", 4, 4)
    filters, depth = w.shape[:2]
    require(filters != 0 and depth != 0, f"'w' needs filters and channels, but is {w}")
    agree(x.shape[1], depth and depth * groups, "the channels of 'x' and of 'w' times groups")
    require((filters or 0) % groups == 0, f"{filters} filters do not divide into {groups} groups")
    windows = _windows(x, w.shape[2:], stride, padding, dilation)
    return Type(x.dtype, (x.shape[0], filters, *windows))


def pool2d(x: Type, kernel: Pair, stride: Pair, padding: Pair) -> Type:
    _require_rank(x, "x", 4, 4)
    require(x.shape[1] != 0, f"'x' needs channels, but is {x}")
    fits = all(pad < k for pad, k in zip(padding, kernel, strict=True))
    require(fits, "'padding' must be less than 'kernel'")
    return Type(x.dtype, (*x.shape[:2], *_windows(x, kernel, stride, padding, (1, 1))))


def embedding(table: Type, ids: Type, sparse: bool) -> Type:
    _require_rank(table, "table", 2, 2)
    return take(table, ids, 0)


def one_hot(indices: Type, depth: int, dtype: str) -> Type:
    return Type(dtype, (*indices.shape, depth))


def cross_entropy(logits: Type, labels: Type) -> Type:
    _require_rank(logits, "logits", 1)
    cause = f"'labels' must have the shape of {logits} without its last axis, but is {labels}"
    require(labels.admits(logits.shape[:-1]), cause)
    return Type(logits.dtype, _common_shape([logits.shape[:-1], labels.shape]))


# Arrays and state


def array(element: Type) -> Type:
    return Type(element.dtype, element.shape, "array")


def array_write(a: Type, i: Type, v: Type) -> Type:
    require(a.admits(v.shape), f"cannot write {v} into {a}")
    array_read(a, i)
    return a


def array_read(a: Type, i: Type) -> Type:
    _require_rank(i, "i", 0, 0)
    return a.tensor


def array_stack(a: Type) -> Type:
    return Type(a.dtype, (None, *a.shape))


def read_state(state: Type) -> Type:
    return state.tensor


def assign(state: Type, value: Type) -> Type:
    require(state.admits(value.shape), f"cannot assign {value} to {state}")
    return state.tensor
