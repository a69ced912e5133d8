"""Makes every small mechanical change to a module's source, one at a time."""

from __future__ import annotations

import ast
import copy
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from types import CodeType

OTHER_OPERATORS: dict[type[ast.AST], tuple[type, ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div,),
    ast.Div: (ast.Mult,),
    ast.FloorDiv: (ast.Mod,),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.BitXor: (ast.BitOr,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
}


@dataclass(frozen=True)
class Mutant:
    name: str
    """`OWNER: OLD -> NEW`. It has no line number, so that it outlasts edits elsewhere."""
    module: str
    lines: range | None
    """The change can act only where one of these lines runs. None if it acts on import."""
    tree: ast.Module
    path: tuple[ast.AST, ...]
    """From the module down to the node that is replaced."""
    replacement: ast.AST

    def compile(self, file: str) -> CodeType:
        mutated = _replaced(self.path, self.replacement)
        assert isinstance(mutated, ast.Module)
        return compile(ast.fix_missing_locations(mutated), file, "exec")


def mutants_of(module: str, source: str) -> Iterator[Mutant]:
    tree = ast.parse(source)
    seen: Counter[str] = Counter()
    for path in _paths((tree,)):
        for replacement in _replacements(path):
            # A number or a name alone would not say where it stands.
            shown = path[-2:] if isinstance(path[-1], ast.Constant | ast.Name) else path[-1:]
            old, new = _first_line(shown[0]), _first_line(_replaced(shown, replacement))
            name = f"{_owner(path)}: {old} -> {new}"
            seen[name] += 1
            if seen[name] > 1:
                name += f" ({seen[name]})"
            yield Mutant(name, module, _lines(path), tree, path, replacement)


def _paths(path: tuple[ast.AST, ...]) -> Iterator[tuple[ast.AST, ...]]:
    """The way to every node, but for types, and for checks that a sound engine never fails."""
    yield path
    node = path[-1]
    types = [getattr(node, field, None) for field in ("annotation", "returns")]
    if isinstance(node, ast.AnnAssign) and ast.unparse(node.annotation) == "TypeAlias":
        return
    if isinstance(node, ast.keyword) and node.arg == "strict":
        return
    for child in ast.iter_child_nodes(node):
        if child not in types and not isinstance(child, ast.Raise | ast.Assert):
            yield from _paths((*path, child))


def _replacements(path: tuple[ast.AST, ...]) -> Iterator[ast.AST]:
    node = path[-1]
    yield from _changed_expressions(node)
    match path:
        case (*_, ast.If(test) | ast.IfExp(test), _) if node is test:
            yield from (ast.Constant(True), ast.Constant(False))
        case (*_, ast.Expr(ast.Call()) | ast.AugAssign() | ast.Continue()):
            yield ast.Pass()
        case (*_, ast.Assign([ast.Subscript() | ast.Attribute()])):
            yield ast.Pass()


def _changed_expressions(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.BoolOp(_, operands):
            yield from operands
        case ast.BinOp(left, operator, right):
            for other in OTHER_OPERATORS.get(type(operator), ()):
                yield ast.BinOp(left, other(), right)
            yield from (left, right)
        case ast.Compare(left, operators, operands):
            for k, operator in enumerate(operators):
                for other in OTHER_OPERATORS[type(operator)]:
                    yield ast.Compare(
                        left, [*operators[:k], other(), *operators[k + 1 :]], operands
                    )
        case ast.Call(ast.Name("tuple")):  # A list does as well.
            pass
        case ast.Call():
            yield from _changed_calls(node)


def _changed_calls(call: ast.Call) -> Iterator[ast.AST]:
    """A call gives its receiver or its first operand, or has its first two operands swapped."""
    operands = [x for x in call.args if not isinstance(x, ast.Constant | ast.Starred)]
    if isinstance(call.func, ast.Attribute) and not _is_library(call.func.value):
        yield call.func.value
    elif operands:
        yield operands[0]
    if len(operands) > 1:
        first, second = operands[:2]
        swapped = {first: second, second: first}
        yield ast.Call(call.func, [swapped.get(x, x) for x in call.args], call.keywords)


def _is_library(node: ast.AST) -> bool:
    return ast.unparse(node).partition(".")[0] in ("torch", "functional", "aten", "math", "np")


def _replaced(path: tuple[ast.AST, ...], replacement: ast.AST) -> ast.AST:
    """A copy of the first node of `path`, with `replacement` in place of the last."""
    if len(path) == 1:
        return replacement
    parent, old, new = copy.copy(path[0]), path[1], _replaced(path[1:], replacement)
    for field, value in ast.iter_fields(parent):
        if isinstance(value, list):
            setattr(parent, field, [new if item is old else item for item in value])
        elif value is old:
            setattr(parent, field, new)
    return parent


def _first_line(node: ast.AST) -> str:
    return ast.unparse(ast.fix_missing_locations(node)).partition("\n")[0]


def _owner(path: tuple[ast.AST, ...]) -> str:
    """The top-level definition that holds a node, and its key if that is a table."""
    match path[1:]:
        case (ast.FunctionDef(name) | ast.ClassDef(name), *_):
            return name
        case (ast.AnnAssign(target), ast.Dict(keys, values), entry, *_) if entry in values:
            key = keys[values.index(entry)]
            return f"{ast.unparse(target)}[{ast.unparse(key) if key else '**'}]"
        case (ast.AnnAssign(target) | ast.Assign([target]), *_):
            return ast.unparse(target)
    return "module"


def _lines(path: tuple[ast.AST, ...]) -> range | None:
    in_body = any(
        isinstance(outer, ast.Lambda)
        or (isinstance(outer, ast.FunctionDef) and inner in outer.body)
        for outer, inner in pairwise(path)
    )
    if not in_body:
        return None
    unit = next(node for node in reversed(path) if isinstance(node, ast.stmt | ast.Lambda))
    return range(unit.lineno, (unit.end_lineno or unit.lineno) + 1)
