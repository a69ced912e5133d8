"""Lets go of each value as soon as the schedule allows."""

from __future__ import annotations

from gradspec_reference.passes.plan import Plan


def free_after_last_use(plan: Plan) -> None:
    for block, order in plan.order.items():
        alive = set(block.defined()).difference(block.results)
        for op in reversed(order):
            touched = dict.fromkeys((*op.uses(), *op.results))
            plan.dead_after[op] = [value for value in touched if value in alive]
            alive.difference_update(touched)
