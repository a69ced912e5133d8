"""How many calls inlining a helper will take, so that too many are refused before the work."""

from __future__ import annotations

import ast

from gradspec import limits
from gradspec.language.liveness import is_unroll, sure_trips
from gradspec.language.terms import Helper


class CallCounts:
    def __init__(self) -> None:
        self._known: dict[ast.FunctionDef, int] = {}

    def least(self, helper: Helper, depth: int = 0) -> int:
        """A lower bound on the calls that one call of `helper` comes to, itself included."""
        node = helper.node
        if node not in self._known and depth < limits.MAX_DEPTH:
            self._known[node] = 0  # Recursion is refused where it is lowered.
            own = {argument.arg for argument in node.args.args}
            own.update(part.name for part in ast.walk(node) if isinstance(part, ast.FunctionDef))
            self._known[node] = 1 + sum(
                times * self.least(callee, depth + 1)
                for name, times in _calls(node)
                if name not in own and isinstance(callee := helper.scope.find(name), Helper)
            )
        return self._known.get(node, 0)


def _calls(helper: ast.FunctionDef) -> list[tuple[str, int]]:
    """Each name that the helper's own statements call, with how often they are sure to."""
    calls = []
    pending: list[tuple[ast.AST, int]] = [(statement, 1) for statement in helper.body]
    while pending:
        node, times = pending.pop()
        match node:
            case ast.FunctionDef():
                continue
            case ast.For() if is_unroll(node):
                times *= sure_trips(node)
            case ast.Call(ast.Name(name)):
                calls.append((name, times))
        pending += [(child, times) for child in ast.iter_child_nodes(node)]
    return calls
