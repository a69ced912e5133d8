"""The ways in which a program's source can be made simpler. Many give no valid program."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

DECLARATIONS = ("data", "parameter", "variable", "reader")
SMOOTH = ("sin", "cos", "tanh", "sigmoid", "exp", "square", "gelu")
EFFECTS = frozenset({"assign", "minimize", "append_backward", "batch_norm", "read"})
FLOAT_PREFIXES = ("x", "z", "v", "w", "s", "a", "b")
"""How the generator starts the names of float inputs, states and intermediate values."""

Edit = Callable[[ast.Module], Iterator[str]]
"""Yields edited sources, and leaves the tree as it was."""


def without_dead_code(source: str, outputs: Iterable[str]) -> str:
    """Drops the statements that have no effect, and bind nothing that the others read."""
    tree, needed, lines = ast.parse(source), {*outputs, *EFFECTS}, source.splitlines()
    # A statement is one line, and words are quicker to find there than in the tree.
    reads = [set(re.findall(r"\w+", line)) for line in lines]
    gives = [
        set(re.findall(r"(?<![.\w])\w+", re.split(r" \+?= ", line)[0])) | (words & EFFECTS)
        for line, words in zip(lines, reads, strict=True)
    ]

    def prune(block: list[ast.stmt], *, remove: bool) -> bool:
        """Whether any of it matters. The names that this part reads are needed from now on."""
        kept = []
        for node in reversed(block):
            inner = [prune(getattr(node, part, []), remove=remove) for part in ("body", "orelse")]
            own = (
                reads[node.lineno - 1] & EFFECTS
                if hasattr(node, "body")
                else gives[node.lineno - 1]
            )
            if any(inner) or own & needed:
                needed.update(reads[node.lineno - 1])
                kept.append(node)
        if remove:
            block[:] = reversed(kept)
        return bool(kept)

    size = 0
    while size < len(needed):  # A loop may read a name that a later statement binds.
        size = len(needed)
        prune(tree.body, remove=False)
    prune(tree.body, remove=True)
    return _text(tree)


def drop_statements(tree: ast.Module) -> Iterator[str]:
    for block, index in _places(tree):
        if not isinstance(block[index], ast.Pass):
            with _spliced(block, index, []):
                yield _text(tree)


def open_regions(tree: ast.Module) -> Iterator[str]:
    """A region gives way to its body, and a `while` to a `for`."""
    for block, index in _places(tree):
        bodies: list[list[ast.stmt]] = []
        match block[index]:
            case ast.If(body=body, orelse=orelse):
                bodies = [body, orelse]
            case ast.For(ast.Name(counter), body=body):
                bodies = [_statements(_substituted(body, {counter: first})) for first in ("0", "1")]
            case ast.With([ast.withitem(ast.Call(args=wholes), ast.expr() as shards)], body):
                names = zip(_names(shards), map(ast.unparse, wholes), strict=True)
                bodies = [_statements(_substituted(body, dict(names)))]
            case ast.While(test, [*body, ast.AugAssign()]) if bound := _bound_of(test):
                loop: Any = _statements(f"for {bound[0]} in range({bound[1]}): pass")[0]
                loop.body = body
                bodies = [body, [loop]]
        for body in bodies:
            with _spliced(block, index, body):
                yield _text(tree)


def cut_values(tree: ast.Module) -> Iterator[str]:
    """An assignment takes an input, so that all which it needed may be dead."""
    for block, index in _places(tree):
        match block[index]:
            case ast.Assign([ast.Name(name)], value) if not _is_declaration(value):
                for other in _inputs(tree):
                    with _spliced(block, index, _statements(f"{name} = {other}")):
                        yield _text(tree)


def bypass_values(tree: ast.Module) -> Iterator[str]:
    """An assignment goes, and its value or one of its operands stands where its name was read."""
    for block, index in _places(tree):
        match block[index]:
            case ast.Assign([ast.Name(name)], value) if _is_declaration(value):
                stand_ins = _inputs(tree)
            case ast.Assign([ast.Name(name)], value):
                stand_ins = [*_names(value), f"({ast.unparse(value)})"]
            case _:
                continue
        rest = block[index + 1 :]
        end = next((k for k, node in enumerate(rest) if name in _bound(node)), len(rest))
        readers, later = rest[:end], rest[end:]
        for other in stand_ins:
            new = _substituted(readers, {name: other})
            match later:
                case [ast.Assign(targets, value), *others]:
                    again = _substituted([ast.Expr(value)], {name: other})
                    new = f"{new}\n{ast.unparse(targets[0])} = {again}"
                case [_, *_]:  # A region binds the name again, and needs it to start from.
                    break
                case _:
                    others = []
            with _spliced(block, slice(index, None), [*_statements(new), *others]):
                yield _text(tree)


def drop_items(tree: ast.Module) -> Iterator[str]:
    """Drops one of a gradient's results or targets, a keyword, or a split tensor."""
    for node in list(ast.walk(tree)):
        match node:
            case ast.Assign(
                [ast.Tuple(left)], ast.Call(args=[_, ast.List(right)]) | ast.Tuple(right)
            ) | ast.withitem(ast.Call(args=right), ast.Tuple(left)) if len(left) > 1:
                for index in range(len(left)):
                    with _spliced(left, index, []), _spliced(right, index, []):
                        yield _text(tree)
            case ast.Call(keywords=keywords) if not _is_declaration(node):
                for index in range(len(keywords)):
                    with _spliced(keywords, index, []):
                        yield _text(tree)


def simplify_expressions(tree: ast.Module) -> Iterator[str]:
    inputs = _inputs(tree)
    for holder, key in list(_operands(tree)):
        node = holder[key]
        for text in dict.fromkeys(_simpler(node, inputs)):
            holder[key] = ast.parse(text, mode="eval").body
            source = _text(tree)
            holder[key] = node
            yield source


def flatten_inputs(tree: ast.Module) -> Iterator[str]:
    """An input gets a lower rank or a static shape. The caller cuts the feeds to fit."""
    source = _text(tree)
    for found in re.finditer(r"data\(float\[(.*)\]\)", source):
        types = ["float"]
        if "," in found[1]:
            types.append("float[2]")
        if "None" in found[1]:
            types.append("float[3, 2]")
        for type in types:
            yield f"{source[: found.start()]}data({type}){source[found.end() :]}"


BOLD: tuple[Edit, ...] = (drop_items, open_regions, drop_statements, cut_values)
"""The edits that give few candidates, each of which may leave much of the program dead."""
FINE: tuple[Edit, ...] = (bypass_values, simplify_expressions, flatten_inputs)


def terminates(tree: ast.Module) -> bool:
    """Each `while` still counts up to a bound that its body leaves alone."""
    for node in ast.walk(tree):
        if isinstance(node, ast.While):
            *body, last = node.body
            bound = _bound_of(node.test)
            if not bound or ast.unparse(last) != f"{bound[0]} += 1":
                return False
            if any(_bound(statement).intersection(bound) for statement in body):
                return False
    return True


def _bound_of(test: ast.expr) -> tuple[str, str] | None:
    """The counter and its bound, in `k < n` or `(k < n) & ...`."""
    match test:
        case ast.BinOp(left, ast.BitAnd()):
            return _bound_of(left)
        case ast.Compare(ast.Name(counter), [ast.Lt()], [ast.Name() | ast.Constant() as bound]):
            return counter, ast.unparse(bound)
    return None


def _simpler(node: ast.expr, inputs: Sequence[str]) -> Iterator[str]:
    match node:
        case ast.Name("n"):
            yield from ("1", "2", "0")
        case ast.Name(name):
            if name.startswith(FLOAT_PREFIXES):
                yield "2.0"
        case ast.Constant(int(count)):
            yield from map(str, range(1, min(count, 3)))
        case ast.Constant():
            pass
        case _:
            yield from _names(node)[:3]
            children = (child for child in ast.iter_child_nodes(node) if _is_operand(child, node))
            yield from map(ast.unparse, children)
            is_index = re.match(r"array_length|\w+ %", ast.unparse(node))
            yield from ["0", "1"] if is_index else [*inputs[:1], "2.0"]
    match node:
        case ast.Call(ast.Name(name), [ast.Name(operand)]) if name in SMOOTH:
            yield f"{operand} * {operand}"
        case ast.Call(ast.Name("adam" | "momentum"), [rate, *_]):
            yield f"sgd({ast.unparse(rate)})"
        case ast.Compare():
            yield "True"


def _operands(node: ast.AST) -> Iterator[tuple[Any, str | int]]:
    """Where each evaluated expression is held, outermost first: a dict or a list, and a key."""
    for field, held in ast.iter_fields(node):
        for index, child in enumerate(held) if isinstance(held, list) else [(None, held)]:
            if not isinstance(child, ast.AST) or _is_declaration(child):
                continue
            if isinstance(child, ast.expr) and _is_operand(child, node):
                if not isinstance(node, ast.Expr | ast.withitem | ast.For | ast.AugAssign):
                    yield (vars(node), field) if index is None else (held, index)
                if isinstance(child, ast.List) and not _names(child):
                    continue
            yield from _operands(child)


def _is_operand(child: ast.AST, parent: ast.AST) -> bool:
    stored = isinstance(getattr(child, "ctx", None), ast.Store)
    is_syntax = stored or isinstance(child, ast.Slice) or child is getattr(parent, "func", None)
    return isinstance(child, ast.expr) and not is_syntax


def _is_declaration(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func) in DECLARATIONS


def _inputs(tree: ast.Module) -> list[str]:
    return re.findall(r"(?m)^(\w+) = data\(float", ast.unparse(tree))


def _names(*nodes: ast.AST) -> list[str]:
    """The names of values, not those of functions or types."""
    parts = [part for node in nodes for part in ast.walk(node)]
    functions = [part.func for part in parts if isinstance(part, ast.Call)]
    names = (part.id for part in parts if isinstance(part, ast.Name) and part not in functions)
    return [name for name in dict.fromkeys(names) if name != "float"]


def _bound(node: ast.stmt) -> set[str]:
    """The names that it assigns or flags."""
    stored = (part for part in ast.walk(node) if isinstance(getattr(part, "ctx", None), ast.Store))
    return set(_names(*stored))


def _blocks(tree: ast.Module) -> Iterator[list[ast.stmt]]:
    for node in ast.walk(tree):
        yield from filter(None, (getattr(node, "body", None), getattr(node, "orelse", None)))


def _places(tree: ast.Module) -> list[tuple[list[ast.stmt], int]]:
    """Outer blocks first, and in each the last statement first, since less depends on it."""
    return [(block, index) for block in _blocks(tree) for index in reversed(range(len(block)))]


@contextmanager
def _spliced(items: list[Any], index: int | slice, new: Sequence[Any]) -> Iterator[None]:
    before = list(items)
    items[index if isinstance(index, slice) else slice(index, index + 1)] = new
    try:
        yield
    finally:
        items[:] = before


def _statements(source: str) -> list[ast.stmt]:
    return ast.parse(source).body


def _substituted(body: list[ast.stmt], texts: dict[str, str]) -> str:
    source = ast.unparse(ast.Module(body, []))
    return re.sub(r"\w+", lambda word: texts.get(word[0], word[0]), source)


def _text(tree: ast.Module) -> str:
    """The source, with no tuples of one, and with `pass` only where an edit emptied a body."""
    source = re.sub(r"(?m)^( *\w+), = \((.*),\)$", r"\1 = \2", ast.unparse(tree))
    source = re.sub(r"(?m)^( *\w+), = (grad\(.*?, )\[(\w+)\]", r"\1 = \2\3", source)
    source = re.sub(r"(?m)^( *)else:\n\1    pass$(?!\n\1 )", "pass", source)
    lines = [line for line in source.splitlines() if line.strip() != "pass"]
    filled = []
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        indent = " " * (len(line) - len(line.lstrip()) + 4)
        is_empty = line.endswith(":") and not following.startswith(indent)
        filled += [line, f"{indent}pass"] if is_empty else [line]
    return "\n".join(filled)
