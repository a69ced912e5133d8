"""Decides what the ranks divide between them, and what each of them computes whole."""

from __future__ import annotations

from gradspec import Op, Value
from gradspec.ir.graph import walk
from gradspec_reference.passes.plan import Plan


def deal_out_places(plan: Plan) -> None:
    """Deal out the places of each outermost `parallel_do`, if what it saves can stay on its rank.

    It cannot if the backward stands inside another `parallel_do`: a `grad` there runs on one rank,
    and needs what every place saved. Nor can it if a `recompute` around it runs again there.
    """
    ops = list(plan.program.walk())
    parallel = {op for op in ops if op.name == "parallel_do"}
    dealt = parallel - _inside(parallel)
    popped_on_one_rank = (op.operands[0] for op in _inside(parallel) if op.name == "tuple_pop")
    dealt -= _inside({plan.deferred[v.type] for v in popped_on_one_rank if v.type in plan.deferred})
    while True:
        needed_whole = {
            value.type for op in parallel - dealt for value in op.operands if _is_stack(value)
        }
        kept_whole = {op for op in dealt if any(v.type in needed_whole for v in op.results)}
        if not kept_whole:
            break
        dealt -= kept_whole
    plan.dealt = dealt
    plan.shared_masks = {op for op in ops if op.name == "dropout_mask"} - _inside(dealt)


def _inside(ops: set[Op]) -> set[Op]:
    return {inner for op in ops for region in op.regions for inner in walk(region.ops)}


def _is_stack(value: Value) -> bool:
    return value.type.kind == "stack"
