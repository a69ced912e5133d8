"""The layers and losses of a network, in TensorFlow's terms."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias

import tensorflow as tf

Tensor: TypeAlias = Any
Lowering: TypeAlias = Callable[..., Tensor]
Pair: TypeAlias = tuple[int, int]


def count(x: Tensor, axes: Sequence[int]) -> Tensor:
    """The number of elements that a reduction over `axes` folds into one."""
    return tf.reduce_prod(tf.gather(tf.shape(x), tf.constant(list(axes), tf.int32)))


def _affine(x: Tensor, scale: Tensor | None, bias: Tensor | None) -> Tensor:
    x = x if scale is None else x * scale
    return x if bias is None else x + bias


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
    """`batch_norm` with its statistics as tensors. It gives its result and the two new ones."""

    def by_channel(v: Tensor | None) -> Tensor:
        return None if v is None else tf.reshape(v, [-1, *[1] * (x.shape.rank - 2)])

    def normalized(centre: Tensor, spread: Tensor) -> Tensor:
        standard = (x - by_channel(centre)) * tf.math.rsqrt(by_channel(spread) + eps)
        return _affine(standard, by_channel(scale), by_channel(bias))

    if not training:
        return normalized(mean, var), mean, var
    axes = [axis for axis in range(x.shape.rank) if axis != 1]
    centre, spread = tf.nn.moments(x, axes)
    n = tf.cast(count(x, axes), x.dtype)
    kept = spread * n / tf.maximum(n - 1, 1) if unbiased else spread
    moves = n > (1.0 if skip_single else 0.0)
    mean, var = (
        tf.where(moves, momentum * stored + (1 - momentum) * batch, stored)
        for stored, batch in ((mean, centre), (var, kept))
    )
    y = normalized(centre, spread)
    return tf.where(moves, y, x) if skip_single else y, mean, var


def _matmul(a: Tensor, b: Tensor) -> Tensor:
    if b.shape.rank == 1:
        return tf.squeeze(_matmul(a, b[:, None]), -1)
    return tf.squeeze(tf.matmul(a[None], b), -2) if a.shape.rank == 1 else tf.matmul(a, b)


def _layer_norm(x: Tensor, scale: Tensor | None, bias: Tensor | None, eps: float) -> Tensor:
    mean, variance = tf.nn.moments(x, [-1], keepdims=True)
    return _affine((x - mean) * tf.math.rsqrt(variance + eps), scale, bias)


def _windowed(function: Lowering, x: Tensor, padding: Pair, fill: float = 0.0) -> Tensor:
    """Pad NCHW `x` and apply a function of NHWC tensors, the layout that the CPU kernels take."""
    x = tf.transpose(x, [0, 2, 3, 1])
    if any(padding):
        margins = [(n, n) for n in (0, *padding, 0)]
        x = tf.pad(x, margins, constant_values=tf.constant(fill, x.dtype))
    return tf.transpose(function(x), [0, 3, 1, 2])


def _conv2d(
    x: Tensor, w: Tensor, stride: Pair, padding: Pair, dilation: Pair, groups: int
) -> Tensor:
    """`tf.nn.conv2d` infers the groups from the filters' shape."""
    filters = tf.transpose(w, [2, 3, 1, 0])
    return _windowed(
        lambda image: tf.nn.conv2d(image, filters, stride, "VALID", dilations=dilation), x, padding
    )


def conv2d_by_parts(
    x: Tensor, w: Tensor, stride: Pair, padding: Pair, dilation: Pair, groups: int
) -> Tensor:
    """`conv2d` from convolutions that have neither groups nor a dilation."""

    def convolve(image: Tensor, filters: Tensor) -> Tensor:
        if dilation == (1, 1):
            return tf.nn.conv2d(image, filters, stride, "VALID")
        return tf.nn.convolution(image, filters, dilations=dilation)[:, :: stride[0], :: stride[1]]

    def grouped(image: Tensor) -> Tensor:
        parts = (tf.split(whole, groups, -1) for whole in (image, tf.transpose(w, [2, 3, 1, 0])))
        return tf.concat(list(map(convolve, *parts)), -1)

    return _windowed(grouped, x, padding)


def _pool(function: Lowering, fill: float) -> Lowering:
    return lambda x, kernel, stride, padding: _windowed(
        partial(function, ksize=kernel, strides=stride, padding="VALID"), x, padding, fill
    )


def _smooth_l1(x: Tensor, y: Tensor, beta: float) -> Tensor:
    distance = tf.abs(x - y)
    if not beta:
        return distance
    return tf.where(distance < beta, tf.square(x - y) / (2 * beta), distance - beta / 2)


def _dropout(x: Tensor, rate: float, training: bool) -> Tensor:
    if not training:
        return x
    return tf.nn.dropout(x, rate) if rate < 1 else x * 0  # It takes no rate of 1.


NETWORK_OPS: dict[str, Lowering] = {
    "matmul": _matmul,
    "relu": tf.nn.relu,
    "sigmoid": tf.sigmoid,
    "gelu": tf.nn.gelu,
    "softmax": tf.nn.softmax,
    "log_softmax": tf.nn.log_softmax,
    "layer_norm": _layer_norm,
    "conv2d": _conv2d,
    "max_pool2d": _pool(tf.nn.max_pool2d, fill=float("-inf")),
    "avg_pool2d": _pool(tf.nn.avg_pool2d, fill=0.0),
    "embedding": lambda table, ids, sparse: tf.nn.embedding_lookup(table, ids),
    "cross_entropy": lambda logits, labels: tf.nn.sparse_softmax_cross_entropy_with_logits(
        labels, logits
    ),
    "smooth_l1": _smooth_l1,
    "dropout": _dropout,
    "normalize": normalize,
}
