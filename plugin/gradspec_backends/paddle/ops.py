"""The language's ops, as Paddle's users write them."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any

import paddle
import paddle.nn.functional as F
from paddle.tensor.manipulation import tensor_array_to_tensor

from gradspec.adapting import merge_sizes, numpy_dtype

ARITHMETIC: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "pow": lambda x, y: x**y if isinstance(x, int | float) else paddle.pow(x, y),
}
"""The ops that take a literal as a Python number, on either side."""


def _plain(function: Callable[..., Any]) -> Callable[..., Any]:
    """Hides a function's keywords, so that none is taken for an attribute of ours."""
    return lambda *operands: function(*operands)


def _reduction(function: Callable[..., Any]) -> Callable[..., Any]:
    def lower(x: Any, axis: Sequence[int], keepdims: bool) -> Any:
        if x.ndim and not axis:  # To Paddle, no axes means all of them.
            return paddle.assign(x)
        return function(x, axis=list(axis) if len(axis) < x.ndim else None, keepdim=keepdims)

    return lower


def _sum(x: Any, **where: Any) -> Any:
    return _narrowed(paddle.sum(x, **where), x)


def _narrowed(total: Any, x: Any) -> Any:
    """Paddle sums int32 as int64."""
    return total if total.dtype == x.dtype else paddle.cast(total, x.dtype)


def _rounding(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x: function(x) if paddle.is_floating_point(x) else paddle.assign(x)


def _arg_reduction(function: Callable[..., Any]) -> Callable[..., Any]:
    def lower(x: Any, axis: int | None, keepdims: bool) -> Any:
        if axis is None and keepdims:
            return paddle.reshape(function(x), [1] * x.ndim)
        return function(x, axis=axis, keepdim=keepdims)

    return lower


def _var(x: Any, axis: Sequence[int], correction: float, keepdims: bool) -> Any:
    if correction in (0, 1) and axis:
        return paddle.var(x, list(axis), unbiased=bool(correction), keepdim=keepdims)
    total = _reduction(_sum)
    count = total(paddle.ones_like(x), axis, keepdims)
    deviations = x - _reduction(paddle.mean)(x, axis, True)
    return total(paddle.square(deviations), axis, keepdims) / F.relu(count - correction)


def _cumulative_sum(x: Any, axis: int, include_initial: bool) -> Any:
    if include_initial:
        zeros = paddle.zeros_like(_sum(x, axis=axis, keepdim=True))
        x = paddle.concat([zeros, x], axis)
    return _narrowed(paddle.cumsum(x, axis), x)


def _clip(x: Any, low: Any, high: Any) -> Any:
    if all(isinstance(bound, int | float | None) for bound in (low, high)):
        return paddle.clip(x, low, high)
    # paddle.clip gives its bounds no gradient, and does not broadcast them.
    for function, bound in ((paddle.maximum, low), (paddle.minimum, high)):
        if bound is not None:
            number = isinstance(bound, int | float)
            x = function(x, paddle.full([], bound, x.dtype) if number else bound)
    return x


def size(x: Any, axis: int) -> Any:
    """The size of an axis: a number if it is static."""
    return x.shape[axis] if x.shape[axis] >= 0 else paddle.shape(x)[axis]


def _take(x: Any, indices: Any, axis: int) -> Any:
    if indices.ndim <= 1:
        return paddle.gather(x, indices, axis)
    sizes = [size(x, k) for k in range(x.ndim)]
    sizes[axis : axis + 1] = [size(indices, k) for k in range(indices.ndim)]
    return paddle.reshape(paddle.gather(x, paddle.flatten(indices), axis), sizes)


def _index_add(x: Any, indices: Any, values: Any, axis: int) -> Any:
    if indices.ndim == 0:
        indices, values = paddle.unsqueeze(indices, 0), paddle.unsqueeze(values, axis)
    elif indices.ndim > 1:
        values = paddle.flatten(values, axis, axis + indices.ndim - 1)
        indices = paddle.flatten(indices)
    return paddle.index_add(x, indices, axis, values)


def _pad(x: Any, widths: Sequence[tuple[int, int]]) -> Any:
    return F.pad(x, [width for pair in widths for width in pair]) if widths else paddle.assign(x)


def _dynamic_broadcast_to(x: Any, sizes: Sequence[Any], shape: Sequence[int | None]) -> Any:
    """Paddle 2 takes a size only as a vector of one int32."""
    vectors = [paddle.reshape(paddle.cast(size, "int32"), [1]) for size in sizes]
    return paddle.broadcast_to(x, merge_sizes(shape, vectors))


def _reshape(x: Any, shape: Sequence[int]) -> Any:
    return paddle.reshape(x, list(shape))


def _slice(x: Any, slices: Sequence[tuple[int | None, ...]]) -> Any:
    sliced = x[tuple(slice(*bounds) for bounds in slices)]
    return paddle.assign(x) if sliced is x else sliced


def _shard(x: Any, places: int, place: int) -> Any:
    rows = size(x, 0)
    # The first `rows % places` shards have a row more than the rest.
    sizes = [(rows + (places - 1 - k)) // places for k in range(place + 1)]
    return paddle.slice(x, [0], [sum(sizes[:-1])], [sum(sizes)])


def _astype(x: Any, dtype: str) -> Any:
    cast = paddle.cast(x, numpy_dtype(dtype).name)
    return paddle.assign(x) if cast is x else cast


def _layer_norm(x: Any, scale: Any, bias: Any, eps: float) -> Any:
    if x.ndim == 1:  # Paddle's needs a batch axis.
        return paddle.squeeze(_layer_norm(paddle.unsqueeze(x, 0), scale, bias, eps), 0)
    return F.layer_norm(x, x.shape[-1:], scale, bias, eps)


def _cross_entropy(logits: Any, labels: Any) -> Any:
    losses = F.softmax_with_cross_entropy(logits, paddle.unsqueeze(labels, -1))
    return paddle.squeeze(losses, -1)


def _smooth_l1(x: Any, y: Any, beta: float) -> Any:
    if not beta:
        return paddle.abs(x - y)
    if x.shape != y.shape:
        x, y = x + paddle.zeros_like(y), y + paddle.zeros_like(x)
    # Paddle's is the Huber loss, which is `beta` times ours.
    return F.smooth_l1_loss(x, y, reduction="none", delta=beta) / beta


def opaque(x: Any) -> Any:
    """The backward of `sinh` at 0 gives its seed, and is an op that has no gradient rule.

    The public ops without a rule will not do: they are declared forward-only, and so cut a path.
    """
    if not paddle.is_floating_point(x):
        return paddle.assign(x)
    zeros = paddle.zeros_like(x.detach())
    if paddle.framework.in_pir_mode():
        return paddle._C_ops.sinh_grad(zeros, x)
    # The legacy IR has no Python function for a backward op.
    block = paddle.static.default_main_program().current_block()
    result = block.create_var(dtype=x.dtype, shape=x.shape, stop_gradient=x.stop_gradient)
    op = block.desc.append_op()
    op.set_type("sinh_grad")
    op.set_input("X", [zeros.name])
    op.set_input("Out@GRAD", [x.name])
    op.set_output("X@GRAD", [result.name])
    block._sync_with_cpp()
    return result


def _segments(rows: Any, lengths: Any) -> Any:
    """The sequence that each row belongs to."""
    positions = paddle.arange(0, size(rows, 0), dtype=lengths.dtype)
    return paddle.searchsorted(paddle.cumsum(lengths, 0), positions, right=True)


def _sequence_sum(rows: Any, lengths: Any) -> Any:
    zeros = paddle.zeros(
        [size(lengths, 0), *(size(rows, k) for k in range(1, rows.ndim))], rows.dtype
    )
    return paddle.scatter_nd_add(zeros, paddle.unsqueeze(_segments(rows, lengths), 1), rows)


def _target_assign(rows: Any, lengths: Any, match: Any, mismatch: Any, weight_dtype: str) -> Any:
    match = paddle.cast(match, lengths.dtype)
    starts = paddle.unsqueeze(paddle.cumsum(lengths, 0) - lengths, 1)
    matched = match >= 0
    # Row 0 of the table is the mismatch, so that there is a row to take when `rows` has none.
    filler = paddle.zeros_like(_sum(rows, axis=0, keepdim=True)) + mismatch
    chosen = paddle.where(matched, starts + match + 1, paddle.zeros_like(match))
    out = _take(paddle.concat([filler, rows]), chosen, 0)
    return opaque(out), paddle.cast(matched, numpy_dtype(weight_dtype).name)


SAME_NAME = """floor_divide remainder maximum minimum abs square sign sqrt exp expm1 log
    log1p sin cos tanh where equal not_equal less_equal greater_equal logical_and logical_or
    logical_xor logical_not isnan isfinite matmul zeros_like ones_like"""

OPS: dict[str, Callable[..., Any]] = {
    **{name: _plain(function) for name, function in ARITHMETIC.items()},
    **{name: _plain(getattr(paddle, name)) for name in SAME_NAME.split()},
    **{name: _plain(getattr(F, name)) for name in ("relu", "sigmoid", "gelu")},
    **{n: _reduction(getattr(paddle, n)) for n in ("mean", "prod", "any", "all")},
    "max": _reduction(paddle.amax),  # Unlike paddle.max, it shares the gradient out at a tie.
    "min": _reduction(paddle.amin),
    "floor": _rounding(paddle.floor),
    "ceil": _rounding(paddle.ceil),
    "negative": lambda x: -x,
    "less": _plain(paddle.less_than),
    "greater": _plain(paddle.greater_than),
    "clip": _clip,
    "sum": _reduction(_sum),
    "var": _var,
    "argmax": _arg_reduction(paddle.argmax),
    "argmin": _arg_reduction(paddle.argmin),
    "cumulative_sum": _cumulative_sum,
    "reshape": _reshape,
    "permute_dims": lambda x, axes: paddle.transpose(x, list(axes)),
    "expand_dims": lambda x, axis: paddle.unsqueeze(x, axis),
    "squeeze": lambda x, axis: paddle.squeeze(x, list(axis)) if axis else paddle.assign(x),
    "broadcast_to": lambda x, shape: paddle.broadcast_to(x, list(shape)),
    "dynamic_reshape": lambda x, sizes, shape: _reshape(x, merge_sizes(shape, sizes)),
    "dynamic_broadcast_to": _dynamic_broadcast_to,
    "dynamic_full": _dynamic_broadcast_to,  # paddle.full gives its fill value no gradient.
    "pad": _pad,
    "index_add": _index_add,
    "boolean_mask": lambda x, mask: x[mask],
    "sort": lambda x, axis, descending: paddle.sort(x, axis, descending, stable=True),
    "argsort": lambda x, axis, descending: paddle.argsort(x, axis, descending, stable=True),
    "concat": lambda arrays, axis: paddle.concat(arrays, axis),
    "stack": lambda arrays, axis: paddle.stack(arrays, axis),
    "flip": lambda x, axis: paddle.flip(x, list(axis)) if axis else paddle.assign(x),
    "take": _take,
    "take_along_axis": lambda x, indices, axis: paddle.take_along_axis(x, indices, axis),
    "slice": _slice,
    "shard": _shard,
    "arange": lambda start, stop, step: paddle.arange(start, stop, step, start.dtype),
    "astype": _astype,
    "identity": _plain(paddle.assign),
    "dim": lambda x, axis: paddle.cast(paddle.shape(x)[axis], "int64"),
    "sequence_sum": _sequence_sum,
    "target_assign": _target_assign,
    "softmax": lambda x, axis: F.softmax(x, axis),
    "log_softmax": lambda x, axis: F.log_softmax(x, axis),
    "layer_norm": _layer_norm,
    "conv2d": lambda x, w, stride, padding, dilation, groups: F.conv2d(
        x, w, None, list(stride), list(padding), list(dilation), groups
    ),
    "max_pool2d": lambda x, kernel, stride, padding: F.max_pool2d(x, kernel, stride, list(padding)),
    "avg_pool2d": lambda x, kernel, stride, padding: F.avg_pool2d(
        x, kernel, stride, list(padding), exclusive=False
    ),
    "embedding": lambda table, ids, sparse: F.embedding(ids, table, sparse=sparse),
    "one_hot": lambda indices, depth, dtype: _astype(F.one_hot(indices, depth), dtype),
    "cross_entropy": _cross_entropy,
    "smooth_l1": _smooth_l1,
    "dropout": lambda x, rate, training: (
        F.dropout(x, rate, training=training) if rate else paddle.assign(x)
    ),
    "stop_gradient": lambda x: x.detach(),
    "opaque": opaque,
    "array_read": lambda a, i: paddle.tensor.array_read(a, array_index(i)),
    "array_length": lambda a: paddle.reshape(paddle.tensor.array_length(a), []),
    "array_stack": lambda a: tensor_array_to_tensor(a, axis=0, use_stack=True)[0],
}


def array_index(i: Any) -> Any:
    return i if i.dtype == paddle.int64 else paddle.cast(i, "int64")
