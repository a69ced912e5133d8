"""The dependency edges that values do not show, and the scheduler, which knows only edges."""

from __future__ import annotations

import heapq
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

from gradspec import Block, Op, Value
from gradspec.analysis.effects import accesses
from gradspec_reference.dialect import SIGNATURES
from gradspec_reference.passes.plan import Plan


def order_effects(plan: Plan) -> None:
    """A read follows the last write, and a write follows that and the reads since."""
    for block in plan.blocks():
        last_write: dict[Value | str, list[Op]] = defaultdict(list)
        reads_since: dict[Value | str, list[Op]] = defaultdict(list)
        for op in block.ops:
            for resource, writes in accesses([op], SIGNATURES):
                earlier = last_write[resource] + (reads_since[resource] if writes else [])
                plan.after[op] += [other for other in earlier if other is not op]
                if writes:
                    last_write[resource], reads_since[resource] = [op], []
                else:
                    reads_since[resource].append(op)


def wait_for_readers(plan: Plan) -> None:
    """The reader dependency pass: nothing runs until every reader has delivered, so a step that
    finds one empty changes no state."""
    ops = plan.program.body.ops
    reads = [op for op in ops if SIGNATURES[op.name].reads_data]
    if not reads:
        return
    for previous, read in pairwise(reads):
        plan.after[read].append(previous)
    for op in ops:
        if not SIGNATURES[op.name].reads_data:
            plan.after[op].append(reads[-1])


def schedule(plan: Plan) -> None:
    """Order each block by its edges. Among ops that are ready, "program" picks the earliest, a
    seed picks at random, and "hostile" picks the latest but puts off reads of readers and of
    state for as long as it can, so that a missing edge fails on every run."""
    generator = random.Random(plan.schedule)
    for block in plan.blocks():
        count = len(block.ops)
        if plan.schedule == "program":
            priorities: Sequence[int] = range(count)
        elif plan.schedule == "hostile":
            delays = {"read": 2 * count, "read_state": count}
            priorities = [
                delays.get(op.name, 0) - position for position, op in enumerate(block.ops)
            ]
        else:
            priorities = generator.sample(range(count), count)
        plan.order[block] = _topological(block, plan.after, priorities)


def _topological(block: Block, after: Mapping[Op, list[Op]], priorities: Sequence[int]) -> list[Op]:
    ops = block.ops
    position_of: dict[Op | Value, int] = {op: position for position, op in enumerate(ops)}
    position_of.update((value, position) for position, op in enumerate(ops) for value in op.results)
    waiting = [0] * len(ops)
    followers: list[list[int]] = [[] for _ in ops]
    for position, op in enumerate(ops):
        for needed in (*op.uses(), *after.get(op, ())):
            if needed in position_of:
                followers[position_of[needed]].append(position)
                waiting[position] += 1
    ready = sorted((priorities[position], position) for position, n in enumerate(waiting) if not n)
    order = []
    while ready:
        _, position = heapq.heappop(ready)
        order.append(ops[position])
        for follower in followers[position]:
            waiting[follower] -= 1
            if not waiting[follower]:
                heapq.heappush(ready, (priorities[follower], follower))
    assert len(order) == len(ops), "the dependency edges form a cycle"
    return order
