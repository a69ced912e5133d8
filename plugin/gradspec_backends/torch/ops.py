"""Our ops in torch. Each gives a new tensor object, so that each has a gradient of its own."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import torch
import torch.nn.functional as F
from torch import Tensor

from gradspec.adapting import merge_sizes

Axes: TypeAlias = tuple[int, ...]

DTYPES = {
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f32": torch.float32,
    "f64": torch.float64,
    "i32": torch.int32,
    "i64": torch.int64,
    "bool": torch.bool,
}

# fmt: off
OPERATORS = {
    "add": "+", "subtract": "-", "multiply": "*", "divide": "/",
    "remainder": "%", "pow": "**", "equal": "==", "not_equal": "!=", "less": "<",
    "less_equal": "<=", "greater": ">", "greater_equal": ">=",
}
"""Written as Python's operators, which take a number on either side."""

SAME_NAME = [
    "maximum", "minimum", "negative", "abs", "square", "sqrt", "exp", "expm1", "log", "log1p",
    "sin", "cos", "tanh", "where", "logical_and", "logical_or", "logical_xor",
    "logical_not", "isnan", "isfinite", "zeros_like", "ones_like", "matmul", "relu", "sigmoid",
    "sign", "floor", "ceil",
]
# fmt: on


def opaque(x: Tensor) -> Tensor:
    """`heaviside` gives its second operand where the first is 0, and has no derivative."""
    return torch.heaviside(torch.zeros_like(x), x)


def _reduction(reduce: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """To torch, no axes means all of them; a new one of size 1 says none."""

    def lowering(x: Tensor, axis: Axes, keepdims: bool, **more: float) -> Tensor:
        if not axis:
            x, axis, keepdims = x.unsqueeze(0), (0,), False
        return reduce(x, axis, keepdim=keepdims, **more)

    return lowering


def _sum(x: Tensor, axis: Axes, keepdim: bool) -> Tensor:
    return x.sum(axis, keepdim, dtype=x.dtype)


def _prod(x: Tensor, axis: Axes, keepdim: bool) -> Tensor:
    for dim in reversed(axis):
        x = x.prod(dim, keepdim, dtype=x.dtype)
    return x


def cumulative_sum(x: Tensor, axis: int, include_initial: bool) -> Tensor:
    if include_initial:
        x = torch.cat([x.new_zeros((*x.shape[:axis], 1, *x.shape[axis + 1 :])), x], axis)
    return x.cumsum(axis, dtype=x.dtype)


def take(x: Tensor, indices: Tensor, axis: int) -> Tensor:
    rows = x.index_select(axis, indices.reshape(-1))
    return rows.reshape((*x.shape[:axis], *indices.shape, *x.shape[axis + 1 :]))


def index_add(x: Tensor, indices: Tensor, values: Tensor, axis: int) -> Tensor:
    rows = values.reshape((*x.shape[:axis], indices.numel(), *x.shape[axis + 1 :]))
    return x.index_add(axis, indices.reshape(-1), rows)


def _whole_shape(shape: Sequence[int | None], sizes: Sequence[Tensor]) -> list[int]:
    return merge_sizes(shape, [size.item() for size in sizes])


def static_slice(x: Tensor, slices: Sequence[tuple[int | None, ...]]) -> Tensor:
    """torch has no negative step, so such an axis is flipped first."""
    chosen: list[Any] = []
    for axis, bounds in enumerate(slices):
        size = x.shape[axis]
        start, stop, step = slice(*bounds).indices(size)
        if step < 0:
            x, start, stop, step = x.flip(axis), size - 1 - start, size - 1 - stop, -step
        chosen.append(slice(start, stop, step))
    return x[(*chosen, ...)]


def index_update(
    x: Tensor, value: Tensor, indices: Sequence[Tensor], slices: Sequence[Any]
) -> Tensor:
    """The form that writes nothing in place."""
    positions = torch.arange(x.numel(), device=x.device).reshape(x.shape)
    axes = [axis for axis, bounds in enumerate(slices) if bounds is None]
    for axis, index in zip(axes[::-1], indices[::-1], strict=True):
        positions = take(positions, index, axis)
    positions = static_slice(positions, [bounds for bounds in slices if bounds is not None])
    values = value.expand(positions.shape).flatten()
    return x.flatten().index_put((positions.flatten(),), values).reshape(x.shape)


def arange(start: Tensor, stop: Tensor, step: Tensor, size: int | None = None) -> Tensor:
    """torch's own refuses the bounds of an empty range."""
    if size is None:
        size = (-((start - stop) // step)).clamp(min=0).long().item()  # type: ignore[assignment]
    return start + step * torch.arange(size, dtype=start.dtype, device=start.device)  # type: ignore[arg-type]


def sequence_sum(x: Tensor, lengths: Tensor) -> Tensor:
    ids = torch.repeat_interleave(lengths, output_size=x.shape[0])
    return x.new_zeros((lengths.shape[0], *x.shape[1:])).index_add(0, ids, x)


def target_assign(
    rows: Tensor, lengths: Tensor, match: Tensor, mismatch: Tensor, weight_dtype: str
) -> tuple[Tensor, Tensor]:
    starts = lengths.cumsum(0) - lengths
    padded = torch.cat([rows, mismatch.expand(1, *rows.shape[1:])])
    out = take(padded, torch.where(match >= 0, starts[:, None] + match, rows.shape[0]), 0)
    return opaque(out), (match >= 0).to(DTYPES[weight_dtype])


def normalize(
    x: Tensor,
    mean: Tensor,
    var: Tensor,
    scale: Tensor | None,
    bias: Tensor | None,
    *,
    training: bool,
    momentum: float,
    eps: float,
    unbiased: bool,
    skip_single: bool,
) -> tuple[Tensor, Tensor, Tensor]:
    """A region may not write its inputs, so the statistics move outside torch's kernel."""
    count = math.prod([x.shape[0], *x.shape[2:]])
    if training and count == 1 and skip_single:
        return x.clone(), mean.clone(), var.clone()
    if not (training and count):
        return F.batch_norm(x, mean, var, scale, bias, eps=eps), mean.clone(), var.clone()
    # Unlike F.batch_norm, this one takes a batch of one element.
    y = torch.batch_norm(x, scale, bias, None, None, True, 0.0, eps, x.is_cuda)
    correction = int(unbiased and count > 1)
    spread, centre = torch.var_mean(x.detach(), [0, *range(2, x.ndim)], correction=correction)
    return y, torch.lerp(centre, mean, momentum), torch.lerp(spread, var, momentum)


def cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    rows = logits.reshape(labels.numel(), logits.shape[-1])
    return F.cross_entropy(rows, labels.flatten().long(), reduction="none").reshape(labels.shape)


def smooth_l1(x: Tensor, y: Tensor, beta: float) -> Tensor:
    x, y = torch.broadcast_tensors(x, y)  # type: ignore[no-untyped-call]
    return F.smooth_l1_loss(x, y, reduction="none", beta=beta)


OPS: dict[str, Callable[..., Any]] = {
    **{name: getattr(torch, name) for name in SAME_NAME},
    "floor_divide": lambda x1, x2: torch.div(x1, x2, rounding_mode="floor"),
    "clip": lambda x, min, max: x.clone() if min is None and max is None else x.clip(min, max),
    "sum": _reduction(_sum),
    "prod": _reduction(_prod),
    "max": _reduction(torch.amax),
    "min": _reduction(torch.amin),
    "mean": _reduction(torch.mean),
    "var": _reduction(torch.var),
    "any": _reduction(torch.any),
    "all": _reduction(torch.all),
    "argmax": lambda x, axis, keepdims: x.argmax(axis, keepdims),
    "argmin": lambda x, axis, keepdims: x.argmin(axis, keepdims),
    "cumulative_sum": cumulative_sum,
    "reshape": lambda x, shape: x.reshape(shape),
    "permute_dims": lambda x, axes: x.permute(axes),
    "expand_dims": lambda x, axis: x.unsqueeze(axis),
    "squeeze": lambda x, axis: x.squeeze(axis),
    "broadcast_to": lambda x, shape: x.expand(shape),
    "concat": lambda arrays, axis: torch.cat(arrays, axis),
    "stack": lambda arrays, axis: torch.stack(arrays, axis),
    "flip": lambda x, axis: x.flip(axis),
    "take": take,
    "take_along_axis": lambda x, indices, axis: x.take_along_dim(indices.long(), axis),
    "slice": static_slice,
    "index_update": index_update,
    "boolean_mask": lambda x, mask: x[mask],
    "sort": lambda x, axis, descending: x.sort(dim=axis, descending=descending, stable=True)[0],
    "argsort": lambda x, axis, descending: x.argsort(dim=axis, descending=descending, stable=True),
    "full": lambda fill_value, shape: fill_value.expand(shape).clone(),
    "dynamic_full": lambda fill, sizes, shape: fill.expand(_whole_shape(shape, sizes)).clone(),
    "dynamic_reshape": lambda x, sizes, shape: x.reshape(_whole_shape(shape, sizes)),
    "dynamic_broadcast_to": lambda x, sizes, shape: x.expand(_whole_shape(shape, sizes)),
    "pad": lambda x, widths: F.pad(x, [width for pair in widths[::-1] for width in pair]),
    "index_add": index_add,
    "arange": arange,
    "astype": lambda x, dtype: x.to(DTYPES[dtype], copy=True),
    "identity": lambda x: x.clone(),
    "dim": lambda x, axis: x.new_full((), x.shape[axis], dtype=torch.int64),
    "shard": lambda x, places, place: x.tensor_split(places)[place].clone(),
    "sequence_sum": sequence_sum,
    "target_assign": target_assign,
    "gelu": lambda x: F.gelu(x),
    "softmax": lambda x, axis: x.softmax(axis),
    "log_softmax": lambda x, axis: x.log_softmax(axis),
    "layer_norm": lambda x, scale, bias, eps: F.layer_norm(x, x.shape[-1:], scale, bias, eps),
    "normalize": normalize,
    "conv2d": lambda x, w, stride, padding, dilation, groups: F.conv2d(
        x, w, None, stride, padding, dilation, groups
    ),
    "max_pool2d": lambda x, kernel, stride, padding: F.max_pool2d(x, kernel, stride, padding),
    "avg_pool2d": lambda x, kernel, stride, padding: F.avg_pool2d(x, kernel, stride, padding),
    "embedding": lambda table, ids, sparse: F.embedding(ids, table, sparse=sparse),
    "one_hot": lambda ids, depth, dtype: F.one_hot(ids.long(), depth).to(DTYPES[dtype]),
    "cross_entropy": cross_entropy,
    "smooth_l1": smooth_l1,
    "dropout": lambda x, rate, training: F.dropout(x, rate) if training and rate else x.clone(),
    "stop_gradient": lambda x: x.detach(),
    "opaque": opaque,
}
