"""A source as a tree whose expressions have types, and the means to change such a tree."""

from __future__ import annotations

import ast
import copy
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

from gradspec.ir.graph import Value
from gradspec.ir.table import SIGNATURES
from gradspec.ir.types import Type
from gradspec.language.declarations import DECLARATIONS
from gradspec.language.statements import Lowering
from gradspec.language.terms import Term
from gradspec_tools.fuzz.sample import Sample

Node = TypeVar("Node", bound=ast.AST)
Changes: TypeAlias = Mapping[Any, ast.AST | Sequence[ast.AST]]
"""What takes the place of some nodes. A node of a list may give way to several, or to none."""

EFFECTS = frozenset(
    {name for name, op in SIGNATURES.items() if op.writes or op.reads_data} | {"append_backward"}
)
"""The calls that matter though nothing reads their results."""


class TypedTree:
    """A sample's source, with what the front end found out about it."""

    def __init__(self, sample: Sample) -> None:
        self.tree = ast.parse(sample.source)
        self.dtype = sample.dtype
        self.inputs = {name: value.type for name, value in sample.program.inputs.items()}
        self.helpers = {f.name: f for f in ast.walk(self.tree) if isinstance(f, ast.FunctionDef)}
        typing = _Typing(sample.dtype)
        typing.program(self.tree, sample.program.output_names, sample.source)
        self.types = typing.types
        """The type of each expression that gives a value. A literal operand has none."""

    def statements(self) -> Iterator[tuple[ast.stmt, list[ast.stmt]]]:
        """Each with the rest of its block. Outer and late ones come first: less depends on them."""
        for node in ast.walk(self.tree):
            for block in getattr(node, "body", []), getattr(node, "orelse", []):
                for index in reversed(range(len(block))):
                    yield block[index], block[index + 1 :]

    def calls_of(self, helper: ast.FunctionDef) -> list[ast.Call]:
        return [call for call in calls_in(self.tree) if callee(call) == helper.name]

    def spelling(self, type: Type) -> ast.expr:
        dtype = "float" if type.dtype == self.dtype else type.dtype
        return expression(dtype + (str(list(type.shape)) if type.shape else ""))


class _Typing(Lowering):
    def __init__(self, float_dtype: str) -> None:
        super().__init__(float_dtype)
        self.types: dict[ast.AST, Type] = {}

    def evaluate(self, node: ast.expr) -> Term:
        term = super().evaluate(node)
        if isinstance(term, Value):
            self.types[node] = term.type
        return term


def changed(node: Node, changes: Changes) -> Node:
    """A copy with the changes. It has `pass` in the bodies that would be empty, and only there."""
    result = copy.copy(node)
    for field, held in ast.iter_fields(node):
        if isinstance(held, list):
            items = [new for item in held for new in _each(item, changes)]
            items = [item for item in items if not isinstance(item, ast.Pass)]
            setattr(result, field, items or ([ast.Pass()] if field == "body" else []))
        elif isinstance(held, ast.AST):
            setattr(result, field, *_each(held, changes))
    return result


def _each(node: ast.AST, changes: Changes) -> Sequence[ast.AST]:
    if node not in changes:
        return [changed(node, changes) if node._fields else node]
    new = changes[node]
    return [new] if isinstance(new, ast.AST) else new


def renaming(nodes: Iterable[ast.AST], values: Mapping[str, ast.expr]) -> dict[ast.AST, ast.AST]:
    """The changes that put these expressions where `nodes` read these names."""
    reads = (name for name in name_nodes(*nodes) if isinstance(name.ctx, ast.Load))
    return {name: values[name.id] for name in reads if name.id in values}


def substituted(nodes: Sequence[ast.stmt], values: Mapping[str, ast.expr]) -> list[ast.stmt]:
    changes = renaming(nodes, values)
    return [changed(node, changes) for node in nodes]


def expression(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def assignment(name: str, value: ast.expr) -> ast.stmt:
    return ast.Assign([ast.Name(name, ast.Store())], value, lineno=0)


def calls_in(node: ast.AST) -> Iterator[ast.Call]:
    return (part for part in ast.walk(node) if isinstance(part, ast.Call))


def callee(node: ast.AST) -> str | None:
    match node:
        case ast.Call(ast.Name(name)):
            return name
    return None


def is_declaration(node: ast.AST) -> bool:
    return callee(node) in DECLARATIONS


def name_nodes(*nodes: ast.AST) -> list[ast.Name]:
    """The names that are not called."""
    parts = [part for node in nodes for part in ast.walk(node)]
    called = {part.func for part in parts if isinstance(part, ast.Call)}
    return [part for part in parts if isinstance(part, ast.Name) and part not in called]


def bound_by(*nodes: ast.AST) -> list[str]:
    """The names that are assigned, updated at an index or flagged."""
    names = []
    for part in (part for node in nodes for part in ast.walk(node)):
        match part:
            case (
                ast.Name(name, ast.Store())
                | ast.Subscript(ast.Name(name), _, ast.Store())
                | ast.Attribute(ast.Name(name), _, ast.Store())
            ):
                names.append(name)
    return list(dict.fromkeys(names))


def header_of(statement: ast.stmt) -> list[ast.AST]:
    """Its parts that are no statements."""
    return [part for part in ast.iter_child_nodes(statement) if not isinstance(part, ast.stmt)]


def without_dead_code(tree: ast.Module, outputs: Collection[str]) -> ast.Module:
    """Drops the statements that have no effect, and bind nothing that the others read."""
    statements = [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]
    headers = {node: header_of(node) for node in statements}
    mentions = {
        node: {name.id for part in parts for name in ast.walk(part) if isinstance(name, ast.Name)}
        for node, parts in headers.items()
    }
    gives = {node: set(bound_by(*parts)) for node, parts in headers.items()}
    acting = set(EFFECTS)
    for helper in (node for node in statements if isinstance(node, ast.FunctionDef)):
        if not acting.isdisjoint(map(callee, calls_in(helper))):
            acting.add(helper.name)
    needed, kept = set(outputs), set[ast.stmt]()

    def keep(node: ast.stmt) -> bool:
        """Whether any of it matters. The names that this part mentions are needed from now on."""
        if isinstance(node, ast.FunctionDef) and node.name not in needed:
            return False
        children = [part for part in ast.iter_child_nodes(node) if isinstance(part, ast.stmt)]
        inner = [keep(child) for child in reversed(children)]
        is_read = not children and (isinstance(node, ast.Return) or gives[node] & needed)
        if any(inner) or is_read or mentions[node] & acting or isinstance(node, ast.FunctionDef):
            needed.update(mentions[node])
            kept.add(node)
        return node in kept

    size = -1
    while size < len(needed):  # A loop may read a name that a later statement binds.
        size = len(needed)
        for node in reversed(tree.body):
            keep(node)
    return changed(tree, {node: [] for node in statements if node not in kept})


def counted_loop(node: ast.AST) -> tuple[str, ast.expr] | None:
    """The counter and the bound of a `while` that counts up to what its body leaves alone."""
    match node:
        case ast.While(test, [*body, ast.AugAssign(ast.Name(name), ast.Add(), ast.Constant(1))]):
            while isinstance(test, ast.BinOp) and isinstance(test.op, ast.BitAnd):
                test = test.left
            match test:
                case ast.Compare(ast.Name(counter), [ast.Lt()], [bound]) if counter == name:
                    fixed = {name.id for name in name_nodes(test)}
                    return (counter, bound) if fixed.isdisjoint(bound_by(*body)) else None
    return None


def uncounted_loops(tree: ast.Module) -> int:
    """How many loops it has that may never end."""
    return sum(isinstance(node, ast.While) and not counted_loop(node) for node in ast.walk(tree))
