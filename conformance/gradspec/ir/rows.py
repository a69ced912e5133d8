"""Which operands an op works on row by row, so that its result keeps their ragged sequences.

Each function is the `row_wise` trait of some signatures.
"""

from __future__ import annotations

from collections.abc import Sequence

from gradspec.ir.graph import Op, Value

_ALL_ROWS = [(start, None, step) for start in (None, 0) for step in (None, 1)]


def of_first(op: Op) -> Sequence[Value]:
    return op.operands[:1]


def of_indices(op: Op) -> Sequence[Value]:
    return op.operands[1:]


def of_full_rank(op: Op) -> Sequence[Value]:
    """An operand of lower rank is broadcast along the rows, so it has none of its own."""
    return [value for value in op.operands if value.type.rank == op.result.type.rank]


def of_matrix(op: Op) -> Sequence[Value]:
    ranks = [value.type.rank for value in op.operands]
    return op.operands[:1] if ranks[0] >= max(2, *ranks) else ()


def off_axis_0(op: Op) -> Sequence[Value]:
    axis = op.attrs["axis"]
    mixes_rows = 0 in axis if isinstance(axis, tuple) else axis in (0, None)
    return () if mixes_rows else op.operands


def of_first_off_axis_0(op: Op) -> Sequence[Value]:
    return off_axis_0(op)[:1]


def of_unsliced(op: Op) -> Sequence[Value]:
    return op.operands if op.attrs["slices"][0] in _ALL_ROWS else ()
