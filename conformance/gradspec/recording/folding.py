"""Simplifies a helper's syntax once its arguments are known."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Callable
from types import FunctionType
from typing import Any

from gradspec.recording.sources import Definition


class Unfoldable(Exception):
    """A call of a helper cannot be written as one expression."""


def fold(node: Any) -> Any:
    """The node without a choice that literals decide, and with `*(a, b)` spread out."""
    match node:
        case ast.IfExp(test, body, orelse) if (truth := _truth(test)) is not None:
            return body if truth else orelse
        case ast.Call(_, args, keywords):
            node.args = _spread(args)
            node.keywords = [each for keyword in keywords for each in _spread_keyword(keyword)]
        case ast.Tuple(parts) | ast.List(parts):
            node.elts = _spread(parts)
    return node


def is_atom(node: ast.expr) -> bool:
    """Whether an expression computes nothing, and so may be repeated or dropped."""
    return not any(
        isinstance(part, ast.Call | ast.BinOp | ast.Subscript) for part in ast.walk(node)
    )


def bind_arguments(
    helper: FunctionType,
    definition: Definition,
    call: ast.Call,
    expression: Callable[[Any, str], ast.expr],
) -> dict[str, ast.expr]:
    """The expression for each parameter. `expression` writes a default."""
    keywords = {keyword.arg or "": keyword.value for keyword in call.keywords}
    if "" in keywords or any(isinstance(argument, ast.Starred) for argument in call.args):
        raise Unfoldable
    bound = inspect.signature(helper).bind(*call.args, **keywords)
    bound.apply_defaults()
    # A comprehension or a lambda in the helper must not capture a name of the caller's.
    inner = {
        name
        for node in ast.walk(definition)
        if node is not definition and isinstance(node, ast.Lambda | ast.comprehension)
        for name in _names(node.args if isinstance(node, ast.Lambda) else node.target)
    }
    if inner & {*_names(call), *bound.arguments}:
        raise Unfoldable
    given: dict[str, ast.expr] = {}
    for name, value in bound.arguments.items():
        kind = bound.signature.parameters[name].kind
        if kind is inspect.Parameter.VAR_POSITIONAL:
            value = ast.Tuple(list(value), ast.Load())
        elif kind is inspect.Parameter.VAR_KEYWORD:
            value = ast.Dict([ast.Constant(key) for key in value], list(value.values()))
        given[name] = value if isinstance(value, ast.expr) else expression(value, name)
    return given


def returned(
    definition: Definition,
    resolve: Callable[[ast.expr], ast.expr],
    given: dict[str, ast.expr],
    computed: list[ast.expr],
) -> ast.expr:
    """Follow a body to its `return`. What it assigns on the way joins `given` and `computed`."""
    if isinstance(definition, ast.Lambda):
        return resolve(definition.body)
    pending = list(definition.body)
    while pending:
        match pending.pop(0):
            case ast.Expr(ast.Constant()):
                pass
            case ast.Return(value) if value:
                return resolve(value)
            case ast.If(test, body, orelse) if (truth := _truth(resolve(test))) is not None:
                pending[:0] = body if truth else orelse
            case ast.Assign([ast.Name(name)], value):
                given[name] = resolve(value)
                computed.append(given[name])
            case _:
                break
    raise Unfoldable


def _truth(test: ast.expr) -> bool | None:
    if _names(test) or not is_atom(test):
        return None
    match test:
        case ast.Compare(left, [ast.Is() | ast.IsNot() as relation], [ast.Constant(None)]):
            return (ast.literal_eval(left) is None) == isinstance(relation, ast.Is)
    return bool(eval(ast.unparse(test), {"__builtins__": {}}))


def _names(node: ast.AST) -> set[str]:
    parts = list(ast.walk(node))
    parameters = {part.arg for part in parts if isinstance(part, ast.arg)}
    return parameters | {part.id for part in parts if isinstance(part, ast.Name)}


def _spread(parts: list[ast.expr]) -> list[ast.expr]:
    spread: list[ast.expr] = []
    for part in parts:
        match part:
            case ast.Starred(ast.Tuple(inner) | ast.List(inner), ast.Load()):
                spread += inner
            case _:
                spread.append(part)
    return spread


def _spread_keyword(keyword: ast.keyword) -> list[ast.keyword]:
    match keyword:
        case ast.keyword(None, ast.Dict(keys, values)):
            names = [key.value for key in keys if isinstance(key, ast.Constant)]
            if len(names) == len(keys):
                return list(map(ast.keyword, map(str, names), values))
    return [keyword]
