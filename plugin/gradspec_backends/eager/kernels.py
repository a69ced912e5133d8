"""The ops that depend on their operands alone, in torch's own terms.

The interpreter casts each result to its declared dtype. An array is a tuple of tensors.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from gradspec.ir.inference import Bounds
from gradspec.walker import merge_index, merge_sizes
from gradspec_backends.eager import tails

Axes = tuple[int, ...]


def _clip(x: Tensor, low: Tensor | None, high: Tensor | None) -> Tensor:
    x = x if low is None else torch.maximum(x, low)
    return x if high is None else torch.minimum(x, high)


def _reduction(reduce_last: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """Gathers the axes into one, since to torch no axes mean all, and `prod` takes only one."""

    def kernel(x: Tensor, axis: Axes | int | None, keepdims: bool, **options: Any) -> Tensor:
        axes = range(x.ndim) if axis is None else (axis,) if isinstance(axis, int) else axis
        kept = [i for i in range(x.ndim) if i not in axes]
        sizes = [*(x.shape[i] for i in kept), math.prod(x.shape[i] for i in axes)]
        reduced = reduce_last(x.permute((*kept, *axes)).reshape(sizes), dim=-1, **options)
        with_ones = [1 if i in axes else size for i, size in enumerate(x.shape)]
        return reduced.reshape(with_ones) if keepdims else reduced

    return kernel


def _var(x: Tensor, dim: int, correction: float) -> Tensor:
    if x.numel() and x.shape[dim] > correction:
        return torch.var(x, dim, correction=correction)
    # The array API says NaN where no degree of freedom is left; torch.var warns, and may say inf.
    return (x - x.mean(dim, keepdim=True)).square().sum(dim) * math.nan


def _cumulative_sum(x: Tensor, axis: int, include_initial: bool) -> Tensor:
    if include_initial:
        x = torch.cat([x.new_zeros((*x.shape[:axis], 1, *x.shape[axis + 1 :])), x], axis)
    return x.cumsum(axis)


def _take(x: Tensor, indices: Tensor, axis: int = 0) -> Tensor:
    rows = x.index_select(axis, indices.reshape(-1))
    return rows.reshape((*x.shape[:axis], *indices.shape, *x.shape[axis + 1 :]))


def _index_add(x: Tensor, indices: Tensor, values: Tensor, axis: int) -> Tensor:
    slices = values.movedim(tuple(range(axis, axis + indices.ndim)), tuple(range(indices.ndim)))
    return x.movedim(axis, 0).index_put((indices.long(),), slices, accumulate=True).movedim(0, axis)


def _index_update(
    x: Tensor, value: Tensor, indices: list[Tensor], slices: Sequence[Bounds | None]
) -> Tensor:
    """NumPy says which elements the index names, since torch's slices have no negative steps."""
    index = merge_index(slices, map(int, indices))
    positions = torch.from_numpy(np.array(np.arange(x.numel()).reshape(x.shape)[index]))
    replacements = value.expand(positions.shape).flatten()
    return x.flatten().scatter(0, positions.flatten(), replacements).reshape(x.shape)


def _argsort(x: Tensor, axis: int, descending: bool) -> Tensor:
    return x.argsort(dim=axis, descending=descending, stable=True)


def _pad(x: Tensor, widths: Sequence[tuple[int, int]]) -> Tensor:
    for axis, pair in enumerate(widths):
        before, after = (x.new_zeros((*x.shape[:axis], n, *x.shape[axis + 1 :])) for n in pair)
        x = torch.cat([before, x, after], axis)
    return x


def _whole_shape(shape: Sequence[int | None], sizes: list[Tensor]) -> list[int]:
    return merge_sizes(shape, (int(size) for size in sizes))


def _slice(x: Tensor, slices: Sequence[tuple[int | None, ...]]) -> Tensor:
    for axis, bounds in enumerate(slices):  # torch's slices have no negative steps.
        x = x.index_select(
            axis, torch.tensor(range(x.shape[axis])[slice(*bounds)], dtype=torch.long)
        )
    return x


def _sequence_sum(x: Tensor, lengths: Tensor) -> Tensor:
    sums = [rows.sum(0) for rows in torch.split_with_sizes(x, lengths.tolist())]
    return torch.stack(sums) if sums else x


def _target_assign(
    rows: Tensor, lengths: Tensor, match: Tensor, mismatch: Tensor, weight_dtype: str
) -> tuple[Tensor, Tensor]:
    starts, matched = lengths.cumsum(0) - lengths, match >= 0
    table = torch.cat([rows, mismatch.expand(1, *rows.shape[1:])])
    return _take(table, torch.where(matched, starts[:, None] + match, len(rows))), matched


def normalize(
    x: Tensor, mean: Tensor, var: Tensor, scale: Tensor | None, bias: Tensor | None, eps: float
) -> Tensor:
    """Spelled out, since torch's fused norms give wrong derivatives from the third on."""
    y = (x - mean) / torch.sqrt(var + eps)
    y = y if scale is None else y * scale
    return y if bias is None else y + bias


def _layer_norm(x: Tensor, scale: Tensor | None, bias: Tensor | None, eps: float) -> Tensor:
    var = _var(x, -1, correction=0).unsqueeze(-1)
    return normalize(x, x.mean(-1, keepdim=True), var, scale, bias, eps)


def _pool(pool: Callable[..., Tensor], fill: float) -> Callable[..., Tensor]:
    """Pads first, since torch's own padding stops at half of the kernel."""

    def padded(x: Tensor, kernel: Axes, stride: Axes, padding: Axes) -> Tensor:
        rows, columns = padding
        return pool(functional.pad(x, (columns, columns, rows, rows), value=fill), kernel, stride)

    return padded


def _cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    return -tails.log_softmax(logits, -1).gather(-1, labels.long().unsqueeze(-1)).squeeze(-1)


def _smooth_l1(x: Tensor, y: Tensor, beta: float) -> Tensor:
    difference = x - y
    zeros = torch.zeros_like(difference)
    return functional.smooth_l1_loss(difference, zeros, reduction="none", beta=beta)


def _position(index: Tensor, limit: int) -> int:
    if not 0 <= int(index) < limit:
        raise IndexError(f"array index {int(index)} is out of range")
    return int(index)


def _array_write(a: tuple[Tensor, ...], i: Tensor, v: Tensor) -> tuple[Tensor, ...]:
    position = _position(i, len(a) + 1)
    return (*a[:position], v, *a[position + 1 :])


_NAMED_AS_IN_TORCH = (
    *("add", "subtract", "multiply", "divide", "remainder", "maximum", "minimum", "negative"),
    *("abs", "square", "floor", "ceil", "sqrt", "exp", "log", "log1p", "sin", "cos"),
    *("where", "not_equal", "less", "less_equal", "greater", "greater_equal", "isnan"),
    *("logical_and", "logical_or", "logical_xor", "logical_not", "isfinite", "zeros_like"),
    *("ones_like", "matmul", "relu"),
)

KERNELS: dict[str, Callable[..., Any]] = {
    **{name: getattr(torch, name) for name in _NAMED_AS_IN_TORCH},
    **dict.fromkeys(("identity", "stop_gradient", "opaque"), lambda x: x),
    "astype": lambda x, dtype: x,
    "equal": torch.eq,
    "floor_divide": lambda x1, x2: torch.div(x1, x2, rounding_mode="floor"),
    "pow": tails.power,
    "sign": lambda x: torch.where(x.isnan(), x, x.sign()),
    "clip": _clip,
    "sum": _reduction(torch.sum),
    "prod": _reduction(tails.prod),
    "max": _reduction(torch.amax),
    "min": _reduction(torch.amin),
    "mean": _reduction(torch.mean),
    "var": _reduction(_var),
    "argmax": _reduction(torch.argmax),
    "argmin": _reduction(torch.argmin),
    "any": _reduction(torch.any),
    "all": _reduction(torch.all),
    "cumulative_sum": _cumulative_sum,
    "reshape": lambda x, shape: x.reshape(shape),
    "permute_dims": lambda x, axes: x.permute(axes),
    "expand_dims": lambda x, axis: x.unsqueeze(axis),
    "squeeze": lambda x, axis: x.reshape([n for i, n in enumerate(x.shape) if i not in axis]),
    "broadcast_to": lambda x, shape: x.expand(shape),
    "dynamic_reshape": lambda x, sizes, shape: x.reshape(_whole_shape(shape, sizes)),
    "dynamic_broadcast_to": lambda x, sizes, shape: x.expand(_whole_shape(shape, sizes)),
    "dynamic_full": lambda fill_value, sizes, shape: fill_value.expand(_whole_shape(shape, sizes)),
    "pad": _pad,
    "index_add": _index_add,
    "index_update": _index_update,
    "boolean_mask": lambda x, mask: x[mask],
    "sort": lambda x, axis, descending: x.gather(axis, _argsort(x, axis, descending)),
    "argsort": _argsort,
    "concat": lambda arrays, axis: torch.cat(arrays, axis),
    "stack": lambda arrays, axis: torch.stack(arrays, axis),
    "flip": lambda x, axis: x.flip(axis),
    "take": _take,
    "take_along_axis": lambda x, indices, axis: torch.take_along_dim(x, indices.long(), axis),
    "slice": _slice,
    "full": lambda fill_value, shape: fill_value.expand(shape),
    "dim": lambda x, axis: torch.tensor(x.shape[axis]),
    "sequence_sum": _sequence_sum,
    "target_assign": _target_assign,
    "expm1": tails.expm1,
    "tanh": tails.tanh,
    "sigmoid": tails.sigmoid,
    "gelu": tails.gelu,
    "softmax": tails.softmax,
    "log_softmax": tails.log_softmax,
    "layer_norm": _layer_norm,
    "conv2d": functional.conv2d,
    "max_pool2d": _pool(torch.max_pool2d, fill=-math.inf),
    "avg_pool2d": _pool(functional.avg_pool2d, fill=0.0),
    "embedding": lambda table, ids, sparse: _take(table, ids),
    "one_hot": lambda indices, depth, dtype: indices.unsqueeze(-1) == torch.arange(depth),
    "cross_entropy": _cross_entropy,
    "smooth_l1": _smooth_l1,
    "array": lambda element: (),
    "array_write": _array_write,
    "array_read": lambda a, i: a[_position(i, len(a))],
    "array_length": lambda a: torch.tensor(len(a)),
}

CONSTANT_TO_GRADIENTS = frozenset(
    ("stop_gradient", "zeros_like", "ones_like", "floor", "ceil", "sign", "floor_divide", "arange")
)
"""Ops whose results the interpreter takes off the tape."""
