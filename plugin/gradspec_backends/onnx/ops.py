"""The table of ops, with the elementwise ops and the reductions, as ONNX nodes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial

from gradspec_backends.onnx.builder import Symbol, Tensor, node
from gradspec_backends.onnx.common import (
    Lowering,
    cast,
    count,
    count_true,
    reduced,
    variance,
)
from gradspec_backends.onnx.network_ops import NETWORK_OPS
from gradspec_backends.onnx.shape_ops import SHAPE_OPS


def _mean(x: Tensor, axis: Sequence[int], keepdims: bool) -> Symbol:
    if x.type.size:
        return reduced("Mean", x, axis, keepdims)
    return reduced("Sum", x, axis, keepdims) / count(x, axis)  # ONNX leaves out a mean of nothing.


def _plain(kind: str) -> Lowering:
    return lambda *operands: node(kind, *operands)


def _not_equal(a: Symbol, b: Symbol) -> Symbol:
    return node("Not", node("Equal", a, b))


def _overshoots(a: Tensor, b: Tensor, remainder: Symbol) -> Symbol:
    """Where ONNX's division, which rounds towards zero, is one above the floor."""
    zero = a.scalar(0)
    return _not_equal(remainder, zero) & ((a < zero) ^ (b < zero))


def _floor_divide(a: Tensor, b: Tensor) -> Symbol:
    if a.type.is_float:
        return node("Floor", a / b)
    return a / b - cast(_overshoots(a, b, node("Mod", a, b)), a.type.dtype)


def _remainder(a: Tensor, b: Tensor) -> Symbol:
    if not a.type.is_float:
        return node("Mod", a, b)
    truncated = node("Mod", a, b, fmod=True)
    return node("Where", _overshoots(a, b, truncated), truncated + b, truncated)


def _rounding(kind: str) -> Lowering:
    return lambda x: node(kind, x) if x.type.is_float else x


def _log1p(x: Tensor) -> Symbol:
    """ONNX has no such op; the quotient undoes the rounding of `1 + x`."""
    one = x.scalar(1)
    u = one + x
    exact = node("Or", node("Equal", u, one), node("Equal", u, x.scalar(math.inf)))
    return node("Where", exact, x, node("Log", u) * (x / (u - one)))


def _clip(x: Symbol, low: Symbol | None, high: Symbol | None) -> Symbol:
    x = node("Max", x, low) if low else x
    return node("Min", x, high) if high else x


def _where(condition: Symbol, a: Tensor, b: Tensor) -> Symbol:
    if a.type.dtype == "bool":
        return (condition & a) ^ (node("Not", condition) & b)
    return node("Where", condition, a, b)


def _arg_reduction(kind: str, x: Tensor, axis: int | None, keepdims: bool) -> Symbol:
    if axis is not None:
        return node(kind, x, axis=axis, keepdims=keepdims)
    flat = node(kind, node("Reshape", x, [-1]))
    return node("Reshape", flat, [1] * x.type.rank if keepdims else [])


def _cumulative_sum(x: Tensor, axis: int, include_initial: bool) -> Symbol:
    return node("CumSum", node("Pad", x, [1, 0], None, [axis]) if include_initial else x, axis)


# fmt: off
_NAMESAKES = {
    "add": "Add", "subtract": "Sub", "multiply": "Mul", "divide": "Div", "pow": "Pow",
    "maximum": "Max", "minimum": "Min", "negative": "Neg", "abs": "Abs", "sign": "Sign",
    "sqrt": "Sqrt", "exp": "Exp", "log": "Log", "sin": "Sin", "cos": "Cos", "tanh": "Tanh",
    "equal": "Equal", "less": "Less", "less_equal": "LessOrEqual",
    "greater": "Greater", "greater_equal": "GreaterOrEqual", "logical_and": "And",
    "logical_or": "Or", "logical_xor": "Xor", "logical_not": "Not", "isnan": "IsNaN",
    "matmul": "MatMul", "relu": "Relu", "sigmoid": "Sigmoid", "gelu": "Gelu",
    "identity": "Identity", "stop_gradient": "Identity", "opaque": "Identity",
    "array_read": "SequenceAt", "array_length": "SequenceLength",
}
# fmt: on

OPS: dict[str, Lowering] = {
    **{name: _plain(kind) for name, kind in _NAMESAKES.items()},
    # Elementwise
    "floor_divide": _floor_divide,
    "remainder": _remainder,
    "square": lambda x: x * x,
    "floor": _rounding("Floor"),
    "ceil": _rounding("Ceil"),
    "expm1": lambda x: node("Tanh", x * x.scalar(0.5)) * (node("Exp", x) + x.scalar(1)),
    "log1p": _log1p,
    "clip": _clip,
    "where": _where,
    "not_equal": _not_equal,
    "isfinite": lambda x: node("Not", node("Or", node("IsNaN", x), node("IsInf", x))),
    # Reductions
    **{name: partial(reduced, name.title()) for name in ("sum", "prod", "max", "min")},
    "mean": _mean,
    "var": variance,
    "argmax": partial(_arg_reduction, "ArgMax"),
    "argmin": partial(_arg_reduction, "ArgMin"),
    "any": lambda x, axis, keepdims: count_true(x, axis, keepdims) > 0,
    "all": lambda x, axis, keepdims: count_true(node("Not", x), axis, keepdims) < 1,
    "cumulative_sum": _cumulative_sum,
    **SHAPE_OPS,
    **NETWORK_OPS,
}
