"""Writes nested expressions where the journal has a line for each step, in the same order."""

from __future__ import annotations

import ast
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from gradspec_tools.repro import syntax
from gradspec_tools.repro.reading import Recording
from gradspec_tools.repro.syntax import Block, is_load, loads, name_of, targets

WIDTH = 116
"""It leaves room for names that are longer than their variables."""

COMPUTATIONS = (ast.Call, ast.BinOp, ast.UnaryOp, ast.Compare, ast.Subscript)

DESCRIPTIONS = re.compile(r"[\w.]+(Shape|Spec)")
"""The classes that only describe a tensor, such as `TensorShape`."""


class Inliner:
    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        _multiply_lists(recording.module)
        self.uses = Counter(loads(recording.module))

    def block(self, block: Block, depth: int = 0, contexts: tuple[str, ...] = ()) -> None:
        """`contexts` are those that are open around it in its function."""
        block[:] = self._without_repeated_contexts(block, contexts)
        for statement in block:
            self._descend(statement, depth, contexts)
        self._join_lines(block, depth)
        for statement in block:
            self._use_subscript(statement)
        self._join_lines(block, depth)
        block[:] = map(self._without_unused_targets, block)

    def _join_lines(self, block: Block, depth: int) -> None:
        done: Block = []
        for statement in block:
            self._continue(done, statement)
            if isinstance(statement, ast.ClassDef):
                statement.body = [self._as_method(done, member) for member in statement.body]
            while self._pass_whole(done, statement) or self._inline(done, statement, depth):
                pass
            done.append(statement)
        block[:] = done

    def _descend(self, statement: ast.stmt, depth: int, contexts: tuple[str, ...]) -> None:
        if isinstance(statement, ast.With):
            self.block(statement.body, depth + 1, (*contexts, *map(_context, statement.items)))
            match statement.body:
                case [ast.With(items, body)]:
                    statement.items, statement.body = statement.items + items, body
        elif isinstance(statement, ast.FunctionDef | ast.Try | ast.ClassDef):
            self.block(statement.body, depth + 1)

    def _without_repeated_contexts(self, block: Block, contexts: tuple[str, ...]) -> Block:
        """Join two like `with` blocks in a row, and open one that repeats an enclosing one."""
        joined: Block = []
        for statement in block:
            last = joined[-1] if joined else None
            if not isinstance(statement, ast.With) or any(map(self.uses.get, targets(statement))):
                joined.append(statement)
            elif (context := _context(statement.items[0])) in contexts:
                joined += statement.body
            elif isinstance(last, ast.With) and _context(last.items[0]) == context:
                last.body += statement.body
            else:
                joined.append(statement)
        return joined

    def _use_subscript(self, statement: ast.stmt) -> None:
        """`a = t[0]` for an unpacking of which one part is used, if that reads better."""
        match statement:
            case ast.Assign([ast.List(parts) | ast.Tuple(parts)], value):
                used = [k for k, part in enumerate(parts) if self.uses[name_of(part)]]
                if len(used) == 1 and (len(parts) > 3 or not self._name(name_of(parts[used[0]]))):
                    statement.targets = [parts[used[0]]]
                    statement.value = ast.Subscript(value, ast.Constant(used[0]), ast.Load())

    def _continue(self, done: Block, statement: ast.stmt) -> None:
        """`t = f(x).g()` for `t = f(x)` and then a `t.g()` that gave `t` itself."""
        match done[-1:], statement:
            case [ast.Assign([ast.Name(first) as earlier])], ast.Assign(
                [ast.Name(second) as later]
            ):
                is_same = self.recording.note("same", second) == first
                if is_same and loads(statement).count(first) == 1:
                    syntax.rename(statement, {first: second})
                    earlier.id, later.id = second, first
                    self.uses[first] -= 1
                    self.uses[second] = 1

    def _as_method(self, done: Block, member: ast.stmt) -> ast.stmt:
        """A definition in the class for `forward = staticmethod(f)`."""
        match member:
            case ast.Assign([ast.Name(name)], ast.Call(decorator, [ast.Name(function)])):
                for line in done if self.uses[function] == 1 else ():
                    if isinstance(line, ast.FunctionDef) and line.name == function:
                        line.name, line.decorator_list = name, [decorator]
                        done.remove(line)
                        return line
        return member

    def _pass_whole(self, done: Block, statement: ast.stmt) -> bool:
        """`f(t)` for `[a, b] = t` and then `f([a, b])`."""
        match done[-1:]:
            case [ast.Assign([ast.List(parts) | ast.Tuple(parts) as pattern]) as unpacking]:
                names = list(map(name_of, parts))
                for node in _evaluated(statement):
                    is_repacked = type(node) is type(pattern) and _parts(node) == names
                    if is_repacked and all(self.uses[name] == 1 for name in names):
                        whole = self.recording.variable("results")
                        unpacking.targets = [ast.Name(whole, ast.Store())]
                        syntax.replace(statement, node, ast.Name(whole, ast.Load()))
                        self.uses[whole] = 1
                        return True
        return False

    def _inline(self, done: Block, statement: ast.stmt, depth: int) -> bool:
        """Move a recent line into the statement, if that keeps the order of the calls."""
        order = list(_evaluated(statement))
        for earlier in reversed(done):
            name, value = self._definition(earlier, statement, depth, len(done) == 1)
            places = [k for k, node in enumerate(order) if is_load(node) and name_of(node) == name]
            is_inert = value is not None and not any(map(_computes, _evaluated(value)))
            if value is not None and places and self.uses[name] == 1:
                use = order[places[0]]
                in_order = is_inert or not any(map(_computes, order[: places[0]]))
                width = 4 * depth + _width(statement) + len(ast.unparse(value)) - len(name)
                if in_order and (width <= WIDTH or is_load(getattr(statement, "value", statement))):
                    syntax.replace(statement, use, value)
                    done.remove(earlier)
                    return True
            if not _is_transparent(earlier):
                break
        return False

    def _definition(
        self, line: ast.stmt, user: ast.stmt, depth: int, is_alone: bool
    ) -> tuple[str, ast.expr | None]:
        """The variable that a line sets and its expression, unless it should keep its own line."""
        match line:
            case ast.Assign([ast.Name(name)], value):
                own = self._name(name)
                is_result = is_alone and isinstance(user, ast.Return)
                if own is None or is_result or own in map(self._name, targets(user)):
                    return name, value
            # A function at the top stays a `def`, which is all that Paddle's `to_static` takes.
            case ast.FunctionDef(name, parameters, [ast.Return(ast.expr() as result)]) if depth:
                return name, ast.Lambda(parameters, result)
        return "", None

    def _name(self, variable: str) -> str | None:
        return self.recording.note("name", variable)

    def _without_unused_targets(self, statement: ast.stmt) -> ast.stmt:
        match statement:
            case ast.Assign([target], value) if names := targets(statement):
                unused = {name for name in names if not (self.uses[name] or self._name(name))}
                if unused == names:
                    return ast.Expr(value)
                syntax.rename(target, dict.fromkeys(unused, "_"))
            case ast.With(items):
                for item in items:
                    if item.optional_vars and not self.uses[name_of(item.optional_vars)]:
                        item.optional_vars = None
        return statement


def _multiply_lists(module: ast.Module) -> None:
    """`[a] * 4` for `[a, a, a, a]`."""
    for node in list(ast.walk(module)):
        match node:
            case ast.List([ast.Name(name) as first, _, _, _, *_], ast.Load()):
                if set(_parts(node)) == {name}:
                    one, count = ast.List([first], ast.Load()), ast.Constant(len(node.elts))
                    syntax.replace(module, node, ast.BinOp(one, ast.Mult(), count))


def _context(item: ast.withitem) -> str:
    return ast.unparse(item.context_expr)


def _parts(node: Any) -> list[str]:
    return list(map(name_of, node.elts))


def _width(statement: ast.stmt) -> int:
    return len(ast.unparse(ast.fix_missing_locations(statement)).partition("\n")[0])


def _evaluated(node: ast.AST) -> Iterator[ast.AST]:
    """The expressions that a line evaluates exactly once, in the order in which they finish."""
    children: list[Any]
    match node:
        case ast.Assign(assigned, value):
            children = [value, *assigned]
        case ast.With(items):
            children = [items[0].context_expr]
        case ast.Dict(keys, values):
            children = [each for pair in zip(keys, values, strict=True) for each in pair if each]
        case ast.Lambda() | ast.ListComp() | ast.GeneratorExp() | ast.IfExp() | ast.BoolOp():
            children = []
        case ast.stmt() if not isinstance(node, ast.Expr | ast.Return):
            children = []
        case _:
            children = list(ast.iter_child_nodes(node))
    for child in children:
        yield from _evaluated(child)
    yield node


def _computes(node: ast.AST) -> bool:
    """Whether it may run the engine. An expression of NumPy's and literals alone does not."""
    if isinstance(node, ast.ListComp | ast.GeneratorExp | ast.IfExp | ast.BoolOp):
        return True
    if isinstance(node, ast.Call) and DESCRIPTIONS.fullmatch(ast.unparse(node.func)):
        return False
    names = {name_of(part) for part in ast.walk(node)} if isinstance(node, COMPUTATIONS) else set()
    return not names <= {"", "np", "slice"}


def _is_transparent(line: ast.stmt) -> bool:
    """Whether an earlier line may move past it."""
    if isinstance(line, ast.Assign) and targets(line):
        return not loads(line) and not any(map(_computes, _evaluated(line)))
    return isinstance(line, ast.FunctionDef)
