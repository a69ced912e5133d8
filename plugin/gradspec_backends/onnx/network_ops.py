"""The layers and losses of neural networks, as ONNX nodes."""

from __future__ import annotations

from typing import Any

import numpy as np

from gradspec.adapting import numpy_dtype
from gradspec_backends.onnx.builder import Symbol, Tensor, node
from gradspec_backends.onnx.common import (
    Lowering,
    Pair,
    cast,
    count,
    filled,
    reduced,
    variance,
)


def _layer_norm(x: Tensor, scale: Symbol | None, bias: Symbol | None, eps: float) -> Symbol:
    if x.type.dtype == "f64":  # The op keeps its epsilon and its statistics in single precision.
        last = [x.type.rank - 1]
        spread = node("Sqrt", variance(x, last, 0, keepdims=True) + x.scalar(eps))
        y = (x - reduced("Mean", x, last, keepdims=True)) / spread
        y = y * scale if scale else y
        return y + bias if bias else y
    scale = scale or filled(x.scalar(1), node("Shape", x, start=-1))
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
    affine = scale or filled(one, channels), bias or filled(zero, channels)

    def normalized(mean: Symbol, var: Symbol) -> Symbol:
        if x.type.dtype == "f64":  # An attribute would round epsilon to single precision.
            return node("BatchNormalization", x, *affine, mean, var + x.scalar(eps), epsilon=0.0)
        return node("BatchNormalization", x, *affine, mean, var, epsilon=eps)

    if not training:
        return normalized(mean, var), mean, var
    axes = [axis for axis in range(x.type.rank) if axis != 1]
    n, batch_mean, batch_var = count(x, axes), reduced("Mean", x, axes), variance(x, axes, 0)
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


NETWORK_OPS: dict[str, Lowering] = {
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
}
