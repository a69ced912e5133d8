"""The derivatives of `prod`, with no division, so that zeros are exact at every order.

An element counts as `x + e1 * v1 + ... + ek * vk`, where each `v` is a direction and each `e`
squares to 0. The derivative at an element is then the coefficient of `e1 * ... * ek` in the
product of all the other elements.
"""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import reduce
from typing import TypeAlias

import numpy as np

from gradspec import Block, Type, Value
from gradspec.ir.graph import fresh
from gradspec_reference.autodiff.rules import Axes, total
from gradspec_reference.emitter import Emitter, Sym, emit
from gradspec_reference.lowering.shapes import Size, arange, product, reshaped, shape_of

Number: TypeAlias = list[Sym]
"""One coefficient for each subset of the `e`s, indexed by its bit mask. Each is a matrix."""

POWERS_OF_TWO = 2 ** np.arange(63, dtype=np.int64)


def prod_derivative(x: Sym, directions: Sequence[Sym], axis: Axes) -> Sym:
    others = [k for k in range(x.type.rank) if k not in axis]
    order, shape = (*others, *axis), shape_of(x)
    rows, columns = (product(shape[k] for k in group) for group in (others, axis))

    def as_matrix(tensor: Sym) -> Sym:
        return reshaped(emit("permute_dims", tensor, axes=order), [rows, columns])

    number = [as_matrix(emit("zeros_like", x))] * 2 ** len(directions)
    number[0] = as_matrix(x)
    for k, direction in enumerate(directions):
        number[1 << k] = as_matrix(direction)
    before = _products_before(number, columns)
    after = _flipped(_products_before(_flipped(number), columns))
    derivative = reshaped(_times(before, after)[-1], [shape[k] for k in order])
    return emit("permute_dims", derivative, axes=tuple(map(order.index, range(len(order)))))


def _times(a: Number, b: Number) -> Number:
    subsets = range(len(a))
    return [reduce(operator.add, (a[t] * b[s ^ t] for t in subsets if t & s == t)) for s in subsets]


def _flipped(number: Number) -> Number:
    return [emit("flip", part, axis=(1,)) for part in number]


def _shifted(number: Number, by: Size) -> Number:
    """The columns move to the right, and the number 1 fills their places."""
    sources = arange(shape_of(number[0])[1], number[0]) - by
    moved = [emit("take", part, emit("maximum", sources, 0), axis=1) for part in number]
    fills = [1, *[0] * (len(number) - 1)]
    return [emit("where", sources < 0, fill, part) for fill, part in zip(fills, moved, strict=True)]


def _products_before(number: Number, columns: Size) -> Number:
    """For each column, the product of those before it. Each round doubles how many it covers."""
    number = _shifted(number, 1)
    if isinstance(columns, int):
        for by in POWERS_OF_TWO[columns > POWERS_OF_TWO].tolist():
            number = _times(number, _shifted(number, by))
        return number
    out = columns.emitter
    powers = out.constant(POWERS_OF_TWO, "i64")
    rounds = total(emit("astype", Sym(out, powers) < columns, dtype="i64"), (0,), keepdims=False)
    initial = [part.value for part in number]

    body, index, carries = Emitter(out.line), Value(Type("i64")), fresh(initial)
    number = [Sym(body, carry) for carry in carries]
    by = emit("take", Sym(body, powers), Sym(body, index), axis=0)
    doubled = tuple(part.value for part in _times(number, _shifted(number, by)))
    block = Block((index, *carries), tuple(body.ops), doubled)
    results = out.append("for", [rounds.value, *initial], fresh(initial), [block])
    return [Sym(out, result) for result in results]
