"""The ops that are functions of their operands, as ONNX nodes."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from gradspec import Type
from gradspec.adapting import merge_sizes, numpy_dtype
from gradspec_backends.onnx.builder import Input, Symbol, Tensor, node, onnx_dtype, typed

Lowering: TypeAlias = Callable[..., Any]
Pair: TypeAlias = tuple[int, int]

END = np.iinfo(np.int64).max


def cast(x: Symbol, dtype: str) -> Symbol:
    return node("Cast", x, to=onnx_dtype(dtype))


def _reduce(kind: str, x: Symbol, axis: Sequence[int], keepdims: bool = False) -> Symbol:
    return node(f"Reduce{kind}", x, axis, keepdims=keepdims, noop_with_empty_axes=True)


def _count(x: Tensor, axes: Sequence[int]) -> Symbol:
    """The number of elements that a reduction over `axes` folds into one, in the dtype of `x`."""
    return cast(_reduce("Prod", node("Gather", node("Shape", x), axes), [0]), x.type.dtype)


def _filled(value: Symbol, shape: Input) -> Symbol:
    return node("Expand", value, shape)


def _mean(x: Tensor, axis: Sequence[int], keepdims: bool) -> Symbol:
    if x.type.size:
        return _reduce("Mean", x, axis, keepdims)
    return _reduce("Sum", x, axis, keepdims) / _count(x, axis)  # ONNX leaves out a mean of nothing.


def _variance(x: Tensor, axis: Sequence[int], correction: float, keepdims: bool = False) -> Symbol:
    deviation = x - _reduce("Mean", x, axis, keepdims=True)
    degrees = node("Max", _count(x, axis) - x.scalar(correction), x.scalar(0))
    return _reduce("Sum", deviation * deviation, axis, keepdims) / degrees


def _plain(kind: str) -> Lowering:
    return lambda *operands: node(kind, *operands)


def _not_equal(a: Symbol, b: Symbol) -> Symbol:
    return node("Not", node("Equal", a, b))


def _overshoots(a: Tensor, b: Tensor, remainder: Symbol) -> Symbol:
    """Where ONNX's division, which rounds towards zero, is one above the floor."""
    zero = a.scalar(0)
    return _not_equal(remainder, zero) & ((a < zero) ^ (b < zero))


def _floor_divide(a: Tensor, b: Tensor) -> Symbol:
    if a.type.is_float:
        return node("Floor", a / b)
    return a / b - cast(_overshoots(a, b, node("Mod", a, b)), a.type.dtype)


def _remainder(a: Tensor, b: Tensor) -> Symbol:
    if not a.type.is_float:
        return node("Mod", a, b)
    truncated = node("Mod", a, b, fmod=True)
    return node("Where", _overshoots(a, b, truncated), truncated + b, truncated)


def _rounding(kind: str) -> Lowering:
    return lambda x: node(kind, x) if x.type.is_float else x


def _log1p(x: Tensor) -> Symbol:
    """ONNX has no such op; the quotient undoes the rounding of `1 + x`."""
    one = x.scalar(1)
    u = one + x
    exact = node("Or", node("Equal", u, one), node("Equal", u, x.scalar(math.inf)))
    return node("Where", exact, x, node("Log", u) * (x / (u - one)))


def _clip(x: Symbol, low: Symbol | None, high: Symbol | None) -> Symbol:
    x = node("Max", x, low) if low else x
    return node("Min", x, high) if high else x


def _where(condition: Symbol, a: Tensor, b: Tensor) -> Symbol:
    if a.type.dtype == "bool":
        return (condition & a) ^ (node("Not", condition) & b)
    return node("Where", condition, a, b)


def _count_true(x: Symbol, axis: Sequence[int], keepdims: bool) -> Symbol:
    return _reduce("Sum", cast(x, "i64"), axis, keepdims)


def _arg_reduction(kind: str, x: Tensor, axis: int | None, keepdims: bool) -> Symbol:
    if axis is not None:
        return node(kind, x, axis=axis, keepdims=keepdims)
    flat = node(kind, node("Reshape", x, [-1]))
    return node("Reshape", flat, [1] * x.type.rank if keepdims else [])


def _cumulative_sum(x: Tensor, axis: int, include_initial: bool) -> Symbol:
    return node("CumSum", node("Pad", x, [1, 0], None, [axis]) if include_initial else x, axis)


def _slice(x: Symbol, slices: Sequence[tuple[int | None, int | None, int | None]]) -> Symbol:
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
    expanded = (_filled(a, node("Where", along, 1, node("Shape", b))) for a, b in pairs)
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
    return _filled(value, node("Concat", rows, node("Shape", x, start=1), axis=0))


def _sequence_sum(x: Tensor, lengths: Tensor) -> Symbol:
    rows = node("Unsqueeze", node("Range", 0, _dim(x, 0), 1), [1])
    ended = node("GreaterOrEqual", rows, node("CumSum", cast(lengths, "i64"), 0))
    zeros = _rows_like(x, node("Shape", lengths), x.scalar(0))
    owners = typed(_count_true(ended, [1], keepdims=False), Type("i64", (None,)))
    return _index_add(typed(zeros, x.type), owners, x, axis=0)


def _target_assign(
    rows: Tensor, lengths: Tensor, match: Tensor, mismatch: Tensor, weight_dtype: str
) -> tuple[Symbol, Symbol]:
    table = node("Concat", _rows_like(rows, [1], mismatch), rows, axis=0)
    starts = node("Unsqueeze", node("CumSum", cast(lengths, "i64"), 0, exclusive=True), [1])
    matched = match > match.scalar(-1)
    chosen = node("Gather", table, node("Where", matched, starts + cast(match, "i64") + 1, 0))
    return chosen, cast(matched, weight_dtype)


def _layer_norm(x: Tensor, scale: Symbol | None, bias: Symbol | None, eps: float) -> Symbol:
    scale = scale or _filled(x.scalar(1), node("Shape", x, start=-1))
    return node("LayerNormalization", x, scale, *([bias] if bias else []), epsilon=eps)


def _normalize(
    x: Tensor,
    mean: Symbol,
    var: Symbol,
    scale: Symbol | None,
    bias: Symbol | None,
    *,
    training: bool,
    momentum: float,
    eps: float,
    unbiased: bool,
    skip_single: bool,
) -> tuple[Symbol, Symbol, Symbol]:
    zero, one, channels = x.scalar(0), x.scalar(1), node("Shape", mean)
    affine = scale or _filled(one, channels), bias or _filled(zero, channels)
    normalized = partial(node, "BatchNormalization", x, *affine, epsilon=eps)
    if not training:
        return normalized(mean, var), mean, var
    axes = [axis for axis in range(x.type.rank) if axis != 1]
    n, batch_mean, batch_var = _count(x, axes), _reduce("Mean", x, axes), _variance(x, axes, 0)
    y = normalized(batch_mean, batch_var)
    moves = n > (one if skip_single else zero)

    def moved(old: Symbol, new: Symbol) -> Symbol:
        return node("Where", moves, old * x.scalar(momentum) + new * x.scalar(1 - momentum), old)

    kept = batch_var * n / node("Max", n - one, one) if unbiased else batch_var
    return (
        node("Where", moves, y, x) if skip_single else y,
        moved(mean, batch_mean),
        moved(var, kept),
    )


def _conv2d(
    x: Tensor, w: Tensor, stride: Pair, padding: Pair, dilation: Pair, groups: int
) -> Symbol:
    return node("Conv", x, w, strides=stride, pads=padding * 2, dilations=dilation, group=groups)


def _pool(kind: str, **fixed: Any) -> Lowering:
    return lambda x, kernel, stride, padding: node(
        kind, x, kernel_shape=kernel, strides=stride, pads=padding * 2, **fixed
    )


def _one_hot(indices: Tensor, depth: int, dtype: str) -> Symbol:
    positions = np.arange(depth, dtype=numpy_dtype(indices.type.dtype))
    return cast(node("Equal", node("Unsqueeze", indices, [-1]), positions), dtype)


def _cross_entropy(logits: Tensor, labels: Tensor) -> Symbol:
    columns = node("Unsqueeze", labels, [-1])
    picked = node("GatherElements", node("LogSoftmax", logits), columns, axis=-1)
    return node("Neg", node("Squeeze", picked, [-1]))


def _smooth_l1(x: Tensor, y: Tensor, beta: float) -> Symbol:
    distance = node("Abs", x - y)
    near, far = distance * distance / x.scalar(2 * beta), distance - x.scalar(beta / 2)
    return node("Where", distance < x.scalar(beta), near, far)


def _dropout(x: Tensor, rate: float, training: bool) -> Symbol:
    if rate == 1:  # Outside the range that Dropout takes.
        return x * x.scalar(0) if training else x
    return node("Dropout", x, np.array(rate), np.array(training))


def _array_write(a: Tensor, i: Tensor, v: Tensor) -> Symbol:
    return a.builder.branch(
        cast(i, "i64") < node("SequenceLength", a),
        lambda: [typed(node("SequenceInsert", node("SequenceErase", a, i), v, i), a.type)],
        lambda: [typed(node("SequenceInsert", a, v), a.type)],
    )[0]


def _array_stack(a: Tensor) -> Symbol:
    """ONNX does not define the concatenation of an empty sequence."""
    stacked = Type(a.type.dtype, (None, *a.type.shape))
    empty = np.zeros([n or 0 for n in stacked.shape], numpy_dtype(stacked.dtype))
    return a.builder.branch(
        node("SequenceLength", a) > 0,
        lambda: [typed(node("ConcatFromSequence", a, axis=0, new_axis=True), stacked)],
        lambda: [typed(a.builder.constant(empty), stacked)],
    )[0]


# fmt: off
_NAMESAKES = {
    "add": "Add", "subtract": "Sub", "multiply": "Mul", "divide": "Div", "pow": "Pow",
    "maximum": "Max", "minimum": "Min", "negative": "Neg", "abs": "Abs", "sign": "Sign",
    "sqrt": "Sqrt", "exp": "Exp", "log": "Log", "sin": "Sin", "cos": "Cos", "tanh": "Tanh",
    "equal": "Equal", "less": "Less", "less_equal": "LessOrEqual",
    "greater": "Greater", "greater_equal": "GreaterOrEqual", "logical_and": "And",
    "logical_or": "Or", "logical_xor": "Xor", "logical_not": "Not", "isnan": "IsNaN",
    "arange": "Range", "matmul": "MatMul", "relu": "Relu", "sigmoid": "Sigmoid", "gelu": "Gelu",
    "identity": "Identity", "stop_gradient": "Identity", "opaque": "Identity",
    "array_read": "SequenceAt", "array_length": "SequenceLength",
}
# fmt: on

OPS: dict[str, Lowering] = {
    **{name: _plain(kind) for name, kind in _NAMESAKES.items()},
    # Elementwise
    "floor_divide": _floor_divide,
    "remainder": _remainder,
    "square": lambda x: x * x,
    "floor": _rounding("Floor"),
    "ceil": _rounding("Ceil"),
    "expm1": lambda x: node("Tanh", x * x.scalar(0.5)) * (node("Exp", x) + x.scalar(1)),
    "log1p": _log1p,
    "clip": _clip,
    "where": _where,
    "not_equal": _not_equal,
    "isfinite": lambda x: node("Not", node("Or", node("IsNaN", x), node("IsInf", x))),
    # Reductions
    **{name: partial(_reduce, name.title()) for name in ("sum", "prod", "max", "min")},
    "mean": _mean,
    "var": _variance,
    "argmax": partial(_arg_reduction, "ArgMax"),
    "argmin": partial(_arg_reduction, "ArgMin"),
    "any": lambda x, axis, keepdims: _count_true(x, axis, keepdims) > 0,
    "all": lambda x, axis, keepdims: _count_true(node("Not", x), axis, keepdims) < 1,
    "cumulative_sum": _cumulative_sum,
    # Shape
    "reshape": lambda x, shape: node("Reshape", x, shape, allowzero=0 in shape),
    "permute_dims": _permuted,
    "expand_dims": lambda x, axis: node("Unsqueeze", x, [axis]),
    "squeeze": lambda x, axis: node("Squeeze", x, axis) if axis else x,
    "broadcast_to": lambda x, shape: _filled(x, shape),
    "dynamic_reshape": lambda x, sizes, shape: node(
        "Reshape", x, _sizes(shape, sizes), allowzero=True
    ),
    "dynamic_broadcast_to": lambda x, sizes, shape: _filled(x, _sizes(shape, sizes)),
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
    "shard": _shard,
    # Creation
    "full": lambda fill_value, shape: _filled(fill_value, shape),
    "dynamic_full": lambda fill_value, sizes, shape: _filled(fill_value, _sizes(shape, sizes)),
    "zeros_like": lambda x: _filled(x.scalar(0), node("Shape", x)),
    "ones_like": lambda x: _filled(x.scalar(1), node("Shape", x)),
    "astype": cast,
    "dim": _dim,
    # Ragged
    "sequence_sum": _sequence_sum,
    "target_assign": _target_assign,
    # Network
    "softmax": lambda x, axis: node("Softmax", x, axis=axis),
    "log_softmax": lambda x, axis: node("LogSoftmax", x, axis=axis),
    "layer_norm": _layer_norm,
    "normalize": _normalize,
    "conv2d": _conv2d,
    "max_pool2d": _pool("MaxPool"),
    "avg_pool2d": _pool("AveragePool", count_include_pad=True),
    "embedding": lambda table, ids, sparse: node("Gather", table, ids),
    "one_hot": _one_hot,
    "cross_entropy": _cross_entropy,
    "smooth_l1": _smooth_l1,
    "dropout": _dropout,
    # Arrays
    "array_write": _array_write,
    "array_stack": _array_stack,
}
