"""Drops the lines that a script does not need. A call stays unless it is known to do nothing."""

from __future__ import annotations

import ast
from collections import Counter
from itertools import pairwise

from gradspec.recording.backend import IMPORT
from gradspec_tools.repro import syntax
from gradspec_tools.repro.reading import Recording
from gradspec_tools.repro.syntax import Block, blocks, is_traced, loads, targets

NAME_SCOPES = ("name_scope", "named_scope")
"""The contexts that only give names to a graph's nodes."""


def prune(recording: Recording) -> None:
    for block in blocks(recording.module):
        _join_contexts(block)
    syntax.rewrite_blocks(recording.module, _without_idle_context)
    while _drop_unused(recording):
        pass
    _drop_unused_imports(recording)


def _join_contexts(block: Block) -> None:
    """Put the line that makes a context into the `with` that enters it."""
    for made, entered in pairwise(block):
        match made, entered:
            case ast.Assign([ast.Name(name)], value), ast.With([item]) if loads(item) == [name]:
                if sum(loads(statement).count(name) for statement in block) == 1:
                    item.context_expr, made.targets = value, []
    block[:] = [node for node in block if not isinstance(node, ast.Assign) or node.targets]


def _without_idle_context(statement: ast.stmt) -> Block:
    match statement:
        case ast.With([ast.withitem(ast.Call(ast.Attribute(_, name)))]) if name in NAME_SCOPES:
            return statement.body
        case ast.With([ast.withitem(ast.Call(ast.Attribute(_, name), [ast.List([])]))]):
            return statement.body if name == "control_dependencies" else [statement]
    return [statement]


def open_top_scopes(recording: Recording) -> None:
    """TensorFlow's `init_scope` leaves every function, and so does nothing outside them."""
    for block in recording.phases.values():
        for statement in block.copy():
            match statement:
                case ast.With([ast.withitem(ast.Call(ast.Attribute(_, "init_scope")))], body):
                    position = block.index(statement)
                    block[position : position + 1] = body


def _drop_unused(recording: Recording) -> bool:
    """Drop each read and function that nothing uses, and each call that was only asked about."""
    uses, kept = Counter(loads(recording.module)), recording.notes["kept"]
    count = 0
    for block in reversed(blocks(recording.module)):
        if block and isinstance(block[0], ast.FunctionDef) and block[0] not in recording.reads:
            continue  # These are traces, which go with their group.
        for statement in reversed(block.copy()):
            names = targets(statement)
            if any(uses[name] for name in names):
                continue
            is_kept = not names.isdisjoint(kept)
            was_inspected = not is_kept and not names.isdisjoint(recording.inspected)
            is_read = statement in recording.reads or is_traced(statement)
            if isinstance(statement, ast.With):
                if statement.body:
                    continue
            elif not (is_read or was_inspected):
                continue
            block.remove(statement)
            count += 1
            uses.subtract(operands := loads(statement))
            if is_kept:
                kept.update({name: [] for name in operands})
            elif was_inspected:
                recording.inspected.update(operands)
    return count > 0


def _drop_unused_imports(recording: Recording) -> None:
    """What an adapter makes on import, such as a primitive, matters only to those who use it."""
    block = recording.phases.get(IMPORT, [])
    others = (phase for phase in recording.module.body if syntax.label_of(phase) != IMPORT)
    needed = {name for phase in others for name in loads(phase)}
    used = set(loads(recording.module))
    mentions = {node: {*loads(node), *targets(node) & used} for node in block}
    while (
        more := {name for names in mentions.values() if names & needed for name in names} - needed
    ):
        needed |= more
    block[:] = [node for node in block if mentions[node] <= needed]
