"""What may differ from one row of a `vmap` to the next."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import product

from gradspec.analysis.paths import reachable
from gradspec.ir.control import Edge
from gradspec.ir.graph import Block, Op, Value
from gradspec.ir.signature import Signature


def row_dependent(body: Block, signatures: Mapping[str, Signature]) -> set[Value]:
    """The values of a `vmap`'s body, of any dtype, that depend on its rows."""
    edges = (edge for op in body.walk() for edge in _dependencies(op, signatures[op.name]))
    return reachable(body.args, edges, lambda value: True)


def _dependencies(op: Op, signature: Signature) -> Iterator[Edge]:
    if control := signature.control:
        yield from control.edges(op)
        yield from product(control.deciders(op), op.results)
    elif not signature.measures:
        yield from product(op.operands, op.results)
