"""Our ops in JAX. `jax.numpy` follows the array API standard, so most keep their names."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import jax
import jax.numpy as jnp
from jax import lax
from jax.extend.core import Primitive
from jax.interpreters import batching, mlir

from gradspec.adapting import merge_index, merge_sizes, numpy_dtype

Tensor: TypeAlias = Any
Pair: TypeAlias = tuple[int, int]

# fmt: off
SAME_NAME = [
    "add", "subtract", "multiply", "divide", "floor_divide", "remainder", "maximum", "minimum",
    "negative", "abs", "square", "sign", "floor", "ceil", "sqrt", "exp", "expm1", "log",
    "log1p", "sin", "cos", "tanh", "clip", "where", "equal", "not_equal", "less", "less_equal",
    "greater", "greater_equal", "logical_and", "logical_or", "logical_xor", "logical_not", "isnan",
    "isfinite", "max", "min", "mean", "var", "argmax", "argmin", "any", "all", "reshape",
    "permute_dims", "expand_dims", "squeeze", "broadcast_to", "concat", "stack", "flip", "take",
    "take_along_axis", "zeros_like", "ones_like", "matmul", "sort", "argsort",
]
# fmt: on

# An identity with no differentiation rule. One of JAX's own primitives may gain a rule in any
# release, as `nextafter` did, and the cases on missing rules would then test nothing.
OPAQUE = Primitive("opaque")
OPAQUE.def_impl(lambda x: x)
OPAQUE.def_abstract_eval(lambda x: x)
batching.defvectorized(OPAQUE)
mlir.register_lowering(OPAQUE, lambda context, x: [x])


def sequence_sum(x: Tensor, lengths: Tensor) -> Tensor:
    ids = jnp.repeat(jnp.arange(len(lengths)), lengths, total_repeat_length=len(x))
    return jax.ops.segment_sum(x, ids, num_segments=len(lengths))


def target_assign(
    rows: Tensor, lengths: Tensor, match: Tensor, mismatch: Tensor, weight_dtype: str
) -> tuple[Tensor, Tensor]:
    starts = jnp.cumulative_sum(lengths) - lengths
    padded = jnp.concat([rows, jnp.full((1, *rows.shape[1:]), mismatch, rows.dtype)])
    out = padded[jnp.where(match >= 0, starts[:, None] + match, len(rows))]
    return opaque(out), (match >= 0).astype(numpy_dtype(weight_dtype))


def index_add(x: Tensor, indices: Tensor, values: Tensor, axis: int) -> Tensor:
    return jnp.asarray(x).at[(*[slice(None)] * axis, indices)].add(values)


def opaque(x: Tensor) -> Tensor:
    return OPAQUE.bind(x) if jnp.issubdtype(x.dtype, jnp.floating) else x


def _affine(x: Tensor, scale: Tensor | None, bias: Tensor | None) -> Tensor:
    x = x if scale is None else x * scale
    return x if bias is None else x + bias


def layer_norm(x: Tensor, scale: Tensor | None, bias: Tensor | None, eps: float) -> Tensor:
    variance = jnp.var(x, axis=-1, keepdims=True)
    return _affine(jax.nn.standardize(x, variance=variance, epsilon=eps), scale, bias)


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
    rows = jnp.moveaxis(x, 1, -1)
    count, axes = math.prod(rows.shape[:-1]), tuple(range(x.ndim - 1))
    if training and count == 1 and skip_single:
        return x, mean, var
    centre, spread = mean, var
    if training and count:
        centre, spread = jnp.mean(rows, axes), jnp.var(rows, axes)
        stored = spread * (count / max(count - unbiased, 1))
        mean = momentum * mean + (1 - momentum) * centre
        var = momentum * var + (1 - momentum) * stored
    y = _affine((rows - centre) * lax.rsqrt(spread + eps), scale, bias)
    return jnp.moveaxis(y, -1, 1), mean, var


def conv2d(
    x: Tensor, w: Tensor, stride: Pair, padding: Pair, dilation: Pair, groups: int
) -> Tensor:
    pads = [(pad, pad) for pad in padding]
    return lax.conv_general_dilated(
        x, w, stride, pads, rhs_dilation=dilation, feature_group_count=groups
    )


def _pool(
    start: float,
    combine: Callable[..., Tensor],
    x: Tensor,
    kernel: Pair,
    stride: Pair,
    padding: Pair,
) -> Tensor:
    pads = [(pad, pad) for pad in (0, 0, *padding)]
    return lax.reduce_window(x, start, combine, (1, 1, *kernel), (1, 1, *stride), pads)


def avg_pool2d(x: Tensor, kernel: Pair, stride: Pair, padding: Pair) -> Tensor:
    return _pool(0.0, lax.add, x, kernel, stride, padding) / math.prod(kernel)


def cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    return -jnp.take_along_axis(jax.nn.log_softmax(logits), labels[..., None], axis=-1)[..., 0]


def smooth_l1(x: Tensor, y: Tensor, beta: float) -> Tensor:
    d = jnp.abs(x - y)
    return jnp.where(d < beta, d * d / (2 * beta), d - beta / 2) if beta else d


def keyed_dropout(x: Tensor, draw: Tensor, rate: float, training: bool) -> Tensor:
    if not training:
        return x
    kept = jax.random.bernoulli(jax.random.key(draw), 1 - rate, x.shape)
    return jnp.where(kept, x / (1 - rate or 1), 0)


OPS: dict[str, Callable[..., Any]] = {
    **{name: getattr(jnp, name) for name in SAME_NAME},
    # Left to themselves, these three would widen i32.
    "sum": lambda x, axis, keepdims: jnp.sum(x, axis, x.dtype, keepdims=keepdims),
    "prod": lambda x, axis, keepdims: jnp.prod(x, axis, x.dtype, keepdims=keepdims),
    "cumulative_sum": lambda x, axis, include_initial: jnp.cumulative_sum(
        x, axis=axis, dtype=x.dtype, include_initial=include_initial
    ),
    "slice": lambda x, slices: jnp.asarray(x)[tuple(slice(*bounds) for bounds in slices)],
    # These two stay NumPy values under `jit`, so they can be a loop's count or `arange`'s bound.
    "constant": lambda value: value,
    "dim": lambda x, axis: numpy_dtype("i64").type(x.shape[axis]),
    "full": lambda fill_value, shape: jnp.full(shape, fill_value),
    "dynamic_full": lambda fill, sizes, shape: jnp.full(merge_sizes(shape, sizes), fill),
    "dynamic_reshape": lambda x, sizes, shape: jnp.reshape(x, merge_sizes(shape, sizes)),
    "dynamic_broadcast_to": lambda x, sizes, shape: jnp.broadcast_to(
        x, tuple(merge_sizes(shape, sizes))
    ),
    "pad": lambda x, widths: jnp.pad(x, widths) if widths else x,
    "index_add": index_add,
    "index_update": lambda x, value, indices, slices: (
        jnp.asarray(x).at[merge_index(slices, indices)].set(value)
    ),
    "boolean_mask": lambda x, mask: jnp.asarray(x)[mask],
    "arange": lambda start, stop, step: jnp.arange(start, stop, step, dtype=start.dtype),
    "astype": lambda x, dtype: jnp.astype(x, numpy_dtype(dtype)),
    "identity": lambda x: x,
    "shard": lambda x, places, place: jnp.array_split(x, places)[place],
    "sequence_sum": sequence_sum,
    "target_assign": target_assign,
    "relu": jax.nn.relu,
    "sigmoid": jax.nn.sigmoid,
    "gelu": lambda x: jax.nn.gelu(x, approximate=False),
    "softmax": jax.nn.softmax,
    "log_softmax": jax.nn.log_softmax,
    "layer_norm": layer_norm,
    "normalize": normalize,
    "conv2d": conv2d,
    "max_pool2d": partial(_pool, -math.inf, lax.max),
    "avg_pool2d": avg_pool2d,
    "embedding": lambda table, ids, sparse: jnp.take(table, ids, axis=0),
    "one_hot": lambda ids, depth, dtype: jax.nn.one_hot(ids, depth, dtype=numpy_dtype(dtype)),
    "cross_entropy": cross_entropy,
    "smooth_l1": smooth_l1,
    "keyed_dropout": keyed_dropout,
    "stop_gradient": lax.stop_gradient,
    "opaque": opaque,
}
