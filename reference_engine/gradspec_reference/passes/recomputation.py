"""Finds what a `recompute` makes again, rather than keeps."""

from __future__ import annotations

from gradspec import Op, Value
from gradspec_reference.dialect import StackType
from gradspec_reference.passes.plan import Plan


def defer_saved_values(plan: Plan) -> None:
    """The stacks that a `recompute` yields are made when they are popped, by running it again."""
    for op in plan.program.walk():
        if op.name == "recompute" and (stacks := _filled_stacks(op)):
            plan.deferred |= {stack.type: op for stack in stacks}
            plan.replayed.update(op.regions[0].walk())


def _filled_stacks(op: Op) -> list[Value]:
    return [v for v in op.results if isinstance(v.type, StackType) and v.type.slots]
