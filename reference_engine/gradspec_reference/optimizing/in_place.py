"""Passes that follow the schedule, and find the tensors that need no copy."""

from __future__ import annotations

import math
from collections import Counter, defaultdict

from gradspec import Op, Value
from gradspec.analysis.paths import reachable
from gradspec.ir.graph import walk
from gradspec_reference.dialect import SIGNATURES
from gradspec_reference.flow import move_edges, moves
from gradspec_reference.passes.plan import Plan


def update_in_place(plan: Plan) -> None:
    """Let a top-level update overwrite its parameter if nothing can see the old value afterwards.

    Tensors are otherwise immutable, which is why a read of state needs no copy. Without this a
    sparse update would copy the whole table.
    """
    top_level = plan.order[plan.program.body]
    updates = [(position, op) for position, op in enumerate(top_level) if op.name == "descend"]
    if not updates:
        return
    last_seen: dict[Value, float] = {}
    by_name: dict[str, list[Op]] = defaultdict(list)
    for position, outer in enumerate(top_level):
        for op in walk([outer]):
            by_name[op.name].append(op)
            last_seen.update(dict.fromkeys(op.operands, position))
    outlasting = (*plan.program.body.results, *(op.operands[1] for op in by_name["assign"]))
    last_seen.update(dict.fromkeys(outlasting, math.inf))

    ops = list(walk(top_level))
    views = (op for op in ops if not (moves(op) or _allocates(op)))
    edges = [*move_edges(ops), *((x, y) for op in views for x in op.operands for y in op.results)]
    # A stack that is deferred holds all that its block reads, until it is popped.
    for stack, block in plan.deferred.items():
        edges += [(x, y) for y in block.results if y.type is stack for x in block.captures()]
    handles = [op.operands[0] for _, op in updates]
    shared = reachable(handles, edges, lambda value: True)
    edges = [edge for edge in edges if edge[0] in shared]  # Few, and walked once per parameter.
    assigned = {op.operands[0] for op in by_name["assign"]}  # May hold a tensor that is not theirs.
    for (position, op), handle in zip(updates, handles, strict=True):
        aliases = reachable([handle], edges, lambda value: True) - {handle}
        if handle not in assigned and all(last_seen.get(v, -1) < position for v in aliases):
            plan.in_place.add(op)


def activate_in_place(plan: Plan) -> None:
    """Let a relu, or its gradient, overwrite a new tensor that nothing else uses.

    They are a network's largest tensors, and touching fresh memory costs more than either op.
    """
    for block, order in plan.order.items():
        candidates = [op for op in order if op.name in ("relu", "relu_grad")]
        if not candidates:
            continue
        users = Counter((*block.results, *(value for op in order for value in op.uses())))
        new = {op.result for op in order if _allocates(op) and op not in plan.folded}
        plan.in_place.update(
            op for op in candidates if op.operands[0] in new and users[op.operands[0]] == 1
        )


def share_with_caller(plan: Plan) -> None:
    """Only state outlasts a step. Without a write, a feed needs no copy; nor does a new output."""
    body = plan.program.body
    if not plan.on_host or any(op.name == "assign" for op in body.walk()):
        return
    new = {op.result for op in body.ops if _allocates(op) and op not in plan.folded}
    plan.borrows_feeds = True
    plan.handed_over = {value for value, n in Counter(body.results).items() if n == 1} & new


def _allocates(op: Op) -> bool:
    return SIGNATURES[op.name].allocates
