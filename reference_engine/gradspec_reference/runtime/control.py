"""Kernels of the ops with regions.

Each is called with its regions as functions, its operands in a list, and what the regions capture,
which each function takes after its arguments. The list is the kernel's own, so a loop lets go of
its initial values after the first trip.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from gradspec import Op
from gradspec_reference.runtime.context import Context, Kernel, plain
from gradspec_reference.runtime.device import host_scalar
from gradspec_reference.runtime.places import ParallelDo
from gradspec_reference.runtime.tensor_kernels import Function


def _if(regions: Sequence[Function], operands: list[Any], *captures: Any) -> Any:
    then, otherwise = regions
    return (then if operands[0] else otherwise)(*captures)


def _while(regions: Sequence[Function], carries: list[Any], *captures: Any) -> list[Any]:
    condition, body = regions
    while condition(*carries, *captures)[0]:
        carries[:] = body(*carries, *captures)
    return carries


def _for(op: Op, context: Context) -> Function:
    index, block = op.regions[0].args[0], op.regions[0]
    needs_index = index in block.results or any(index in inner.uses() for inner in block.ops)
    are_numbers = not needs_index or index in context.plan.numbers

    def kernel(regions: Sequence[Function], carries: list[Any], *captures: Any) -> list[Any]:
        (body,), count = regions, int(carries.pop(0))
        for i in range(count) if are_numbers else map(host_scalar, range(count)):
            carries[:] = body(i, *carries, *captures)
        return carries

    return kernel


def _once(regions: Sequence[Function], operands: list[Any], *captures: Any, **_: Any) -> Any:
    return regions[0](*operands, *captures)


CONTROL: dict[str, Kernel] = {
    "if": plain(_if),
    "while": plain(_while),
    "for": _for,
    "call": plain(_once),
    "block": plain(_once),
    "parallel_do": ParallelDo,
}
