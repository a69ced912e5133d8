"""The ops that are functions of their operands, in TensorFlow's terms."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias

import tensorflow as tf

from gradspec import Type
from gradspec.adapting import merge_sizes, numpy_dtype

Tensor: TypeAlias = Any
Lowering: TypeAlias = Callable[..., Tensor]
Pair: TypeAlias = tuple[int, int]


def tf_dtype(dtype: str) -> Any:
    return tf.as_dtype(numpy_dtype(dtype).name)


def count(x: Tensor, axes: Sequence[int]) -> Tensor:
    """The number of elements that a reduction over `axes` folds into one."""
    return tf.reduce_prod(tf.gather(tf.shape(x), tf.constant(list(axes), tf.int32)))


def affine(x: Tensor, scale: Tensor | None, bias: Tensor | None) -> Tensor:
    x = x if scale is None else x * scale
    return x if bias is None else x + bias


def through(function: Lowering, x: Tensor) -> Tensor:
    """Apply an identity such as `tf.stop_gradient` to a tensor, or to an array's flow."""
    if isinstance(x, tf.TensorArray):
        return tf.TensorArray(x.dtype, flow=function(x.flow))
    return function(x)


def _rounding(function: Lowering) -> Lowering:
    return lambda x: function(x) if x.dtype.is_floating else x


def _clip(x: Tensor, low: Tensor | None, high: Tensor | None) -> Tensor:
    x = x if low is None else tf.maximum(x, low)
    return x if high is None else tf.minimum(x, high)


def _var(x: Tensor, axis: Sequence[int], correction: float, keepdims: bool) -> Tensor:
    variance = tf.math.reduce_variance(x, axis, keepdims)
    if not correction:
        return variance
    n = tf.cast(count(x, axis), x.dtype)
    return variance * (n / tf.maximum(n - correction, 0))


def _arg_reduction(function: Lowering) -> Lowering:
    def lower(x: Tensor, axis: int | None, keepdims: bool) -> Tensor:
        if axis is None:
            return tf.reshape(function(tf.reshape(x, [-1])), [1] * x.shape.rank * keepdims)
        return tf.expand_dims(function(x, axis), axis) if keepdims else function(x, axis)

    return lower


def _cumulative_sum(x: Tensor, axis: int, include_initial: bool) -> Tensor:
    leading = [(int(include_initial and i == axis), 0) for i in range(x.shape.rank)]
    return tf.pad(tf.cumsum(x, axis), leading) if include_initial else tf.cumsum(x, axis)


def _from_start(indices: Tensor, x: Tensor, axis: int) -> Tensor:
    """TensorFlow's gathers take no negative index."""
    return tf.where(indices < 0, indices + tf.shape(x, indices.dtype)[axis], indices)


def _take_along_axis(x: Tensor, indices: Tensor, axis: int) -> Tensor:
    positions = tf.reshape(tf.range(tf.size(x)), tf.shape(x))
    first = tf.gather(positions, [0], axis=axis)
    stride = count(x, range(axis + 1, x.shape.rank))
    offsets = tf.cast(_from_start(indices, x, axis), tf.int32) * stride
    return tf.gather(tf.reshape(x, [-1]), first + offsets)


def _index_add(x: Tensor, indices: Tensor, values: Tensor, axis: int) -> Tensor:
    """TensorFlow scatters along leading axes only, so `axis` moves to the front and back."""

    def moved(tensor: Tensor, axes: Sequence[int], to: int) -> Tensor:
        others = [k for k in range(tensor.shape.rank) if k not in axes]
        return tf.transpose(tensor, [*others[:to], *axes, *others[to:]]) if axis else tensor

    slices = moved(values, range(axis, axis + indices.shape.rank), 0)[None]
    total = tf.tensor_scatter_nd_add(moved(x, [axis], 0), indices[None, ..., None], slices)
    return moved(total, [0], axis)


def _whole_shape(shape: Sequence[int | None], sizes: Sequence[Tensor]) -> Tensor:
    return tf.stack(merge_sizes(shape, sizes))


def shard(x: Tensor, places: int, place: int) -> Tensor:
    rows = tf.shape(x)[0]
    start, stop = (k * (rows // places) + tf.minimum(k, rows % places) for k in (place, place + 1))
    return x[start:stop]


def _sequence_sum(x: Tensor, lengths: Tensor) -> Tensor:
    return tf.reduce_sum(tf.RaggedTensor.from_row_lengths(x, lengths), axis=1)


def _target_assign(
    rows: Tensor, lengths: Tensor, match: Tensor, mismatch: Tensor, weight_dtype: str
) -> tuple[Tensor, Tensor]:
    table = tf.concat([tf.fill([1, *tf.unstack(tf.shape(rows))[1:]], mismatch), rows], 0)
    starts = tf.cumsum(tf.cast(lengths, match.dtype), exclusive=True)[:, None]
    chosen = tf.gather(table, tf.where(match >= 0, 1 + starts + match, 0))
    return _opaque(chosen), tf.cast(match >= 0, tf_dtype(weight_dtype))


def _opaque(x: Tensor) -> Tensor:
    return tf.raw_ops.PreventGradient(input=x)


def _matmul(a: Tensor, b: Tensor) -> Tensor:
    if b.shape.rank == 1:
        return tf.squeeze(_matmul(a, b[:, None]), -1)
    return tf.squeeze(tf.matmul(a[None], b), -2) if a.shape.rank == 1 else tf.matmul(a, b)


def _layer_norm(x: Tensor, scale: Tensor | None, bias: Tensor | None, eps: float) -> Tensor:
    mean, variance = tf.nn.moments(x, [-1], keepdims=True)
    return affine((x - mean) * tf.math.rsqrt(variance + eps), scale, bias)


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


def _array(element: Type) -> Tensor:
    return tf.TensorArray(
        tf_dtype(element.dtype),
        size=0,
        dynamic_size=True,
        clear_after_read=False,
        infer_shape=False,
        element_shape=element.shape,
    )


OPS: dict[str, Lowering] = {
    # Elementwise
    "add": tf.add,
    "subtract": tf.subtract,
    "multiply": tf.multiply,
    "divide": tf.divide,
    "floor_divide": tf.math.floordiv,
    "remainder": tf.math.floormod,
    "pow": tf.pow,
    "maximum": tf.maximum,
    "minimum": tf.minimum,
    "negative": tf.negative,
    "abs": tf.abs,
    "square": tf.square,
    "sign": tf.sign,
    "floor": _rounding(tf.floor),
    "ceil": _rounding(tf.math.ceil),
    "sqrt": tf.sqrt,
    "exp": tf.exp,
    "expm1": tf.math.expm1,
    "log": tf.math.log,
    "log1p": tf.math.log1p,
    "sin": tf.sin,
    "cos": tf.cos,
    "tanh": tf.tanh,
    "clip": _clip,
    "where": tf.where,
    "equal": tf.equal,
    "not_equal": tf.not_equal,
    "less": tf.less,
    "less_equal": tf.less_equal,
    "greater": tf.greater,
    "greater_equal": tf.greater_equal,
    "logical_and": tf.logical_and,
    "logical_or": tf.logical_or,
    "logical_xor": tf.math.logical_xor,
    "logical_not": tf.logical_not,
    "isnan": tf.math.is_nan,
    "isfinite": tf.math.is_finite,
    # Reductions
    "sum": tf.reduce_sum,
    "prod": tf.reduce_prod,
    "max": tf.reduce_max,
    "min": tf.reduce_min,
    "mean": tf.reduce_mean,
    "var": _var,
    "argmax": _arg_reduction(tf.argmax),
    "argmin": _arg_reduction(tf.argmin),
    "any": tf.reduce_any,
    "all": tf.reduce_all,
    "cumulative_sum": _cumulative_sum,
    # Shape
    "reshape": tf.reshape,
    "permute_dims": lambda x, axes: tf.transpose(x, tf.constant(axes, tf.int32)),
    "expand_dims": tf.expand_dims,
    "squeeze": lambda x, axis: tf.squeeze(x, axis) if axis else x,
    "broadcast_to": lambda x, shape: tf.broadcast_to(x, tf.constant(shape, tf.int32)),
    "dynamic_reshape": lambda x, sizes, shape: tf.reshape(x, _whole_shape(shape, sizes)),
    "dynamic_broadcast_to": lambda x, sizes, shape: tf.broadcast_to(x, _whole_shape(shape, sizes)),
    "pad": lambda x, widths: tf.pad(x, widths) if widths else x,
    "index_add": _index_add,
    "concat": tf.concat,
    "stack": tf.stack,
    "flip": lambda x, axis: tf.reverse(x, tf.constant(axis, tf.int32)),
    "take": lambda x, indices, axis: tf.gather(x, _from_start(indices, x, axis), axis=axis),
    "take_along_axis": _take_along_axis,
    "slice": lambda x, slices: x[tuple(slice(*bounds) for bounds in slices)],
    "shard": shard,
    # Creation
    "constant": lambda value: tf.constant(value),
    "full": lambda fill_value, shape: tf.fill(tf.constant(shape, tf.int32), fill_value),
    "dynamic_full": lambda fill, sizes, shape: tf.fill(_whole_shape(shape, sizes), fill),
    "zeros_like": tf.zeros_like,
    "ones_like": tf.ones_like,
    "astype": lambda x, dtype: tf.cast(x, tf_dtype(dtype)),
    "identity": tf.identity,
    "dim": lambda x, axis: tf.shape(x, tf.int64)[axis],
    # Ragged
    "sequence_sum": _sequence_sum,
    "target_assign": _target_assign,
    # Network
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
    "one_hot": lambda indices, depth, dtype: tf.one_hot(indices, depth, dtype=tf_dtype(dtype)),
    "cross_entropy": lambda logits, labels: tf.nn.sparse_softmax_cross_entropy_with_logits(
        labels, logits
    ),
    "smooth_l1": _smooth_l1,
    "dropout": _dropout,
    # Gradient control
    "stop_gradient": tf.stop_gradient,
    "opaque": _opaque,
    # Arrays
    "array": _array,
    "array_write": lambda a, i, v: a.write(tf.cast(i, tf.int32), v),
    "array_read": lambda a, i: a.read(tf.cast(i, tf.int32)),
    "array_length": lambda a: tf.cast(a.size(), tf.int64),
    "array_stack": lambda a: a.stack(),
}
