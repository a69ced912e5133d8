"""Kernels of the network ops."""

from __future__ import annotations

import math
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from gradspec import Op
from gradspec.ir.inference import Pair
from gradspec_reference.runtime.context import Context, Kernel
from gradspec_reference.runtime.device import TORCH_DTYPES
from gradspec_reference.runtime.peers import ALONE
from gradspec_reference.runtime.tensor_kernels import Axes, Function, count, take

aten = torch.ops.aten


def _matmul(op: Op, context: Context) -> Function:
    if not (context.plan.on_host or op.result.type.is_float):
        return _integer_matmul
    return torch.mm if all(x.type.rank == 2 for x in op.operands) else torch.matmul


def _integer_matmul(a: Tensor, b: Tensor) -> Tensor:
    """CUDA has no kernel for it, and floats would round, so this adds up outer products."""
    if b.ndim == 1:
        return _integer_matmul(a, b.unsqueeze(-1)).squeeze(-1)
    if a.ndim == 1:
        return _integer_matmul(a.unsqueeze(0), b).squeeze(-2)
    batch = torch.broadcast_shapes(a.shape[:-2], b.shape[:-2])  # type: ignore[no-untyped-call]
    total = a.new_zeros((*batch, a.shape[-2], b.shape[-1]))
    if a.shape[-1] != b.shape[-2]:
        raise ValueError(f"cannot multiply shapes {list(a.shape)} and {list(b.shape)}")
    for k in range(a.shape[-1]):
        total += a.narrow(-1, k, 1) * b.narrow(-2, k, 1)
    return total


def _batch_axes(x: Tensor) -> Axes:
    return (0, *range(2, x.ndim))


def _normalize_with(
    x: Tensor, mean: Tensor, var: Tensor, scale: Tensor | None, bias: Tensor | None, eps: float
) -> Tensor:
    shape = (x.shape[1], *(1,) * (x.ndim - 2))
    y = (x - mean.reshape(shape)) / (var.reshape(shape) + eps).sqrt()
    y = y if scale is None else y * scale.reshape(shape)
    return y if bias is None else y + bias.reshape(shape)


def _batch_statistics(x: Tensor) -> tuple[Tensor, Tensor]:
    """Each channel's mean and biased variance. torch's `var` takes several times as long."""
    axis = _batch_axes(x)
    mean = x.mean(axis, keepdim=True)
    return mean.flatten(), (x - mean).square().mean(axis)


def _normalize_batch(
    x: Tensor, scale: Tensor | None, bias: Tensor | None, eps: float, skip_single: bool
) -> Tensor:
    if skip_single and count(x, _batch_axes(x)) == 1:
        return x.clone()
    return _normalize_with(x, *_batch_statistics(x), scale, bias, eps)


def _move_statistics(
    x: Tensor, mean: Tensor, var: Tensor, momentum: float, unbiased: bool, skip_single: bool
) -> tuple[Tensor, Tensor]:
    size = count(x, _batch_axes(x))
    if size == 0 or (skip_single and size == 1):
        return mean, var
    centre, spread = _batch_statistics(x)
    if unbiased and size > 1:
        spread = spread * (size / (size - 1))
    return momentum * mean + (1 - momentum) * centre, momentum * var + (1 - momentum) * spread


def _channels_last(x: Tensor) -> Tensor:
    """The CPU pools several times quicker in this layout, and a convolution passes it on."""
    return x.contiguous(memory_format=torch.channels_last) if x.is_cpu else x


def _conv2d_grad(position: int) -> Function:
    wanted = [position == 0, position == 1, False]

    def kernel(
        g: Tensor,
        other: Tensor,
        like: Tensor,
        stride: Pair,
        padding: Pair,
        dilation: Pair,
        groups: int,
    ) -> Any:
        x, w = (_channels_last(other), like) if position else (_channels_last(like), other)
        window = stride, padding, dilation, False, (0, 0), groups
        bias_shape = w.shape[:1]  # The lazy device needs it even if there is no bias.
        return aten.convolution_backward.default(g, x, w, bias_shape, *window, wanted)[position]

    return kernel


def _padded(x: Tensor, kernel: Pair, padding: Pair, fill: float) -> tuple[Tensor, Pair]:
    """`x`, padded here if torch's pools would refuse the padding, and what is left for them."""
    if all(2 * pad <= size for pad, size in zip(padding, kernel, strict=True)):
        return x, padding
    rows, columns = padding
    return functional.pad(x, (columns, columns, rows, rows), value=fill), (0, 0)


def _max_pool2d(x: Tensor, kernel: Pair, stride: Pair, padding: Pair) -> tuple[Tensor, Tensor]:
    wide, left = _padded(x, kernel, padding, -math.inf)
    largest, indices = functional.max_pool2d(wide, kernel, stride, left, return_indices=True)
    if wide is x:
        return largest, indices
    # A window of -inf may choose its padding. The nearest element of x is in that window too.
    height, width = x.shape[2:]
    row = (indices // wide.shape[3] - padding[0]).clamp(0, height - 1)
    column = (indices % wide.shape[3] - padding[1]).clamp(0, width - 1)
    return largest, row * width + column


def _avg_pool2d(x: Tensor, kernel: Pair, stride: Pair, padding: Pair) -> Tensor:
    wide, left = _padded(x, kernel, padding, 0)
    return functional.avg_pool2d(wide, kernel, stride, left)


def _avg_pool2d_grad(g: Tensor, like: Tensor, kernel: Pair, stride: Pair, padding: Pair) -> Any:
    wide, left = _padded(like, kernel, padding, 0)
    spread = aten.avg_pool2d_backward.default(g, wide, kernel, stride, left, False, True, None)
    if wide is like:
        return spread
    return spread.narrow(2, padding[0], like.shape[2]).narrow(3, padding[1], like.shape[3])


def _pool_scatter(g: Tensor, indices: Tensor, like: Tensor) -> Tensor:
    layout = torch.channels_last if g.is_cpu else torch.contiguous_format
    planes = torch.empty(like.shape, dtype=g.dtype, device=g.device, memory_format=layout).zero_()
    planes.flatten(2).scatter_add_(2, indices.flatten(2), g.flatten(2))
    return planes


def _pool_gather(g: Tensor, indices: Tensor) -> Tensor:
    return g.flatten(2).gather(2, indices.flatten(2)).reshape(indices.shape)


def _one_hot(indices: Tensor, depth: int, dtype: str) -> Tensor:
    classes = torch.arange(depth, device=indices.device)
    return (indices.unsqueeze(-1) == classes).to(TORCH_DTYPES[dtype])


def _cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    return -logits.log_softmax(-1).gather(-1, labels.long().unsqueeze(-1)).squeeze(-1)


def _smooth_l1(x: Tensor, y: Tensor, beta: float) -> Tensor:
    distance = (x - y).abs()
    return torch.where(distance < beta, distance * distance / (2 * beta), distance - beta / 2)


def _dropout_with_mask(x: Tensor, mask: Tensor, rate: float) -> Tensor:
    return torch.where(mask, x / (1 - rate), 0)


NETWORK: dict[str, Function] = {
    "gelu": functional.gelu,
    "normal_cdf": lambda x: torch.erfc(x * -(0.5**0.5)) * 0.5,
    "softmax": lambda x, axis: x.softmax(axis),
    "log_softmax": lambda x, axis: x.log_softmax(axis),
    "layer_norm": lambda x, scale, bias, eps: torch.layer_norm(x, x.shape[-1:], scale, bias, eps),
    "normalize_batch": _normalize_batch,
    "normalize_with": _normalize_with,
    "move_statistics": _move_statistics,
    "conv2d": lambda x, w, **window: torch.conv2d(_channels_last(x), w, **window),
    "conv2d_grad_input": _conv2d_grad(0),
    "conv2d_grad_filter": _conv2d_grad(1),
    "max_pool2d_with_indices": _max_pool2d,
    "pool_scatter": _pool_scatter,
    "pool_gather": _pool_gather,
    "avg_pool2d": _avg_pool2d,
    "avg_pool2d_grad": _avg_pool2d_grad,
    "embedding": lambda table, ids, sparse: take(table, ids, 0),
    "one_hot": _one_hot,
    "cross_entropy": _cross_entropy,
    "smooth_l1": _smooth_l1,
    "dropout_with_mask": _dropout_with_mask,
}


def _either(new: Function, in_place: Function) -> Kernel:
    return lambda op, context: in_place if op in context.plan.in_place else new


def _dropout_mask(op: Op, context: Context) -> Function:
    peers = context.peers if op in context.plan.shared_masks else ALONE

    def kernel(x: Tensor) -> Any:
        drawn = [] if peers.rank else [torch.rand_like(x, dtype=torch.float32) >= op.attrs["rate"]]
        parts, _ = peers.exchange(f"the dropout of line {op.line}", {"mask": drawn}, [])
        return parts["mask"][0]

    return kernel


PREPARED: dict[str, Kernel] = {
    "matmul": _matmul,
    "dropout_mask": _dropout_mask,
    "relu": _either(torch.relu, torch.relu_),
    "relu_grad": _either(
        lambda g, x: aten.threshold_backward.default(g, x, 0),
        lambda g, x: aten.threshold_backward.grad_input(g, x, 0, grad_input=g),
    ),
}
