"""Passes that take ops out."""

from __future__ import annotations

from dataclasses import replace

from gradspec import Block, Value
from gradspec.analysis.effects import has_effect
from gradspec_reference.dialect import SIGNATURES
from gradspec_reference.emitter import rewritten
from gradspec_reference.passes.plan import Plan


def hoist_state(plan: Plan) -> None:
    """State exists once, from the start, so nothing is left to do where it was declared."""
    plan.set_body(rewritten(plan.program.body, lambda op: [] if op.name == "declare" else [op]))


def remove_dead_code(plan: Plan) -> None:
    """Drop the ops that no output needs. Effects stay, whatever is fetched."""
    used: set[Value] = set()

    def prune(block: Block) -> Block:
        used.update(block.results)
        kept = []
        for op in reversed(block.ops):
            if not used.isdisjoint(op.results) or has_effect(op, SIGNATURES):
                used.update(op.operands)
                kept.append(
                    replace(op, regions=tuple(map(prune, op.regions))) if op.regions else op
                )
        return Block(block.args, tuple(reversed(kept)), block.results)

    plan.set_body(prune(plan.program.body))
