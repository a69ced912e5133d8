"""Which names a statement reads and assigns: what decides a region's results and carries."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple


class Usage(NamedTuple):
    reads: frozenset[str] = frozenset()
    """Names whose earlier value it may read."""
    kills: frozenset[str] = frozenset()
    """Names that it assigns on every path."""
    assigns: tuple[str, ...] = ()
    """Names that it assigns on some path, in source order."""


def _stored(nodes: Iterable[ast.AST]) -> Iterator[str]:
    for node in nodes:
        for part in ast.walk(node):
            match part:
                case ast.Name(name, ast.Store()) | ast.Subscript(ast.Name(name), _, ast.Store()):
                    yield name


def is_unroll(node: ast.For) -> bool:
    return isinstance(node.iter, ast.Call) and getattr(node.iter.func, "id", "") == "unroll"


class Liveness:
    def __init__(self, tree: ast.Module) -> None:
        self._usages: dict[ast.stmt, Usage] = {}
        # A helper reads its free names where it is called, so naming it counts as reading them.
        helpers = list(_helpers(tree.body))
        self._free = {node.name: frozenset[str]() for node in helpers}
        free = dict(self._free)
        for node in reversed(helpers):  # An inner helper before the one that it stands in.
            body = self.of_all(node.body)
            reads = body.reads.union(*(free[inner.name] for inner in _helpers(node.body)))
            free[node.name] |= reads.difference(body.assigns, (a.arg for a in node.args.args))
            free[node.name] |= self.reads(*node.decorator_list)  # A rule is lowered with each call.
        self._free = free
        self._usages.clear()

    def _loaded(self, node: ast.AST) -> Iterator[str]:
        """The names in `node` that are read. Calling the op `mean` reads no value of that name."""
        called = set()
        for part in ast.walk(node):
            if isinstance(part, ast.Call):
                called.add(part.func)
            is_op = part in called and getattr(part, "id", "") not in self._free
            if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Load) and not is_op:
                yield part.id

    def reads(self, *nodes: ast.AST) -> frozenset[str]:
        names = {name for node in nodes for name in self._loaded(node)}
        pending = list(names & self._free.keys())
        while pending:
            new = self._free.get(pending.pop(), frozenset()) - names
            names |= new
            pending += new
        return frozenset(names)

    def of_all(self, statements: Sequence[ast.stmt]) -> Usage:
        reads: set[str] = set()
        kills: set[str] = set()
        assigns: dict[str, None] = {}
        for usage in map(self.of, statements):
            reads |= usage.reads - kills
            kills |= usage.kills
            assigns.update(dict.fromkeys(usage.assigns))
        return Usage(frozenset(reads), frozenset(kills), tuple(assigns))

    def of(self, node: ast.stmt) -> Usage:
        if node not in self._usages:
            self._usages[node] = self._usage(node)
        return self._usages[node]

    def after_regions(
        self, statements: Sequence[ast.stmt], live_out: Iterable[str]
    ) -> dict[ast.stmt, frozenset[str]]:
        """For each compound statement, the names that are read after it."""
        compound = sum(isinstance(node, _COMPOUND) for node in statements)
        live, after = set(live_out), dict[ast.stmt, frozenset[str]]()
        for node in reversed(statements):
            if len(after) == compound:
                break
            if isinstance(node, _COMPOUND):
                after[node] = frozenset(live)
            usage = self.of(node)
            live -= usage.kills
            live |= usage.reads
        return after

    def _usage(self, node: ast.stmt) -> Usage:
        match node:
            case ast.If(test=test):
                then, otherwise = self.of_all(node.body), self.of_all(node.orelse)
                reads = self.reads(test) | then.reads | otherwise.reads
                assigns = tuple(dict.fromkeys(then.assigns + otherwise.assigns))
                return Usage(reads, then.kills & otherwise.kills, assigns)
            case ast.While(test=test):
                body = self.of_all(node.body)
                return Usage(self.reads(test) | body.reads, assigns=body.assigns)
            case ast.For(target=target, iter=count):
                usage = self._headed([count], [target], node.body)
                return usage if sure_trips(node) else usage._replace(kills=frozenset())
            case ast.With(items=items):
                targets = [item.optional_vars for item in items if item.optional_vars]
                return self._headed([item.context_expr for item in items], targets, node.body)
            case ast.FunctionDef(name=name):
                reads = self.reads(*node.decorator_list, *node.args.defaults)
                return Usage(reads, frozenset([name]), (name,))
        stored = tuple(dict.fromkeys(_stored([node])))
        updated = stored if isinstance(node, ast.AugAssign) else ()
        return Usage(self.reads(node).union(updated), frozenset(stored), stored)

    def _headed(
        self, header: Sequence[ast.expr], targets: Sequence[ast.expr], body: Sequence[ast.stmt]
    ) -> Usage:
        bound, inner = tuple(_stored(targets)), self.of_all(body)
        reads = self.reads(*header) | inner.reads.difference(bound)
        return Usage(reads, inner.kills.union(bound), tuple(dict.fromkeys(bound + inner.assigns)))


_COMPOUND = (ast.If, ast.While, ast.For, ast.With)


def _helpers(body: Sequence[ast.stmt]) -> Iterator[ast.FunctionDef]:
    for node in body:
        if isinstance(node, ast.FunctionDef):
            yield node
        yield from _helpers([*getattr(node, "body", ()), *getattr(node, "orelse", ())])


def sure_trips(node: ast.For) -> int:
    """How often an `unroll` repeats its body, if a plain number says so; otherwise 0."""
    match node.iter:
        case ast.Call(args=[ast.Constant(value=int(count))]) if is_unroll(node):
            return count
    return 0
