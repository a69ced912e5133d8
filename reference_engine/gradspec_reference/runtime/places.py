"""The kernel of `parallel_do`.

A rank runs its own places in turn, and exchanges values with the other ranks at each `all_sum` and
once at the end. A process that is alone owns every place, and its exchanges change nothing.
"""

from __future__ import annotations

from collections.abc import Generator, Sequence
from functools import reduce
from typing import Any

import torch
from torch import Tensor

from gradspec import Op
from gradspec_reference.runtime.containers import Cell, Stack, accumulate, frames
from gradspec_reference.runtime.context import Context
from gradspec_reference.runtime.device import scalar_to_device
from gradspec_reference.runtime.peers import ALONE, Parts
from gradspec_reference.runtime.tensor_kernels import Function, pieces


class ParallelDo:
    def __init__(self, op: Op, context: Context) -> None:
        self.op = op
        self.device = context.device
        self.peers = context.peers if op in context.plan.dealt else ALONE
        self.places: int = op.attrs["places"]
        self.own = self.peers.own(self.places)
        self.all_sums = sum(inner.name == "all_sum" for inner in op.regions[0].ops)

        # What becomes of each result, by position. One that nothing uses is never sent.
        unused, summed = context.plan.dead_after.get(op, ()), op.attrs.get("summed", ())
        kinds = {k: value.type.kind for k, value in enumerate(op.results) if value not in unused}
        self.reduced = [k for k, kind in kinds.items() if k in summed and kind == "tensor"]
        self.accumulated = [k for k, kind in kinds.items() if k in summed and kind != "tensor"]
        self.joined = [k for k, kind in kinds.items() if k not in summed and kind == "tensor"]
        self.saved = [k for k, kind in kinds.items() if k not in summed and kind == "stack"]

    def __call__(self, regions: Sequence[Function], operands: list[Any], *captures: Any) -> Any:
        (body,) = regions
        shards = list(zip(*(self._split(k, operands) for k in range(len(operands))), strict=True))
        cells = {k: value for k, value in enumerate(captures) if isinstance(value, Cell)}
        at_entry = {k: cell.tensor for k, cell in cells.items()}
        # Place 0 writes the real state, and every other place a copy of it as it was at entry.
        views = [_with_copied_state(captures) if place else captures for place in self.own]
        runs = [body(*shards[place], *view) for place, view in zip(self.own, views, strict=True)]
        yields = self._in_lockstep(runs) if self.all_sums else runs
        columns = [[yielded[k] for yielded in yields] for k in range(len(self.op.results))]

        parts: Parts = {k: columns[k] for k in self.accumulated}
        parts |= {k: [self._as_rows(part) for part in columns[k]] for k in self.joined}
        parts |= {("state", k): [c.tensor] for k, c in cells.items() if c.tensor is not at_entry[k]}
        terms = [reduce(torch.add, columns[k]) for k in self.reduced] if self.own else []
        parts, sums = self.peers.exchange(f"the parallel_do of line {self.op.line}", parts, terms)

        for k, cell in cells.items():
            [cell.tensor] = parts.get(("state", k), [cell.tensor])
        results: dict[int, Any] = dict(zip(self.reduced, sums, strict=True))
        results |= {k: reduce(accumulate, parts[k]) for k in self.accumulated}
        results |= {k: torch.cat(parts[k]) for k in self.joined}
        results |= {k: self._stack_of_places(columns[k]) for k in self.saved}
        return [results.get(k) for k in range(len(columns))]

    def _split(self, position: int, operands: list[Any]) -> Sequence[Any]:
        whole, by = operands[position], self.op.attrs["split_by"][position]
        if self.op.operands[position].type.kind == "stack":
            return [frame[0] for frame in frames(whole)] or [None] * self.places
        if by is None:
            return whole.tensor_split(self.places)  # type: ignore[no-any-return]
        sizes = [int(lengths.sum()) for lengths in operands[by].tensor_split(self.places)]
        return pieces(whole, sizes, 0)

    def _in_lockstep(self, runs: Sequence[Generator[Tensor, Any, Any]]) -> list[Any]:
        """A body yields at each `all_sum`, and goes on once every place has."""
        total = None
        for index in range(self.all_sums):
            terms = [run.send(total) for run in runs]
            own_sum = [torch.stack(terms).sum(0, dtype=terms[0].dtype)] if terms else []
            site = f"all_sum {index + 1} in the parallel_do of line {self.op.line}"
            _, [total] = self.peers.exchange(site, {}, own_sum)
        return [_finish(run, total) for run in runs]

    def _as_rows(self, part: Tensor) -> Tensor:
        return part if part.ndim else scalar_to_device(part, self.device).unsqueeze(0)

    def _stack_of_places(self, saved: list[Stack]) -> Stack:
        """One frame for each place, place 0 on top. Those of other ranks' places are empty."""
        by_place = dict(zip(self.own, saved, strict=True))
        stack: Stack = None
        for place in reversed(range(self.places)):
            stack = (stack, by_place.get(place))
        return stack


def _with_copied_state(captures: Sequence[Any]) -> list[Any]:
    return [Cell(value.tensor) if isinstance(value, Cell) else value for value in captures]


def _finish(run: Generator[Tensor, Any, Any], total: Tensor | None) -> Any:
    try:
        run.send(total)
    except StopIteration as stop:
        return stop.value
    raise AssertionError("the body went on past its last all_sum")
