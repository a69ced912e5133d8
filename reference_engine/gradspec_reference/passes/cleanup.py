"""Passes that take ops out."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

from gradspec import Block, Op, Value
from gradspec.analysis.effects import has_effect
from gradspec.ir.control import Control
from gradspec.ir.transforms import Once
from gradspec_reference.dialect import SIGNATURES
from gradspec_reference.emitter import rewritten
from gradspec_reference.passes.plan import Plan

Node: TypeAlias = Op | Value


def hoist_state(plan: Plan) -> None:
    """State exists once, from the start, so nothing is left to do where it was declared."""
    plan.set_body(rewritten(plan.program.body, lambda op: [] if op.name == "declare" else [op]))


def remove_dead_code(plan: Plan) -> None:
    plan.set_body(without_dead_code(plan.program.body))


def without_dead_code(body: Block) -> Block:
    """Drop the ops, region results, arguments and carries that no output needs. Effects stay.

    Everything is dead until it is shown to be needed, so a carry that only feeds itself goes too.
    """
    needs: defaultdict[Node, list[Node]] = defaultdict(list)
    pending: list[Node] = [*body.results]
    for op in body.walk():
        for user, needed in _dependencies(op):
            needs[user].append(needed)
        if has_effect(op, SIGNATURES):
            pending.append(op)
    live: set[Node] = set()
    while pending:
        if (node := pending.pop()) not in live:
            live.add(node)
            pending += needs[node]
    return _pruned(body, live)


def _dependencies(op: Op) -> Iterator[tuple[Node, Node]]:
    """Each pair of which the first needs the second."""
    yield from ((result, op) for result in op.results)
    control = SIGNATURES[op.name].control
    carries = len(op.results) if control and control.repeats else 0
    if not isinstance(control, Once):
        yield from ((op, operand) for operand in op.operands[: len(op.operands) - carries])
    if control:
        yield from ((target, source) for source, target in control.edges(op))
        conditions = (region for region in op.regions if region not in control.bodies(op))
        yield from ((op, predicate) for region in conditions for predicate in region.results)


def _pruned(block: Block, live: set[Node]) -> Block:
    ops = []
    for op in filter(live.__contains__, block.ops):
        control = SIGNATURES[op.name].control
        used = _without_dead_arguments(op, live) if isinstance(control, Once) else op
        ops.append(_pruned_region_op(used, control, live) if control else op)
    return replace(block, ops=tuple(ops))


def _without_dead_arguments(op: Op, live: set[Node]) -> Op:
    (body,) = op.regions
    operands = tuple(x for x, arg in zip(op.operands, body.args, strict=True) if arg in live)
    args = tuple(filter(live.__contains__, body.args))
    return replace(op, operands=operands, regions=(replace(body, args=args),))


def _pruned_region_op(op: Op, control: Control, live: set[Node]) -> Op:
    count = len(op.results)
    receivers = [op.results, *(region.args for region in op.regions if control.repeats)]
    kept = [k for k in range(count) if any(values[k - count] in live for values in receivers)]

    def narrowed(values: Sequence[Value]) -> tuple[Value, ...]:
        """The last `count` values stand for the op's results, and the dead ones among them go."""
        return (*values[: len(values) - count], *(values[k - count] for k in kept))

    regions = []
    for region in op.regions:
        args = narrowed(region.args) if control.repeats else region.args
        results = narrowed(region.results) if region in control.bodies(op) else region.results
        regions.append(_pruned(Block(args, region.ops, results), live))
    attrs = dict(op.attrs)
    if "summed" in attrs:
        attrs["summed"] = tuple(new for new, old in enumerate(kept) if old in op.attrs["summed"])
    operands = narrowed(op.operands) if control.repeats else op.operands
    return Op(op.name, operands, narrowed(op.results), attrs, tuple(regions), op.line)
