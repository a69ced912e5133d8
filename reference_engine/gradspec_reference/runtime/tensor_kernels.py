"""Kernels of the elementwise, reducing and shaping ops. None changes an operand."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, TypeAlias

import torch
from torch import Tensor

from gradspec.ir.inference import Bounds, Pair, Slices
from gradspec.walker import merge_sizes
from gradspec_reference.runtime.device import TORCH_DTYPES, host_scalar

Axes: TypeAlias = tuple[int, ...]
Function: TypeAlias = Callable[..., Any]


def unchanged(x: Tensor) -> Tensor:
    return x


def count(x: Tensor, axis: Axes) -> int:
    return math.prod(x.shape[k] for k in axis)


def _clip(x: Tensor, low: Tensor | None, high: Tensor | None) -> Tensor:
    x = x.clone() if low is None else torch.maximum(x, low)
    return x if high is None else torch.minimum(x, high)


def _sign(x: Tensor) -> Tensor:
    return torch.where(x.isnan(), x, x.sign())  # torch's own gives 0 for NaN.


_SAME_NAME = (
    *("add", "floor_divide", "remainder", "pow", "maximum", "minimum", "abs", "square", "floor"),
    *("ceil", "sqrt", "exp", "expm1", "log", "log1p", "sin", "cos", "tanh", "where", "isnan"),
    *("isfinite", "logical_and", "logical_or", "logical_xor", "logical_not", "sigmoid"),
    *("zeros_like", "ones_like"),
)

ELEMENTWISE: dict[str, Function] = {
    **{name: getattr(torch, name) for name in _SAME_NAME},
    **dict.fromkeys(("identity", "stop_gradient", "opaque"), unchanged),
    "subtract": torch.sub,
    "multiply": torch.mul,
    "divide": torch.div,
    "negative": torch.neg,
    "equal": torch.eq,
    "not_equal": torch.ne,
    "less": torch.lt,
    "less_equal": torch.le,
    "greater": torch.gt,
    "greater_equal": torch.ge,
    "sign": _sign,
    "clip": _clip,
    "astype": lambda x, dtype: x.to(TORCH_DTYPES[dtype]),
}


def _reduction(function: Function) -> Function:
    """torch reads no axes as all axes; here it means none, so a new axis of size 1 stands in."""

    def kernel(x: Tensor, axis: Axes, keepdims: bool, **attrs: Any) -> Any:
        if not axis:
            return function(x.unsqueeze(0), (0,), False, **attrs)
        return function(x, axis, keepdims, **attrs)

    return kernel


def _axis_by_axis(function: Function) -> Function:
    """torch's `prod` takes one axis at a time, and on the lazy device so do `any` and `all`."""

    def kernel(x: Tensor, axis: Axes, keepdims: bool) -> Tensor:
        for k in reversed(axis):
            x = function(x, k, keepdims)
        return x

    return _reduction(kernel)


def variance(x: Tensor, axis: Axes, keepdims: bool, correction: float) -> Tensor:
    if count(x, axis) <= correction or not x.numel():  # torch would warn.
        return x.sum(axis, keepdims) * math.nan
    return x.var(axis, correction=correction, keepdim=keepdims)


def _arg_reduction(function: Function) -> Function:
    def kernel(x: Tensor, axis: int | None, keepdims: bool) -> Any:
        if axis is None:
            return function(x).reshape((1,) * x.ndim if keepdims else ())
        return function(x, axis, keepdims)

    return kernel


def _cumulative_sum(x: Tensor, axis: int, include_initial: bool) -> Tensor:
    if include_initial:
        x = torch.cat([x.new_zeros((*x.shape[:axis], 1, *x.shape[axis + 1 :])), x], axis)
    return x.cumsum(axis, dtype=x.dtype)


def _prod_derivative(x: Tensor, *directions: Tensor, axis: Axes) -> Tensor:
    """For each element, the coefficient of e1...ek in the product of all the others, where an
    element is x + e1 * v1 + ... + ek * vk and each e squares to 0. Nothing divides, so zeros in
    `x` are exact at every order.

    Such a number is a tensor whose first axis runs over the subsets of the e's, as bit masks.
    """
    last = tuple(range(-len(axis), 0))
    moved = x.movedim(axis, last)
    size, subsets = count(x, axis), range(2 ** len(directions))
    shape = (*moved.shape[: x.ndim - len(axis)], size)
    numbers = x.new_zeros((len(subsets), *shape))
    for subset, part in (0, x), *((1 << k, v) for k, v in enumerate(directions)):
        numbers[subset] = part.movedim(axis, last).reshape(shape)
    one = torch.zeros_like(numbers)
    one[0] = 1

    def times(a: Tensor, b: Tensor) -> Tensor:
        terms = ([a[t] * b[s ^ t] for t in subsets if t & s == t] for s in subsets)
        return torch.stack([torch.stack(products).sum(0) for products in terms])

    def shifted(a: Tensor, by: int) -> Tensor:
        return torch.cat([one[..., :by], a[..., :-by]], -1)

    def product_before(a: Tensor) -> Tensor:
        a = shifted(a, 1)
        for power in range(max(size - 1, 0).bit_length()):
            a = times(a, shifted(a, 2**power))
        return a

    others = times(product_before(numbers), product_before(numbers.flip(-1)).flip(-1))
    return others[-1].reshape(moved.shape).movedim(last, axis)


REDUCTIONS: dict[str, Function] = {
    "sum": _reduction(lambda x, axis, keepdims: x.sum(axis, keepdims, dtype=x.dtype)),
    "prod": _axis_by_axis(lambda x, k, keepdims: x.prod(k, keepdims, dtype=x.dtype)),
    "mean": _reduction(torch.mean),
    "var": _reduction(variance),
    "max": _reduction(torch.amax),
    "min": _reduction(torch.amin),
    "any": _axis_by_axis(torch.any),
    "all": _axis_by_axis(torch.all),
    "argmax": _arg_reduction(torch.argmax),
    "argmin": _arg_reduction(torch.argmin),
    "cumulative_sum": _cumulative_sum,
    "prod_derivative": _prod_derivative,
    "divide_by_count": lambda g, like, axis, less: g / (count(like, axis) - less),
    "has_single_element": lambda like, axis: host_scalar(count(like, axis) == 1),
}


def _ascending(shape: Sequence[int], slices: Slices) -> tuple[tuple[slice, ...], list[int]]:
    """torch slices only forwards: the same elements in rising order, and the axes to flip."""
    ranges = [range(size)[slice(*bounds)] for size, bounds in zip(shape, slices, strict=True)]
    rising = (r[::-1] if r.step < 0 else r for r in ranges)
    index = tuple(slice(r.start, r.stop, r.step) if r else slice(0) for r in rising)
    return index, [axis for axis, r in enumerate(ranges) if r.step < 0]


def _slice(x: Tensor, slices: Slices) -> Tensor:
    index, flipped = _ascending(x.shape, slices)
    return x[index].flip(flipped) if flipped else x[index]


def _slice_grad(g: Tensor, like: Tensor, slices: Slices) -> Tensor:
    index, flipped = _ascending(like.shape, slices)
    padded = g.new_zeros(like.shape)
    padded[index] = g.flip(flipped)
    return padded


def _index_update(
    x: Tensor, value: Tensor, *indices: Tensor, slices: Sequence[Bounds | None]
) -> Tensor:
    updated = part = x.clone()
    axes = [axis for axis, bounds in enumerate(slices) if bounds is None]
    for axis, position in reversed(list(zip(axes, indices, strict=True))):
        part = part.select(axis, int(position))
    index, flipped = _ascending(part.shape, tuple(bounds for bounds in slices if bounds))
    part[index] = value.expand(part[index].shape).flip(flipped) if flipped else value
    return updated


def _squeeze(x: Tensor, axis: Axes) -> Tensor:
    return x.reshape([size for k, size in enumerate(x.shape) if k not in axis])


def take(x: Tensor, indices: Tensor, axis: int) -> Tensor:
    shape = (*x.shape[:axis], *indices.shape, *x.shape[axis + 1 :])
    return x.index_select(axis, indices.reshape(-1)).reshape(shape)


def flat_along(g: Tensor, indices: Tensor, like: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    """The indices and the cotangent of a `take`, as `index_add` wants them."""
    shape = (*like.shape[:axis], indices.numel(), *like.shape[axis + 1 :])
    return indices.reshape(-1), g.reshape(shape)


def _take_grad(g: Tensor, indices: Tensor, like: Tensor, axis: int) -> Tensor:
    return g.new_zeros(like.shape).index_add_(axis, *flat_along(g, indices, like, axis))


def _index_add(x: Tensor, indices: Tensor, values: Tensor, axis: int) -> Tensor:
    return x.index_add(axis, *flat_along(values, indices, x, axis))


def _pad(x: Tensor, widths: Sequence[Pair]) -> Tensor:
    return torch.constant_pad_nd(x, [width for pair in reversed(widths) for width in pair])


def _with_sizes(function: Function) -> Function:
    return lambda x, *sizes, shape: function(x, merge_sizes(shape, map(int, sizes)))


def _resized(shape: Sequence[int], axis: int, size: int) -> tuple[int, ...]:
    return (*shape[:axis], size, *shape[axis + 1 :])


def _take_along_axis(x: Tensor, indices: Tensor, axis: int) -> Tensor:
    shape = torch.broadcast_shapes(_resized(x.shape, axis, 1), indices.shape)  # type: ignore[no-untyped-call]
    return x.expand(_resized(shape, axis, -1)).gather(axis, indices.long().expand(shape))


def _take_along_axis_grad(g: Tensor, indices: Tensor, like: Tensor, axis: int) -> Tensor:
    spread = g.new_zeros(_resized(g.shape, axis, like.shape[axis]))
    return spread.scatter_add_(axis, indices.long().expand(g.shape), g).sum_to_size(like.shape)


def pieces(x: Tensor, sizes: Sequence[int], axis: int) -> list[Tensor]:
    """On torch's lazy device, `split` and `unbind` would give tensors of the host."""
    ends = accumulate(sizes)
    return [x.narrow(axis, end - size, size) for size, end in zip(sizes, ends, strict=True)]


def _split_like(g: Tensor, *likes: Tensor, axis: int) -> Any:
    return pieces(g, [like.shape[axis] for like in likes], axis) if likes[1:] else g


def _sequence_ids(lengths: Tensor, rows: Tensor) -> Tensor:
    return torch.repeat_interleave(lengths, output_size=len(rows))


def _sequence_sum(x: Tensor, lengths: Tensor) -> Tensor:
    return x.new_zeros((len(lengths), *x.shape[1:])).index_add_(0, _sequence_ids(lengths, x), x)


def _target_assign(
    rows: Tensor, lengths: Tensor, match: Tensor, mismatch: Tensor, weight_dtype: str
) -> tuple[Tensor, Tensor]:
    starts, matched = lengths.cumsum(0) - lengths, match >= 0
    with_mismatch = torch.cat([rows, mismatch.expand(1, *rows.shape[1:])])
    chosen = torch.where(matched, starts.unsqueeze(1) + match, len(rows))
    return take(with_mismatch, chosen, 0), matched.to(TORCH_DTYPES[weight_dtype])


MOVEMENT: dict[str, Function] = {
    "reshape": lambda x, shape: x.reshape(shape),
    "reshape_like": lambda g, like: g.reshape(like.shape),
    "permute_dims": lambda x, axes: x.permute(axes),
    "expand_dims": lambda x, axis: x.unsqueeze(axis),
    "squeeze": _squeeze,
    "broadcast_to": lambda x, shape: x.expand(shape),
    "full": lambda x, shape: x.expand(shape),
    "dynamic_reshape": _with_sizes(Tensor.reshape),
    "dynamic_broadcast_to": _with_sizes(Tensor.expand),
    "dynamic_full": _with_sizes(Tensor.expand),
    "pad": _pad,
    "broadcast_like": lambda g, like: g.expand(like.shape),
    "sum_like": lambda g, like: g.sum_to_size(like.shape),
    "concat": lambda *xs, axis: torch.cat(xs, axis),
    "split_like": _split_like,
    "stack": lambda *xs, axis: torch.stack(xs, axis),
    "flip": lambda x, axis: x.flip(axis),
    "slice": _slice,
    "slice_grad": _slice_grad,
    "take": take,
    "take_grad": _take_grad,
    "index_add": _index_add,
    "index_update": _index_update,
    "boolean_mask": lambda x, mask: take(x, mask.nonzero().squeeze(1), 0),
    "sort": lambda x, axis, descending: x.sort(stable=True, dim=axis, descending=descending)[0],
    "argsort": lambda x, axis, descending: x.sort(stable=True, dim=axis, descending=descending)[1],
    "take_along_axis": _take_along_axis,
    "take_along_axis_grad": _take_along_axis_grad,
    "dim": lambda x, axis: host_scalar(x.shape[axis]),
    "sequence_sum": _sequence_sum,
    "sequence_repeat": lambda g, lengths, like: g.index_select(0, _sequence_ids(lengths, like)),
    "target_assign": _target_assign,
}
