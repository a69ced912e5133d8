"""Kernels of the ops with regions.

Each is called with its regions as functions, its operands in a list, and what the regions capture,
which each function takes after its arguments. The list is the kernel's own, so a loop lets go of
its initial values after the first trip.
"""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from functools import reduce
from itertools import islice, repeat
from typing import Any

import torch
from torch import Tensor

from gradspec import Op
from gradspec_reference.runtime.containers import Cell, Stack, accumulate, frames
from gradspec_reference.runtime.context import Context, Kernel, plain
from gradspec_reference.runtime.device import host_scalar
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

    def kernel(regions: Sequence[Function], carries: list[Any], *captures: Any) -> list[Any]:
        (body,), count = regions, int(carries.pop(0))
        for i in map(host_scalar, range(count)) if needs_index else repeat(None, count):
            carries[:] = body(i, *carries, *captures)
        return carries

    return kernel


def _parallel_do(op: Op, context: Context) -> Function:
    places, summed = op.attrs["places"], op.attrs.get("summed", ())

    def split(position: int, operands: list[Any]) -> Sequence[Any]:
        whole, by = operands[position], op.attrs["split_by"][position]
        if op.operands[position].type.kind == "stack":
            return [frame[0] for frame in frames(whole)] or [None] * places
        if by is None:
            return whole.tensor_split(places)  # type: ignore[no-any-return]
        sizes = [int(lengths.sum()) for lengths in operands[by].tensor_split(places)]
        return whole.split_with_sizes(sizes)  # type: ignore[no-any-return]

    def join(position: int, parts: Sequence[Any]) -> Any:
        if position in summed:
            return reduce(accumulate, parts)
        if op.results[position].type.kind == "stack":
            stack: Stack = None
            for part in reversed(parts):
                stack = (stack, part)
            return stack
        return torch.cat([torch.atleast_1d(part).to(context.device) for part in parts])  # type: ignore[no-untyped-call]

    def kernel(regions: Sequence[Function], operands: list[Any], *captures: Any) -> list[Any]:
        shards = zip(*(split(k, operands) for k in range(len(operands))), strict=True)
        views = list(islice(_views_of_state(captures), places))
        runs = [regions[0](*shard, *view) for shard, view in zip(shards, views, strict=True)]
        parts = _in_lockstep(runs) if isinstance(runs[0], Generator) else runs
        return [join(k, column) for k, column in enumerate(zip(*parts, strict=True))]

    return kernel


def _views_of_state(captures: Sequence[Any]) -> Iterator[Sequence[Any]]:
    """Place 0 writes the real state, and every other place a copy of it as it was at entry."""
    yield captures
    while True:
        yield [Cell(value.tensor) if isinstance(value, Cell) else value for value in captures]


def _in_lockstep(runs: Sequence[Generator[Tensor, Any, Any]]) -> list[Any]:
    """A body yields at each `all_sum`, and goes on once every place has."""
    total = None
    while True:
        terms, results = [], []
        for run in runs:
            try:
                terms.append(run.send(total))
            except StopIteration as stop:
                results.append(stop.value)
        if results:
            return results
        total = torch.stack(terms).sum(0, dtype=terms[0].dtype)


CONTROL: dict[str, Kernel] = {
    "if": plain(_if),
    "while": plain(_while),
    "for": _for,
    "parallel_do": _parallel_do,
}
