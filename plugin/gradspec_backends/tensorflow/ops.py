"""The ops that are functions of their operands, in TensorFlow's terms."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from gradspec import Type
from gradspec.adapting import merge_index, merge_sizes, numpy_dtype
from gradspec_backends.tensorflow.network import NETWORK_OPS, Lowering, Tensor, count


def tf_dtype(dtype: str) -> Any:
    return tf.as_dtype(numpy_dtype(dtype).name)


def tensor_spec(type: Type) -> Any:
    return tf.TensorSpec(type.shape, tf_dtype(type.dtype))


def through(function: Lowering, x: Tensor) -> Tensor:
    """Apply an identity such as `tf.stop_gradient` to a tensor, or to an array's flow."""
    return array_of(x.dtype, function(x.flow)) if isinstance(x, tf.TensorArray) else function(x)


def array_of(dtype: Any, flow: Tensor) -> Tensor:
    return tf.TensorArray(dtype, flow=flow, dynamic_size=True, infer_shape=False)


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


def _index_update(
    x: Tensor, value: Tensor, indices: Sequence[Tensor], slices: Sequence[Any]
) -> Tensor:
    """A tensor takes no assignment, so this scatters to the positions that the index reads."""
    index = merge_index(slices, [tf.cast(i, tf.int32) for i in indices])
    positions = tf.reshape(tf.range(tf.size(x)), tf.shape(x))[index]
    values = tf.reshape(tf.broadcast_to(value, tf.shape(positions)), [-1])
    flat = tf.tensor_scatter_nd_update(tf.reshape(x, [-1]), tf.reshape(positions, [-1, 1]), values)
    return tf.reshape(flat, tf.shape(x))


def _direction(descending: bool) -> str:
    return "DESCENDING" if descending else "ASCENDING"


def _argsort(x: Tensor, axis: int, descending: bool) -> Tensor:
    return tf.cast(tf.argsort(x, axis, _direction(descending), stable=True), tf.int64)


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
    "index_update": _index_update,
    "boolean_mask": lambda x, mask: tf.boolean_mask(x, mask),
    "sort": lambda x, axis, descending: tf.sort(x, axis, _direction(descending)),
    "argsort": _argsort,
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
    **NETWORK_OPS,
    "one_hot": lambda indices, depth, dtype: tf.one_hot(indices, depth, dtype=tf_dtype(dtype)),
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
