"""Makes one function of all its traces, and puts each variable where its users can see it."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterator
from typing import Any

from gradspec_tools.repro import syntax
from gradspec_tools.repro.reading import NOT_REACHED, Recording
from gradspec_tools.repro.syntax import (
    NAME_FIELDS,
    Block,
    NoScript,
    is_traced,
    leaves,
    loads,
    name_of,
    statements,
    stores,
    targets,
)


def hoist(recording: Recording) -> None:
    """Move out of a trace what outlives it, such as a variable that only the first one creates."""
    module = recording.module
    uses = Counter([*loads(module), *recording.notes["global"]])
    for block in reversed(syntax.blocks(module)):
        for group in [node for node in block if is_traced(node)]:
            for trace in _traces(group):
                inside = Counter(loads(trace))
                own = stores(trace) - {trace.name}
                if outliving := {name for name in own if uses[name] > inside[name]}:
                    position = block.index(group)
                    block[position:position] = _take(trace, outliving)


def _traces(group: Any) -> list[ast.FunctionDef]:
    return list(group.body)


def _take(trace: ast.FunctionDef, wanted: set[str]) -> Block:
    """Remove the statements that make these variables, with each `with` that holds only those."""
    taken: set[ast.stmt] = set()
    for node in reversed(list(leaves(trace.body)) * 2):  # A `with` comes before what it holds.
        if isinstance(node, ast.With):
            if taken.issuperset(node.body):
                taken.add(node)
                wanted |= set(loads(node))
        elif targets(node) & wanted:
            taken.add(node)
            wanted |= set(loads(node))
    if wanted & stores(trace.args):
        raise NoScript("the adapter uses a traced value outside the function that computes it")

    def split(block: Block) -> Iterator[ast.stmt]:
        for node in block.copy():
            if node in taken:
                block.remove(node)
                yield node
            elif isinstance(node, ast.With):
                yield from split(node.body)

    return list(split(trace.body))


def merge_traces(recording: Recording, block: Block) -> None:
    """Replace each group of traces by a function."""
    for node in block.copy():
        if is_traced(node):
            position = block.index(node)
            block[position : position + 1] = _function(recording, node)
    for node in block:
        if isinstance(node, ast.With | ast.If | ast.FunctionDef):
            merge_traces(recording, node.body)


def _function(recording: Recording, group: ast.stmt) -> Block:
    name, traces = str(syntax.label_of(group)), _traces(group)
    if not traces:
        unused: Any = statements(f"def {name}(*args, **kwargs): pass")[0]
        unused.body = [ast.Expr(syntax.verbatim(NOT_REACHED))]
        return [unused]
    distinct: list[ast.FunctionDef] = []
    chosen: dict[ast.FunctionDef, ast.FunctionDef] = {}
    for trace in sorted(traces, key=_is_cut_short):
        chosen[trace] = next((each for each in distinct if _absorb(each, trace)), trace)
        distinct += [trace] if chosen[trace] is trace else []
    if len(distinct) == 1:
        return list(distinct)
    # The adapter wrote something else each time, as it does for another shape or replica.
    for trace in distinct:
        trace.name = recording.variable(recording.note("hint", name) or "")
    order, turns = ", ".join(chosen[trace].name for trace in traces), recording.variable("traces")
    source = f"""
        {turns} = itertools.cycle([{order}])
        def {name}(*args, **kwargs): return next({turns})(*args, **kwargs)
    """
    return [*distinct, *statements(source)]


def _is_cut_short(trace: ast.FunctionDef) -> bool:
    return not isinstance(trace.body[-1], ast.Return)


def _absorb(trace: ast.FunctionDef, other: ast.FunctionDef) -> bool:
    """If `other` repeats the trace or its start, add the traces of its functions to the trace's."""
    own, theirs, is_partial = stores(trace), stores(other), _is_cut_short(other)
    names: dict[str, str] = {}
    groups: list[tuple[Any, Any]] = []

    def same_name(a: str, b: str) -> bool:
        return a in own and names.setdefault(b, a) == a if b in theirs else a == b

    def same(a: Any, b: Any, field: str = "") -> bool:
        if type(a) is not type(b):
            return False
        if isinstance(a, list):
            fits = len(a) >= len(b) if is_partial and field == "body" else len(a) == len(b)
            return fits and all(map(same, a, b))
        if not isinstance(a, ast.AST):
            return repr(a) == repr(b)
        if is_traced(a) and is_traced(b):
            groups.append((a, b))
            return same_name(str(syntax.label_of(a)), str(syntax.label_of(b)))
        fields = [each for each in a._fields if each != NAME_FIELDS.get(type(a))]
        return same_name(name_of(a), name_of(b)) and all(
            same(getattr(a, each, None), getattr(b, each, None), each) for each in fields
        )

    body = other.body[:-1] if is_partial else other.body
    if not (same(trace.args, other.args) and same(trace.body, body, "body")):
        return False
    for group, repeated in groups:
        syntax.rename(repeated, names)
        group.body += repeated.body
    return True
