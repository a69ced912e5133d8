"""Gradient rules. Each is made of ops that have rules, so it can be differentiated again.

A rule has one function per operand, called only if that operand is active, with the result's
cotangent `g`, the result `out`, the operands and the attributes. The sweep undoes the
broadcasting of elementwise ops.

An op that is missing here has no rule, which is an error where a path needs one. An op that has
no gradient, such as `floor`, says so in its signature and cuts the path.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from gradspec.ir.inference import Bounds
from gradspec_reference.emitter import Sym, emit, emit_all

Rule: TypeAlias = tuple[Callable[..., Any], ...]
Axes: TypeAlias = tuple[int, ...]


def no_path(*_: Any, **__: Any) -> Sym:
    """Holds the place of an operand that is never active."""
    raise AssertionError("the signature lets no gradient reach this operand")


def same(g: Sym, *_: Any, **__: Any) -> Sym:
    return g


def masked(g: Sym, condition: Sym) -> Sym:
    return emit("where", condition, g, 0)


def unless(g: Sym, condition: Sym) -> Sym:
    return emit("where", condition, 0, g)


def total(x: Sym, axis: Axes, keepdims: bool = True) -> Sym:
    return emit("sum", x, axis=axis, keepdims=keepdims)


def mean(x: Sym, axis: Axes) -> Sym:
    return emit("mean", x, axis=axis, keepdims=True)


def expanded(x: Sym, *axes: int) -> Sym:
    for axis in sorted(axes):
        x = emit("expand_dims", x, axis=axis)
    return x


def unbroadcast(g: Sym, x: Sym) -> Sym:
    return g if g.type == x.type and x.type.is_static else emit("sum_like", g, x.like)


# Elementwise


def _share(g: Sym, winner: Sym, loser: Sym) -> Sym:
    return emit("where", emit("equal", winner, loser), g * 0.5, masked(g, winner > loser))


def _pow_base(g: Sym, out: Sym, x: Sym, y: Sym) -> Sym:
    # x ** 0 is constant even at 0, where the formula would give 0 * inf.
    both_zero = emit("equal", x, 0) & emit("equal", y, 0)
    return g * y * x ** emit("where", both_zero, 1, y - 1)


def _pow_exponent(g: Sym, out: Sym, x: Sym, y: Sym) -> Sym:
    return g * out * emit("log", emit("where", emit("equal", x, 0), 1, x))


def _above(x: Sym, low: Sym | None, high: Sym) -> Sym:
    return (emit("maximum", x, low) if low else x) > high


def _unless_above(g: Sym, x: Sym, low: Sym | None, high: Sym | None) -> Sym:
    return unless(g, _above(x, low, high)) if high else g


# fmt: off
ELEMENTWISE: dict[str, Rule] = {
    "add": (same, same),
    "subtract": (same, lambda g, out, x, y: -g),
    "multiply": (lambda g, out, x, y: g * y, lambda g, out, x, y: g * x),
    "divide": (lambda g, out, x, y: g / y, lambda g, out, x, y: -(g * out / y)),
    "floor_divide": (lambda g, out, x, y: g.zeros(),) * 2,
    "remainder": (same, lambda g, out, x, y: -(g * emit("floor_divide", x, y))),
    "pow": (_pow_base, _pow_exponent),
    "maximum": (lambda g, out, x, y: _share(g, x, y), lambda g, out, x, y: _share(g, y, x)),
    "minimum": (lambda g, out, x, y: _share(g, y, x), lambda g, out, x, y: _share(g, x, y)),
    "negative": (lambda g, out, x: -g,),
    "abs": (lambda g, out, x: g * emit("sign", x),),
    "square": (lambda g, out, x: g * (x + x),),
    "sqrt": (lambda g, out, x: g / (out + out),),
    "exp": (lambda g, out, x: g * out,),
    "expm1": (lambda g, out, x: g * emit("exp", x),),
    "log": (lambda g, out, x: g / x,),
    "log1p": (lambda g, out, x: g / (x + 1),),
    "sin": (lambda g, out, x: g * emit("cos", x),),
    "cos": (lambda g, out, x: -(g * emit("sin", x)),),
    "tanh": (lambda g, out, x: g * (1 - out * out),),
    "clip": (
        lambda g, out, x, low, high: _unless_above(unless(g, x < low) if low else g, x, low, high),
        lambda g, out, x, low, high: _unless_above(masked(g, x < low), x, low, high),
        lambda g, out, x, low, high: masked(g, _above(x, low, high)),
    ),
    "where": (no_path, lambda g, out, c, x, y: masked(g, c), lambda g, out, c, x, y: unless(g, c)),
    "astype": (lambda g, out, x, dtype: emit("astype", g, dtype=x.type.dtype),),
    "identity": (same,),
    "read_state": (same,),
    "all_sum": (lambda g, out, x: emit("all_sum", g),),
    "relu": (lambda g, out, x: emit("relu_grad", g, out),),
    "relu_grad": (lambda g, out, g0, x: emit("relu_grad", g, x),),
    "sigmoid": (lambda g, out, x: g * out * (1 - out),),
    "gelu": (lambda g, out, x: g * (emit("normal_cdf", x) + x * _normal_pdf(x)),),
    "normal_cdf": (lambda g, out, x: g * _normal_pdf(x),),
}
# fmt: on


def _normal_pdf(x: Sym) -> Sym:
    return emit("exp", x * x * -0.5) * (1 / math.sqrt(2 * math.pi))


# Reductions


def _kept(g: Sym, axis: Axes, keepdims: bool) -> Sym:
    """A reduction's result or cotangent, so that it broadcasts against the operand."""
    return g if keepdims or not g.type.rank else expanded(g, *axis)


def _sum(g: Sym, out: Sym, x: Sym, axis: Axes, keepdims: bool) -> Sym:
    return emit("broadcast_like", _kept(g, axis, keepdims), x.like)


def _mean(g: Sym, out: Sym, x: Sym, axis: Axes, keepdims: bool) -> Sym:
    return _sum(emit("divide_by_count", g, x.like, axis=axis, less=0), out, x, axis, keepdims)


def _var(g: Sym, out: Sym, x: Sym, axis: Axes, correction: float, keepdims: bool) -> Sym:
    scaled = emit("divide_by_count", g * 2, x.like, axis=axis, less=correction)
    return _kept(scaled, axis, keepdims) * (x - mean(x, axis))


def _extremum(g: Sym, out: Sym, x: Sym, axis: Axes, keepdims: bool) -> Sym:
    chosen = emit("equal", x, _kept(out, axis, keepdims))
    ties = total(emit("astype", chosen, dtype=x.type.dtype), axis)
    return masked(_kept(g, axis, keepdims) / ties, chosen)


def _prod(g: Sym, out: Sym, x: Sym, axis: Axes, keepdims: bool) -> Sym:
    # Not out / x, which fails at a zero.
    return _kept(g, axis, keepdims) * emit("prod_derivative", x, axis=axis)


def _prod_directions(g: Sym, out: Sym, x: Sym, vs: list[Sym], axis: Axes) -> list[Sym]:
    others = (vs[:k] + vs[k + 1 :] for k in range(len(vs)))
    return [emit("prod_derivative", x, *rest, g, axis=axis) for rest in others]


def _cumulative_sum(g: Sym, out: Sym, x: Sym, axis: int, include_initial: bool) -> Sym:
    if include_initial:
        slices = tuple((1 if k == axis else None, None, None) for k in range(x.type.rank))
        g = emit("slice", g, slices=slices)
    from_end = emit("flip", g, axis=(axis,))
    sums = emit("cumulative_sum", from_end, axis=axis, include_initial=False)
    return emit("flip", sums, axis=(axis,))


REDUCTIONS: dict[str, Rule] = {
    "sum": (_sum,),
    "mean": (_mean,),
    "var": (_var,),
    "max": (_extremum,),
    "min": (_extremum,),
    "prod": (_prod,),
    "prod_derivative": (
        lambda g, out, x, vs, axis: emit("prod_derivative", x, *vs, g, axis=axis),
        _prod_directions,
    ),
    "cumulative_sum": (_cumulative_sum,),
    "divide_by_count": (lambda g, out, x, like, **a: emit("divide_by_count", g, like, **a),),
}


# Ops that move elements. All are linear, so they come in pairs of adjoints.


def adjoint(name: str) -> Callable[..., Sym]:
    """The adjoint takes the op's indices and attributes, and the shape to restore."""
    return lambda g, out, x, *indices, **attrs: emit(name, g, *indices, x.like, **attrs)


def forward(name: str) -> Callable[..., Sym]:
    """The way back from `adjoint`: the same indices and attributes, less the shape."""
    return lambda g, out, x, *rest, **attrs: emit(name, g, *rest[:-1], **attrs)


def _restoring(name: str) -> Rule:
    return (lambda g, out, x, *_, **__: emit(name, g, x.like),)


def _inverse(axes: Sequence[int]) -> Axes:
    return tuple(sorted(range(len(axes)), key=axes.__getitem__))


def _take(g: Sym, out: Sym, x: Sym, indices: Sym, axis: int) -> Sym:
    # Left sparse, a row taken on each of n trips costs n rows and not n tables.
    if axis == 0:
        return emit("rows", g, indices, x.like)
    return emit("take_grad", g, indices, x.like, axis=axis)


def _pad(g: Sym, out: Sym, x: Sym, widths: Sequence[tuple[int, int]]) -> Sym:
    slices = tuple((before, -after if after else None, None) for before, after in widths)
    return emit("slice", g, slices=slices)


def _updated_tensor(
    g: Sym, out: Sym, x: Sym, value: Sym, indices: list[Sym], slices: Sequence[Bounds | None]
) -> Sym:
    return emit("index_update", g, g.constant(0), *indices, slices=slices)


def _updating_value(
    g: Sym, out: Sym, x: Sym, value: Sym, indices: list[Sym], slices: Sequence[Bounds | None]
) -> Sym:
    if any(slices):
        g = emit("slice", g, slices=tuple(bounds or (None, None, None) for bounds in slices))
    axes = [axis for axis, bounds in enumerate(slices) if bounds is None]
    for axis, index in reversed(list(zip(axes, indices, strict=True))):
        g = emit("take", g, index, axis=axis)
    return unbroadcast(g, value)


def _boolean_mask(g: Sym, out: Sym, x: Sym, mask: Sym) -> Sym:
    chosen = emit("boolean_mask", emit("arange", 0, emit("dim", mask, axis=0), 1), mask)
    return emit("take_grad", g, chosen, x.like, axis=0)


def _sort(g: Sym, out: Sym, x: Sym, axis: int, descending: bool) -> Sym:
    order = emit("argsort", x, axis=axis, descending=descending)
    return emit("take_along_axis_grad", g, order, x.like, axis=axis)


def _stack(g: Sym, out: Sym, xs: list[Sym], axis: int) -> list[Sym]:
    return [emit("take", g, g.constant(k, "i64"), axis=axis) for k in range(len(xs))]


def _concat(g: Sym, out: Sym, xs: list[Sym], axis: int) -> list[Sym]:
    return emit_all("split_like", g, *(x.like for x in xs), axis=axis)


def _split_like(gs: Sym | list[Sym], *_: Any, axis: int) -> Sym:
    return emit("concat", *gs, axis=axis) if isinstance(gs, list) else gs


MOVEMENT: dict[str, Rule] = {
    "reshape": _restoring("reshape_like"),
    "reshape_like": _restoring("reshape_like"),
    "expand_dims": _restoring("reshape_like"),
    "squeeze": _restoring("reshape_like"),
    "broadcast_to": _restoring("sum_like"),
    "broadcast_like": _restoring("sum_like"),
    "full": _restoring("sum_like"),
    "dynamic_reshape": _restoring("reshape_like"),
    "dynamic_broadcast_to": _restoring("sum_like"),
    "dynamic_full": _restoring("sum_like"),
    "pad": (_pad,),
    "sum_like": _restoring("broadcast_like"),
    "permute_dims": (lambda g, out, x, axes: emit("permute_dims", g, axes=_inverse(axes)),),
    "flip": (lambda g, out, x, axis: emit("flip", g, axis=axis),),
    "concat": (_concat,),
    "split_like": (_split_like,),
    "stack": (_stack,),
    "slice": (adjoint("slice_grad"),),
    "slice_grad": (forward("slice"),),
    "take": (_take,),
    "take_grad": (forward("take"),),
    "index_add": (
        same,
        no_path,
        lambda g, out, x, indices, values, axis: emit("take", g, indices, axis=axis),
    ),
    "index_update": (_updated_tensor, _updating_value),
    "boolean_mask": (_boolean_mask,),
    "sort": (_sort,),
    "rows": (lambda g, out, g0, indices, like: emit("take", g, indices, axis=0),),
    "to_dense": (same,),
    "take_along_axis": (adjoint("take_along_axis_grad"),),
    "take_along_axis_grad": (forward("take_along_axis"),),
    "sequence_sum": (adjoint("sequence_repeat"),),
    "sequence_repeat": (forward("sequence_sum"),),
}

CONTAINERS: dict[str, Rule] = {
    "array_write": (
        lambda g, out, a, i, v: emit("array_erase", g, i),
        no_path,
        lambda g, out, a, i, v: emit("array_entry_read", g, i, v.like),
    ),
    "array_erase": (lambda g, out, a, i: emit("array_erase", g, i),),
    "array_read": (lambda g, out, a, i: emit("array_entry", g, i),),
    "array_entry_read": (forward("array_entry"),),
    "array_entry": (adjoint("array_entry_read"),),
    "array_stack": (lambda g, out, a: emit("array_unstack", g),),
    "array_restack": (forward("array_unstack"),),
    "array_unstack": (adjoint("array_restack"),),
    "accumulate": (same, same),
    "or_zeros": (same,),
}
