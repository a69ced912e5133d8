"""Moves a case's computation into a region that runs once, where that changes no result."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from gradspec import LoadError, parse
from gradspec.case import Variant
from gradspec.harness.wrappers import TAKEN, WRAPPERS, Moved
from gradspec.ir.program import Program
from gradspec.ir.requests import GradientRequest
from gradspec.ir.table import SIGNATURES
from gradspec.language.liveness import Liveness

HOISTED = ("data", "parameter", "variable", "reader", "read")


def nestings(variant: Variant) -> Iterator[tuple[str, Variant]]:
    """Each nested variant, after words for where the computation went.

    Into each region goes all that may stand there, and then only what precedes the first gradient.
    """
    tree = ast.parse(variant.program.source)
    liveness = Liveness(tree)
    head, rest = _hoist(tree.body, liveness)
    helpers = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
    calls = [
        _calls(statement, *(helpers[name] for name in liveness.reads(statement) & helpers.keys()))
        for statement in rest
    ]

    def before(names: Iterable[str]) -> int:
        return next((k for k, made in enumerate(calls) if not made.isdisjoint(names)), len(rest))

    forward = before([name for name, op in SIGNATURES.items() if op.requests_gradient])
    for region, wrapper in WRAPPERS.items():
        if wrapper.changes_verdict(variant):
            continue
        for end in filter(None, dict.fromkeys([before(wrapper.stay_outside), forward])):
            if nested := _nest(variant, region, head, rest[:end], rest[end:], liveness):
                leaves_gradient = end == forward < len(rest)
                yield f"{region}, with the gradient outside" if leaves_gradient else region, nested


def _calls(*statements: ast.stmt) -> set[str]:
    parts = (part for statement in statements for part in ast.walk(statement))
    return {ast.unparse(part.func) for part in parts if isinstance(part, ast.Call)}


def _hoist(body: Sequence[ast.stmt], liveness: Liveness) -> tuple[list[ast.stmt], list[ast.stmt]]:
    """Sets apart the declarations, the reads, and the flags on them: they can come first."""
    bindings = Counter(name for statement in body for name in liveness.of(statement).assigns)
    declared: set[str] = set()
    head: list[ast.stmt] = []
    for statement in body:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name(call))) if call in HOISTED:
                pass
            case ast.Assign([ast.Attribute(ast.Name(name))]) if name in declared:
                pass
            case ast.FunctionDef(name):
                pass
            case _:
                continue
        if bindings[name] == 1:
            declared.add(name)
            head.append(statement)
    return head, [statement for statement in body if statement not in head]


def _nest(
    variant: Variant,
    region: str,
    head: Sequence[ast.stmt],
    moved: Sequence[ast.stmt],
    tail: Sequence[ast.stmt],
    liveness: Liveness,
) -> Variant | None:
    program, after = variant.program, liveness.of_all(tail)
    live = after.reads | set(program.output_names).difference(after.kills)
    results = [name for name in liveness.of_all(moved).assigns if name in live]
    if "nest_" in program.source:
        return None
    try:
        prefix = parse(_source(*head, *moved), results, program.dtype)
        types = {name: value.type for name, value in prefix.outputs.items()}
        inputs = [name for name in prefix.inputs if name not in prefix.lengths]
        has_helpers = any(isinstance(statement, ast.FunctionDef) for statement in head)
        part = Moved(_source(*moved), types, inputs, has_helpers, program.dtype)
        wrapped = WRAPPERS[region].wrap(part)
        source = "\n".join(filter(None, [_source(*head), *wrapped, _source(*tail)]))
        nested = parse(source, program.output_names, program.dtype)
    except LoadError:  # Something that it holds may stand only at top level, or cannot leave.
        return None
    if _names_a_result(nested, region):
        return None
    taken = {TAKEN: np.array(True)} if region == "if" else {}
    steps = tuple(replace(step, feed={**step.feed, **taken}) for step in variant.steps)
    return replace(variant, program=nested, steps=steps)


def _names_a_result(program: Program, region: str) -> bool:
    """Whether a gradient is taken or cut at one of the region's results.

    A result is a new value, so either would miss the paths inside the region.
    """
    results = set(next(op for op in program.body.ops if op.name == region).results)
    ops = list(program.walk())
    results.update(op.result for op in ops if op.name == "squeeze" and op.operands[0] in results)
    requests = [GradientRequest.of(op) for op in ops if SIGNATURES[op.name].requests_gradient]
    named = {value for request in requests for value in (*request.wrt, *request.no_grad)}
    return any(value in named or value.stop_gradient is not None for value in results)


def _source(*statements: ast.stmt) -> str:
    return "\n".join(map(ast.unparse, statements))
