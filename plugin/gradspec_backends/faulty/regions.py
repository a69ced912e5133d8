"""Faults in branches, loops and `parallel_do`, and in what they save for their backward."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from torch import Tensor, zeros_like

from gradspec import Block, Op, Value
from gradspec.analysis.effects import has_effect
from gradspec.ir.control import loop_carries
from gradspec_backends.faulty.fault import (
    LOOPS,
    Function,
    Injection,
    around,
    around_kernel,
    faults_of,
    kernel,
    miscompiling,
    rule,
)
from gradspec_reference.autodiff.rules import same
from gradspec_reference.autodiff.sweep import Sweep
from gradspec_reference.dialect import SIGNATURES
from gradspec_reference.emitter import Emitter
from gradspec_reference.runtime.containers import Stack, frames

fault = faults_of("regions")


def _is_backward(op: Op) -> bool:
    return any(inner.name == "tuple_pop" for inner in op.regions[0].ops)


def _flattening_empties(stack: Stack, *values: Any) -> Stack:
    return stack, *(v.flatten() if isinstance(v, Tensor) and not v.numel() else v for v in values)


def _saving_first_trip(is_stale: Callable[[Value], bool]) -> Injection:
    def push(right: Function, op: Op, stack: Stack, *values: Any) -> Any:
        slots = zip(op.operands[1:], values, stack[1:] if stack else values, strict=True)
        return right(stack, *(old if is_stale(value) else new for value, new, old in slots))

    return around_kernel(["tuple_push"], push)


def _peeking(right: Function, op: Op, stack: Stack) -> Any:
    return right(stack and (stack, *stack[1:]))


def _oldest_frame_first(
    right: Function, op: Op, regions: Any, operands: list[Any], *captures: Any
) -> Any:
    if _is_backward(op):
        stack: Stack = None
        for frame in frames(operands[-1]):
            stack = (stack, *frame)
        operands[-1] = stack
    return right(regions, operands, *captures)


def _zero_without_trips(
    right: Function, op: Op, regions: Any, operands: list[Any], *captures: Any
) -> Any:
    if _is_backward(op) and operands[0] <= 0:
        return [zeros_like(g) if isinstance(g, Tensor) else g for g in operands[1:]]
    return right(regions, operands, *captures)


def _last_trip_only(right: Function, sweep: Sweep, op: Op) -> Any:
    """Where the backward adds a trip's gradient to a running sum, it yields that gradient."""
    forward = right(sweep, op)
    if forward:
        position = max(k for k, emitted in enumerate(sweep.out.ops) if emitted.regions)
        loop = sweep.out.ops[position]
        (body,) = loop.regions
        carried = dict(zip(body.results, body.args[1:], strict=True))
        terms = {
            add.result: add.operands[1]
            for add in body.ops
            if add.name == "add" and carried.get(add.result) is add.operands[0]
        }
        results = tuple(terms.get(value, value) for value in body.results)
        sweep.out.ops[position] = replace(loop, regions=(replace(body, results=results),))
    return forward


def _forgetting_later_uses(right: Function, sweep: Sweep, op: Op) -> Any:
    later = {v: sweep.cotangents.pop(v) for v in set(op.uses()) if v in sweep.cotangents}
    forward = right(sweep, op)
    sweep.cotangents = later | sweep.cotangents
    return forward


def _one_carry_at_a_time(out: Emitter, op: Op) -> Op:
    *condition, body = op.regions
    current: dict[Value, Value] = {}
    for _, argument, yielded, _ in loop_carries(op):
        current[argument] = current.get(yielded, yielded)
    return replace(op, regions=(*condition, replace(body, results=tuple(current.values()))))


def stopping_yields(is_lost: Callable[[Block, int], bool]) -> Callable[[Emitter, Op], Op]:
    def stopped(block: Block) -> Block:
        tail = Emitter()
        results = tuple(
            tail.infer("stop_gradient", value)[0]
            if value.type.kind == "tensor" and is_lost(block, position)
            else value
            for position, value in enumerate(block.results)
        )
        return Block(block.args, (*block.ops, *tail.ops), results)

    return lambda out, op: replace(op, regions=tuple(map(stopped, op.regions)))


def as_select(out: Emitter, op: Op) -> Op | None:
    (predicate,), (then, otherwise) = op.operands, op.regions
    selectable = all(v.type.kind == "tensor" and v.type.is_static for v in op.results)
    has_regions = any(inner.regions for inner in (*then.ops, *otherwise.ops))
    if has_effect(op, SIGNATURES) or has_regions or predicate.type.rank or not selectable:
        return op
    out.ops.extend((*then.ops, *otherwise.ops))
    for a, b, result in zip(then.results, otherwise.results, op.results, strict=True):
        out.append("where", [predicate, a, b], [result])
    return None


def _at_least_once(
    right: Function, op: Op, regions: Sequence[Function], carries: list[Any], *captures: Any
) -> Any:
    condition, body = regions
    condition(*carries, *captures)
    return right(regions, list(body(*carries, *captures)), *captures)


def _averaging(right: Function, op: Op, *arguments: Any) -> list[Any]:
    summed, places = op.attrs.get("summed", ()), op.attrs["places"]
    results = enumerate(right(*arguments))
    return [g / places if k in summed and isinstance(g, Tensor) else g for k, g in results]


def _dropping_remainder(
    right: Function, op: Op, regions: Any, operands: list[Any], *captures: Any
) -> Any:
    if not _is_backward(op) and not any(op.attrs["split_by"]):
        operands = [x[: len(x) - len(x) % op.attrs["places"]] for x in operands]
    return right(regions, operands, *captures)


FAULTS = [
    fault(
        "saved_empty_loses_shape",
        "A saved tensor with no elements comes back with shape `[0]`.",
        "grad.saved-values",
        kernel("tuple_push", _flattening_empties),
    ),
    fault(
        "trips_share_saved_values",
        "Every backward trip reads the values of the last forward trip.",
        "grad.saved-values loop.gradient",
        around_kernel(["tuple_pop"], _peeking),
    ),
    fault(
        "saved_values_in_forward_order",
        "The backward of a loop visits the trips from first to last.",
        "grad.saved-values loop.gradient",
        around_kernel(["for"], _oldest_frame_first),
    ),
    fault(
        "predicate_saved_once",
        "The backward of a branch in a loop goes the way that the first trip went.",
        "region.nesting",
        _saving_first_trip(lambda value: value.type.dtype == "bool"),
    ),
    fault(
        "index_saved_once",
        "The backward of a loop sees the integers of its first trip on every trip.",
        "grad.saved-values",
        _saving_first_trip(lambda value: value.type.dtype == "i64"),
    ),
    fault(
        "inner_stack_saved_once",
        "A region inside a loop keeps what it saved on the loop's first trip.",
        "region.nesting",
        _saving_first_trip(lambda value: value.type.kind == "stack"),
    ),
    fault(
        "zero_trips_give_zero",
        "A loop that makes no trips passes no gradient to its initial values.",
        "loop.zero-trips",
        around_kernel(["for"], _zero_without_trips),
    ),
    fault(
        "while_runs_at_least_once",
        "A `while` makes its first trip whatever the condition gives.",
        "loop.zero-trips",
        around_kernel(["while"], _at_least_once),
    ),
    fault(
        "capture_gradient_from_one_trip",
        "A value that a loop captures gets one trip's gradient, not their sum.",
        "region.capture loop.gradient",
        around("structural_rules", LOOPS, _last_trip_only),
    ),
    fault(
        "carries_replaced_in_turn",
        "Carries are assigned one after another, so a swap copies one over the other.",
        "loop.carries",
        miscompiling(LOOPS, _one_carry_at_a_time),
    ),
    fault(
        "untouched_carry_loses_gradient",
        "A carry that the body hands back unchanged loses its gradient.",
        "region.fresh-result loop.gradient",
        miscompiling(LOOPS, stopping_yields(lambda block, k: block.results[k] in block.args)),
    ),
    fault(
        "passed_through_loses_gradient",
        "An outer value that a branch yields as it is gets no gradient from that result.",
        "region.fresh-result",
        miscompiling(
            ["if"], stopping_yields(lambda block, k: block.results[k] not in block.defined())
        ),
    ),
    fault(
        "repeated_yield_seeded_once",
        "A value that a region yields twice gets the gradient of the first result alone.",
        "region.fresh-result",
        miscompiling(
            ["if", *LOOPS, "parallel_do"],
            stopping_yields(lambda block, k: block.results[k] in block.results[:k]),
        ),
    ),
    fault(
        "branch_overwrites_gradient",
        "A branch's gradient for an outer value replaces that of the uses after the branch.",
        "region.capture",
        around("structural_rules", ["if"], _forgetting_later_uses),
    ),
    fault(
        "branch_becomes_select",
        "A small `if` computes both branches and selects, so an overflow reaches the gradient.",
        "branch.untaken",
        miscompiling(["if"], as_select),
    ),
    fault(
        "all_sum_gradient_is_local",
        "The gradient of `all_sum` stays on its place.",
        "parallel.all-sum",
        rule("all_sum", same),
    ),
    fault(
        "places_averaged",
        "The gradient of a value that all places see is their mean, not their sum.",
        "parallel.gradient",
        around_kernel(["parallel_do"], _averaging),
    ),
    fault(
        "uneven_rows_dropped",
        "`parallel_do` drops the rows that do not divide evenly among the places.",
        "parallel.split",
        around_kernel(["parallel_do"], _dropping_remainder),
    ),
]
