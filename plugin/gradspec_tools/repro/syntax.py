"""What the passes share: walks over a recording's syntax tree.

A variable such as `_7` is set once, and has its final name only after the last pass. Two kinds of
group stand in the tree as `if "LABEL":`. One holds a phase's lines. The other holds a function
that the engine called, with a definition for each of those calls, which is a trace.
"""

from __future__ import annotations

import ast
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeAlias

from gradspec.recording.journal import is_variable

Block: TypeAlias = list[ast.stmt]

NAME_FIELDS = {ast.Name: "id", ast.arg: "arg", ast.FunctionDef: "name", ast.ClassDef: "name"}


class NoScript(Exception):
    """No script can be written for an item. The message says why."""


def statements(source: str) -> Block:
    return ast.parse(textwrap.dedent(source)).body


def verbatim(text: str) -> ast.expr:
    """Text that is printed as it stands, which is how a comment gets into the tree."""
    return ast.Name(text, ast.Load())


def group(label: str) -> ast.If:
    return ast.If(ast.Constant(label), [], [])


def label_of(node: ast.AST) -> str | None:
    match node:
        case ast.If(ast.Constant(str(label))):
            return label
    return None


def is_traced(node: ast.AST) -> bool:
    """Whether it is the group of a function's traces, whose label is the function's variable."""
    return is_variable(label_of(node) or "")


def blocks(node: ast.AST) -> list[Block]:
    """Every list of statements in a tree, each before those inside it."""
    found = (getattr(part, field, None) for part in ast.walk(node) for field in ("body", "orelse"))
    return [block for block in found if isinstance(block, list)]


def rewrite_blocks(node: ast.AST, rewrite: Callable[[ast.stmt], Iterable[ast.stmt]]) -> None:
    """Replace each statement, innermost first, by those that `rewrite` gives for it."""
    for block in reversed(blocks(node)):
        block[:] = [new for statement in block for new in rewrite(statement)]


def name_of(node: ast.AST) -> str:
    """The name that a node uses or binds, or the empty text."""
    return str(getattr(node, NAME_FIELDS[type(node)])) if type(node) in NAME_FIELDS else ""


def is_load(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)


def loads(node: ast.AST) -> list[str]:
    """The variable of each use in a tree."""
    return [name for part in ast.walk(node) if is_load(part) and is_variable(name := name_of(part))]


def stores(node: ast.AST) -> set[str]:
    """The variables that are set anywhere in a tree."""
    names = {label_of(part) or name_of(part) for part in ast.walk(node) if not is_load(part)}
    return set(filter(is_variable, names))


def targets(statement: ast.stmt) -> set[str]:
    """The variables that a statement sets for those that follow it."""
    match statement:
        case ast.Assign([target]):
            return stores(target)
        case ast.With(items):
            return {name for item in items for name in stores(item)}
    return set(filter(is_variable, [label_of(statement) or name_of(statement)]))


def leaves(block: Block) -> Iterator[ast.stmt]:
    """The statements of one scope, with each `with` and each phase before those that it holds."""
    for statement in block:
        yield statement
        if isinstance(statement, ast.With | ast.If) and not is_traced(statement):
            yield from leaves(statement.body)


def rename(node: ast.AST, names: Mapping[str, str]) -> None:
    for part in ast.walk(node):
        if name_of(part) in names:
            setattr(part, NAME_FIELDS[type(part)], names[name_of(part)])
        elif isinstance(part, ast.If) and (label := label_of(part)) in names:
            part.test = ast.Constant(names[str(label)])


def replace(tree: ast.AST, old: ast.AST, new: ast.AST) -> None:
    for parent in ast.walk(tree):
        for field, value in ast.iter_fields(parent):
            if value is old:
                setattr(parent, field, new)
                return
            if isinstance(value, list) and old in value:
                value[value.index(old)] = new
                return
