"""Gradient rules of the network ops, in the form that `rules` describes."""

from __future__ import annotations

from typing import Any

from gradspec_reference.autodiff.rules import (
    Axes,
    Rule,
    adjoint,
    expanded,
    forward,
    mean,
    no_path,
    total,
    unbroadcast,
    unless,
)
from gradspec_reference.emitter import Sym, emit


def _transposed(x: Sym) -> Sym:
    *batch, rows, columns = range(x.type.rank)
    return emit("permute_dims", x, axes=(*batch, columns, rows))


def _as_matrices(g: Sym, x: Sym, y: Sym) -> tuple[Sym, Sym, Sym]:
    """matmul treats a vector as a row on the left and as a column on the right."""
    if y.type.rank == 1:
        g, y = expanded(g, g.type.rank), expanded(y, 1)
    if x.type.rank == 1:
        g, x = expanded(g, g.type.rank - 1), expanded(x, 0)
    return g, x, y


def _matmul_left(g: Sym, out: Sym, x: Sym, y: Sym) -> Sym:
    g, _, right = _as_matrices(g, x, y)
    return unbroadcast(g @ _transposed(right), x)


def _matmul_right(g: Sym, out: Sym, x: Sym, y: Sym) -> Sym:
    g, left, _ = _as_matrices(g, x, y)
    product = _transposed(left) @ g
    if y.type.rank == 1:
        product = emit("squeeze", product, axis=(product.type.rank - 1,))
    return unbroadcast(product, y)


def _inverse_deviation(var: Sym, eps: float) -> Sym:
    return 1 / emit("sqrt", var + eps)


def _standardized(x: Sym, axis: Axes, eps: float) -> tuple[Sym, Sym]:
    centred = x - mean(x, axis)
    inverse = _inverse_deviation(mean(centred * centred, axis), eps)
    return centred * inverse, inverse


def _through_standardizing(g: Sym, x: Sym, axis: Axes, eps: float) -> Sym:
    unit, inverse = _standardized(x, axis, eps)
    return (g - mean(g, axis) - unit * mean(g * unit, axis)) * inverse


def _last(x: Sym) -> Axes:
    return (x.type.rank - 1,)


_LAYER_NORM: Rule = (
    lambda g, out, x, scale, bias, eps: _through_standardizing(
        g * scale if scale else g, x, _last(x), eps
    ),
    lambda g, out, x, scale, bias, eps: unbroadcast(g * _standardized(x, _last(x), eps)[0], scale),
    lambda g, out, x, scale, bias, eps: unbroadcast(g, bias),
)


def _batch_axes(x: Sym) -> Axes:
    return (0, *range(2, x.type.rank))


def _per_channel(vector: Sym, x: Sym) -> Sym:
    return expanded(vector, *range(1, x.type.rank - 1))


def _scaled(g: Sym, scale: Sym | None) -> Sym:
    return g * _per_channel(scale, g) if scale else g


def _by_channel(g: Sym) -> Sym:
    return total(g, _batch_axes(g), keepdims=False)


def _is_single(x: Sym) -> Sym:
    return emit("has_single_element", x.like, axis=_batch_axes(x))


def _batch_input(
    g: Sym, out: Sym, x: Sym, scale: Sym | None, bias: Sym | None, eps: float, skip_single: bool
) -> Sym:
    dx = _through_standardizing(_scaled(g, scale), x, _batch_axes(x), eps)
    return emit("where", _is_single(x), g, dx) if skip_single else dx


def _batch_scale(g: Sym, out: Sym, x: Sym, *_: Any, eps: float, skip_single: bool) -> Sym:
    dscale = _by_channel(g * _standardized(x, _batch_axes(x), eps)[0])
    return unless(dscale, _is_single(x)) if skip_single else dscale


def _batch_bias(g: Sym, out: Sym, x: Sym, *_: Any, eps: float, skip_single: bool) -> Sym:
    return unless(_by_channel(g), _is_single(x)) if skip_single else _by_channel(g)


def _stored_input(g: Sym, out: Sym, x: Sym, mu: Sym, var: Sym, *affine: Any, eps: float) -> Sym:
    return _scaled(_scaled(g, affine[0]), _inverse_deviation(var, eps))


def _stored_scale(g: Sym, out: Sym, x: Sym, mu: Sym, var: Sym, *affine: Any, eps: float) -> Sym:
    return _by_channel(g * (x - _per_channel(mu, x))) * _inverse_deviation(var, eps)


def _embedding(g: Sym, out: Sym, table: Sym, ids: Sym, sparse: bool) -> Sym:
    if sparse:
        return emit("rows", g, ids, table.like)
    return emit("take_grad", g, ids, table.like, axis=0)


def _cross_entropy(g: Sym, out: Sym, logits: Sym, labels: Sym) -> Sym:
    axis = labels.type.rank
    g, labels = expanded(g, axis), expanded(labels, axis)
    at_labels = emit("take_along_axis_grad", g, labels, logits.like, axis=axis)
    return g * emit("softmax", logits, axis=axis) - at_labels


def _smooth_l1(g: Sym, out: Sym, x: Sym, y: Sym, beta: float) -> Sym:
    if beta == 0:
        return g * emit("sign", x - y)
    return g * emit("clip", (x - y) / beta, -1, 1, present=("min", "max"))


NETWORK: dict[str, Rule] = {
    "matmul": (_matmul_left, _matmul_right),
    "softmax": (lambda g, out, x, axis: out * (g - total(g * out, (axis,))),),
    "log_softmax": (lambda g, out, x, axis: g - emit("exp", out) * total(g, (axis,)),),
    "layer_norm": _LAYER_NORM,
    "normalize_batch": (_batch_input, _batch_scale, _batch_bias),
    "normalize_with": (
        _stored_input,
        no_path,
        no_path,
        _stored_scale,
        lambda g, *_, eps: _by_channel(g),
    ),
    # A convolution is one trilinear form in its input, its filters and its result's cotangent.
    # Each of these three ops is that form's derivative in one of them.
    "conv2d": (
        lambda g, out, x, w, **a: emit("conv2d_grad_input", g, w, x.like, **a),
        lambda g, out, x, w, **a: emit("conv2d_grad_filter", g, x, w.like, **a),
    ),
    "conv2d_grad_input": (
        lambda g, out, g0, w, like, **a: emit("conv2d", g, w, **a),
        lambda g, out, g0, w, like, **a: emit("conv2d_grad_filter", g0, g, w.like, **a),
    ),
    "conv2d_grad_filter": (
        lambda g, out, g0, x, like, **a: emit("conv2d", x, g, **a),
        lambda g, out, g0, x, like, **a: emit("conv2d_grad_input", g0, g, x.like, **a),
    ),
    "max_pool2d_with_indices": (lambda g, outs, x, **_: emit("pool_scatter", g, outs[1], x.like),),
    "pool_scatter": (forward("pool_gather"),),
    "pool_gather": (adjoint("pool_scatter"),),
    "avg_pool2d": (adjoint("avg_pool2d_grad"),),
    "avg_pool2d_grad": (forward("avg_pool2d"),),
    "embedding": (_embedding,),
    "cross_entropy": (_cross_entropy,),
    "smooth_l1": (_smooth_l1, lambda g, out, x, y, beta: _smooth_l1(g, out, y, x, beta)),
    "dropout_with_mask": (lambda g, out, x, mask, **a: emit("dropout_with_mask", g, mask, **a),),
}
