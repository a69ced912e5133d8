"""Faults in the order of effects, and in how long a value lasts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from torch import Tensor

from gradspec import Op
from gradspec_backends.faulty.fault import Function, around_kernel, faults_of, kernel, passes
from gradspec_reference.emitter import rewritten
from gradspec_reference.engine import Engine
from gradspec_reference.passes.cleanup import remove_dead_code
from gradspec_reference.passes.ordering import order_effects, wait_for_readers
from gradspec_reference.passes.plan import Plan
from gradspec_reference.runtime.containers import Cell, Elements
from gradspec_reference.runtime.context import Context

fault = faults_of("ordering")


def _order_top_level_ops_only(plan: Plan) -> None:
    order_effects(plan)
    for op, earlier in plan.after.items():
        earlier[:] = [other for other in earlier if not (op.regions or other.regions)]


def _drop_regions_without_results(plan: Plan) -> None:
    body = plan.program.body
    plan.set_body(rewritten(body, lambda op: [] if op.regions and not op.results else [op]))


def _both_branches(
    right: Function, op: Op, regions: Sequence[Function], operands: list[Any], *captures: Any
) -> Any:
    untaken = bool(operands[0])
    if all(inner.name != "while" for inner in op.regions[untaken].walk()):
        regions[untaken](*captures)
    return right(regions, operands, *captures)


def _condition_peeked(
    right: Function, op: Op, regions: Sequence[Function], carries: list[Any], *captures: Any
) -> Any:
    regions[0](*carries, *captures)
    return right(regions, carries, *captures)


def _sharing_state(
    right: Function, op: Op, regions: Sequence[Function], operands: list[Any], *captures: Any
) -> Any:
    def body(*arguments: Any) -> Any:
        return regions[0](*arguments[: len(operands)], *captures)

    return right([body], operands, *captures)


def _overwriting(cell: Cell, value: Tensor) -> Tensor:
    return cell.tensor.copy_(value.clone())


def _write_in_place(array: Elements, i: Tensor, value: Tensor) -> Elements:
    array.current()[int(i)] = value
    array.count = len(array.current())
    return array


def _arrays_kept(engine: Engine) -> Engine:
    def create(op: Op, context: Context) -> Function:
        kept = Elements({})
        return lambda: Elements(kept.current())

    return replace(engine, kernels={**engine.kernels, "array": create})


FAULTS = [
    fault(
        "no_reader_dependency",
        "Ops that do not use a batch may run before the reader has delivered it.",
        "reader.reads-first",
        passes(wait_for_readers),
    ),
    fault(
        "state_unordered",
        "Nothing orders the reads and writes of a state.",
        "state.order",
        passes(order_effects),
        schedule="hostile",
    ),
    fault(
        "region_effects_unordered",
        "A region's reads and writes are not ordered against those around it.",
        "state.order",
        passes(order_effects, _order_top_level_ops_only),
        schedule="hostile",
    ),
    fault(
        "resultless_region_removed",
        "A region with no results is removed as dead code, with its writes.",
        "state.effects",
        passes(remove_dead_code, _drop_regions_without_results, remove_dead_code),
    ),
    fault(
        "untaken_branch_writes",
        "The untaken branch runs too, and its writes stay.",
        "branch.untaken",
        around_kernel(["if"], _both_branches),
    ),
    fault(
        "condition_runs_once_more",
        "A `while` evaluates its first condition twice, effects included.",
        "loop.condition",
        around_kernel(["while"], _condition_peeked),
    ),
    fault(
        "places_share_state",
        "The places of `parallel_do` write one and the same state, in turn.",
        "parallel.state",
        around_kernel(["parallel_do"], _sharing_state),
    ),
    fault(
        "write_changes_earlier_read",
        "`assign` overwrites the buffer that earlier reads still point to.",
        "state.snapshot",
        kernel("assign", _overwriting),
    ),
    fault(
        "array_written_in_place",
        "`array_write` changes the array that it was given.",
        "array.value",
        kernel("array_write", _write_in_place),
    ),
    fault(
        "array_outlives_step",
        "An array starts with what the last run of its op left in it.",
        "array.lifetime",
        _arrays_kept,
    ),
]
