"""The language's ops in plain NumPy, under the names and signatures that programs write."""

import itertools
import math

import numpy as np


def softmax(x, axis=-1):
    return np.exp(log_softmax(x, axis))


def log_softmax(x, axis=-1):
    shifted = x - np.max(x, axis=axis, keepdims=True, initial=-np.inf)
    return shifted - np.log(np.sum(np.exp(shifted), axis=axis, keepdims=True))


def affine(x, scale, bias):
    return x * (1 if scale is None else np.asarray(scale)) + (0 if bias is None else bias)


def layer_norm(x, scale=None, bias=None, eps=1e-5):
    centred = x - np.mean(x, -1, keepdims=True)
    return affine(centred / np.sqrt(np.var(x, -1, keepdims=True) + eps), scale, bias)


def windows(x, kernel, stride, padding, dilation=1, fill=0):
    """NCHW to N, C, rows, columns, and the two axes of the window."""
    kernel, stride, padding, dilation = (
        np.broadcast_to(pair, 2) for pair in (kernel, stride, padding, dilation)
    )
    padded = np.pad(x, [(0, 0), (0, 0), *((p, p) for p in padding)], constant_values=fill)
    view = np.lib.stride_tricks.sliding_window_view(padded, (kernel - 1) * dilation + 1, (2, 3))
    return view[:, :, :: stride[0], :: stride[1], :: dilation[0], :: dilation[1]]


def conv2d(x, w, stride=1, padding=0, dilation=1, groups=1):
    x, w = np.asarray(x), np.asarray(w)
    patches = np.split(windows(x, w.shape[2:], stride, padding, dilation), groups, axis=1)
    pairs = zip(patches, np.split(w, groups), strict=True)
    return np.concatenate([np.einsum("nchwij,ocij->nohw", *pair) for pair in pairs], axis=1)


def pool(reduce, fill):
    return lambda x, kernel, stride=None, padding=0: reduce(
        windows(x, kernel, stride or kernel, padding, fill=fill), axis=(4, 5)
    )


def cross_entropy(logits, labels):
    return -np.take_along_axis(log_softmax(logits), np.asarray(labels)[..., None], -1)[..., 0]


def smooth_l1(x, y, beta=1):
    d = np.abs(np.subtract(x, y))
    return np.where(d < beta, d * d / (2 * beta), d - beta / 2)


def cumulative_sum(x, axis=None, include_initial=False, dtype=None):
    sums = np.cumsum(x, axis=axis or 0, dtype=dtype)
    before = [(int(include_initial and i == (axis or 0) % sums.ndim), 0) for i in range(sums.ndim)]
    return np.pad(sums, before)


def clip(x, min=None, max=None):
    x = x if min is None else np.maximum(x, min)
    return x if max is None else np.minimum(x, max)


def reduction(function):
    def reduce(x, axis=None, keepdims=False, **options):
        axis = tuple(axis) if isinstance(axis, list) else axis
        return function(x, axis=axis, keepdims=keepdims, **options)

    return reduce


def arange(start, stop=None, step=1, dtype=None):
    start, stop = (0, start) if stop is None else (start, stop)
    return np.arange(start, stop, step, dtype=dtype)


def index_add(x, indices, values, axis=0):
    total = np.array(x)
    np.add.at(total, (*[slice(None)] * (axis % total.ndim), np.asarray(indices, int)), values)
    return total


def argsort(x, axis=-1, descending=False, stable=True):
    if not descending:
        return np.argsort(x, axis, kind="stable")
    # Reversed twice, equal elements are in their first order again.
    from_end = np.flip(np.argsort(np.flip(x, axis), axis, kind="stable"), axis)
    return np.shape(x)[axis] - 1 - from_end


def sort(x, axis=-1, descending=False, stable=True):
    return np.flip(np.sort(x, axis), axis) if descending else np.sort(x, axis)


def sequences(rows, lengths):
    bounds = itertools.pairwise([0, *np.cumsum(lengths)])
    return [rows[start:end] for start, end in bounds]


def sequence_sum(lengths, x):
    sums = [rows.sum(0) for rows in sequences(x, lengths)]
    return np.array(sums, x.dtype).reshape(len(lengths), *x.shape[1:])


def target_assign(lengths, rows, match, mismatch=0):
    match = np.asarray(match)
    out = np.full((*match.shape, *rows.shape[1:]), mismatch, rows.dtype)
    for n, p in np.argwhere(match >= 0):
        out[n, p] = sequences(rows, lengths)[n][match[n, p]]
    return [out, (match >= 0).astype(float)]


class TensorArray:
    def __init__(self, type, items=()):
        self.type, self.items = type, tuple(items)

    def write(self, i, v):
        v = np.asarray(v, self.type.dtype)
        return TensorArray(self.type, (*self.items[:i], v, *self.items[i + 1 :]))

    def stack(self):
        empty = np.zeros([0, *(size or 0 for size in self.type.shape)], self.type.dtype)
        return np.stack(self.items) if self.items else empty


def by_operand_names(function):
    return lambda x1, x2: function(x1, x2)


# fmt: off
UNARY = ["negative", "abs", "sign", "square", "sqrt", "exp", "expm1", "log", "log1p", "sin", "cos",
         "tanh", "floor", "ceil", "logical_not", "isnan", "isfinite"]
BINARY = ["add", "subtract", "multiply", "divide", "floor_divide", "remainder", "maximum",
          "minimum", "equal", "not_equal", "less", "less_equal", "greater", "greater_equal",
          "logical_and", "logical_or", "logical_xor", "matmul"]
REDUCTIONS = ["sum", "prod", "max", "min", "mean", "argmax", "argmin", "any", "all"]
# fmt: on

OPS = {
    **{name: (lambda x, f=name: getattr(np, f)(x)) for name in UNARY},
    **{name: by_operand_names(getattr(np, name)) for name in BINARY},
    **{name: reduction(getattr(np, name)) for name in REDUCTIONS},
    **dict.fromkeys(("identity", "stop_gradient", "opaque"), lambda x: np.array(x)),
    "pow": by_operand_names(np.power),
    "clip": clip,
    "where": lambda condition, x1, x2: np.where(condition, x1, x2),
    "var": lambda x, axis=None, correction=0, keepdims=False: reduction(np.var)(
        x, axis, keepdims, ddof=correction
    ),
    "cumulative_sum": cumulative_sum,
    "reshape": lambda x, shape: np.reshape(x, shape),
    "permute_dims": lambda x, axes: np.transpose(x, axes),
    "expand_dims": lambda x, axis=0: np.expand_dims(x, axis),
    "squeeze": lambda x, axis: np.squeeze(x, tuple(axis) if isinstance(axis, list) else axis),
    "broadcast_to": lambda x, shape: np.broadcast_to(x, shape),
    "concat": lambda arrays, axis=0: np.concatenate(arrays, axis),
    "stack": lambda arrays, axis=0: np.stack(arrays, axis),
    "flip": lambda x, axis=None: np.flip(x, axis),
    "take": lambda x, indices, axis=0: np.take(x, np.asarray(indices, int), axis),
    "take_along_axis": lambda x, indices, axis=-1: np.take_along_axis(
        np.asarray(x), np.asarray(indices), axis
    ),
    "index_add": index_add,
    "pad": lambda x, widths: np.pad(x, widths) if np.ndim(x) else np.array(x),
    "sort": sort,
    "argsort": argsort,
    "full": np.full,
    "zeros": lambda shape, dtype=float: np.zeros(shape, dtype),
    "ones": lambda shape, dtype=float: np.ones(shape, dtype),
    "zeros_like": lambda x, dtype=None: np.zeros_like(x, dtype),
    "ones_like": lambda x, dtype=None: np.ones_like(x, dtype),
    "arange": arange,
    "astype": lambda x, dtype: np.asarray(x).astype(dtype),
    "dim": lambda x, axis: np.int64(np.shape(x)[axis]),
    "relu": lambda x: np.maximum(x, 0),
    "sigmoid": lambda x: 1 / (1 + np.exp(np.negative(x))),
    "gelu": lambda x: x * np.vectorize(math.erfc, [float])(np.negative(x) / math.sqrt(2)) / 2,
    "softmax": softmax,
    "log_softmax": log_softmax,
    "layer_norm": layer_norm,
    "conv2d": conv2d,
    "max_pool2d": pool(np.max, -np.inf),
    "avg_pool2d": pool(np.mean, 0),
    "embedding": lambda table, ids, sparse=False: np.asarray(table)[np.asarray(ids)],
    "one_hot": lambda indices, depth, dtype=float: np.eye(depth, dtype=dtype)[np.asarray(indices)],
    "cross_entropy": cross_entropy,
    "smooth_l1": smooth_l1,
    "array": lambda element: TensorArray(element),
    "array_write": lambda a, i, v: a.write(i, v),
    "array_read": lambda a, i: a.items[i],
    "array_length": lambda a: np.int64(len(a.items)),
    "array_stack": lambda a: a.stack(),
}
RAGGED_OPS = {"sequence_sum": sequence_sum, "target_assign": target_assign}
"""Each takes the lengths of its first operand before it."""
