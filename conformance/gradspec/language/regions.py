"""Lowers `if`, `while` and `for` to ops with regions.

A region's results are the names that it assigns and that are live after it. A name that it
assigns but cannot yield becomes `Unavailable`, so the error stands at the read that needs it.
"""

from __future__ import annotations

import ast
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias

from gradspec.ir.attributes import is_integer
from gradspec.ir.builder import OpenBlock
from gradspec.ir.checks import Mismatch, is_integer_scalar, is_predicate, require
from gradspec.ir.graph import Block, Reader, State, Value
from gradspec.ir.types import Type
from gradspec.language.builder import TooManyOps
from gradspec.language.calls import apply
from gradspec.language.expressions import Evaluator
from gradspec.language.liveness import Liveness
from gradspec.language.terms import Helper, Term, Unavailable, is_literal

Live: TypeAlias = frozenset[str]

_MAX_WAITING_FAULTS = 1000
"""Without this bound, a typo under a long `unroll` would be reported only at its end."""

_NOT_ON_EVERY_PATH = Unavailable("is not assigned on every path that leads here", False)
_LOCAL = Unavailable("was declared inside a region, and is visible only there")


class _Range(NamedTuple):
    """The header of a `for`."""

    name: str
    trips: Value
    start: Term
    """What is added to the number of each trip to give the index; None for nothing."""


class _Merge(NamedTuple):
    """A result of an `if`, and what each branch yields for it."""

    then: Value
    otherwise: Value
    result: Value


def _holds_value(term: Term) -> bool:
    return isinstance(term, Value) or is_literal(term)


def named_values(types: Mapping[str, Type]) -> dict[str, Value]:
    return {name: Value(type, name) for name, type in types.items()}


class RegionLowering(Evaluator):
    liveness: Liveness
    _faults: list[tuple[int, Mismatch]] | None = None
    """The faults so far in the current loop body, with their lines; None outside all loops."""

    @abstractmethod
    def statements(self, body: Sequence[ast.stmt], live_out: Live) -> None:
        """Lower statements into the current block."""

    @abstractmethod
    def assign(self, name: str, term: Term) -> None:
        """Bind a name in the current scope."""

    def attempt(self, lower: Callable[[ast.stmt, Live], None], node: ast.stmt, live: Live) -> None:
        """Lower a statement. In a loop a fault waits, since wider carries may yet remove it."""
        if self._faults is None:
            return lower(node, live)
        builder, scope, faults = self.builder, self.scope, self._faults
        before = builder.blocks[:], builder.depth, scope.names, scope.suffix
        try:
            return lower(node, live)
        except TooManyOps:
            raise
        except Mismatch as fault:
            if len(faults) == _MAX_WAITING_FAULTS:
                raise
            faults.append((builder.line, fault))
            builder.blocks, builder.depth, scope.names, scope.suffix = before
            self.scope = scope

    @contextmanager
    def _deferring(self) -> Iterator[list[tuple[int, Mismatch]]]:
        """Collects a loop body's faults. The first is reported, since the rest may be its echo."""
        outer, faults = self._faults, list[tuple[int, Mismatch]]()
        self._faults = faults
        try:
            yield faults
        except Mismatch:
            self._raise_first(faults)
            raise
        finally:
            self._faults = outer

    def _raise_first(self, faults: Sequence[tuple[int, Mismatch]]) -> None:
        if faults:
            self.builder.line, fault = faults[0]
            raise fault

    @contextmanager
    def _region(
        self, parent: str, bound: Mapping[str, Value], args: Iterable[Value] | None = None
    ) -> Iterator[OpenBlock]:
        """A new block, in which names are bound that do not outlast it."""
        outer = self.scope.names
        self.scope.names = dict(outer)
        with self.builder.region(parent, bound.values() if args is None else args) as block:
            for name, value in bound.items():
                self.assign(name, value)
            yield block
        self.scope.names = outer

    def _yieldable(self, names: Iterable[str]) -> dict[str, Value]:
        return {name: self.value_of(name) for name in names if _holds_value(self.find(name))}

    def _leave(self, node: ast.stmt, results: Mapping[str, Term]) -> None:
        """Bind a region's results, and retire the other names that it assigns."""
        for name in self.liveness.of(node).assigns:
            self.scope.names[name] = results.get(name, _NOT_ON_EVERY_PATH)

    def _held_back(self, node: ast.stmt) -> dict[str, Term]:
        """The names, assigned by `node`, that cannot leave its region, each with the cause."""
        held_back = {}
        for name in self.liveness.of(node).assigns:
            term = self.scope.names.get(name)
            if isinstance(term, State | Reader | Helper):
                held_back[name] = _LOCAL
            elif isinstance(term, Unavailable) and term.outlasts_region:
                held_back[name] = term
        return held_back

    def _predicate(self, node: ast.expr) -> Value:
        value = self.builder.value(self.evaluate(node), "a predicate")
        cause = f"a predicate must be a bool with one element, not {value.type}"
        require(is_predicate(value.type), cause)
        return value

    def lower_if(self, node: ast.If, live: Live) -> None:
        predicate = self._predicate(node.test)
        wanted = [name for name in self.liveness.of(node).assigns if name in live]
        results: dict[str, Term] = {}
        branches = []
        for body in node.body, node.orelse:
            with self._region("if", {}) as block:
                self.statements(body, live)
                branches.append((block, self._yieldable(wanted)))
                results |= self._held_back(node)
        (then, a), (otherwise, b) = branches
        merged: list[_Merge] = []
        for name in wanted:
            if name not in a or name not in b:
                continue
            if type := a[name].type.join(b[name].type):
                results[name] = Value(type, name)
                merged.append(_Merge(a[name], b[name], results[name]))
                merged += self._merge_lengths(*merged[-1])
            else:
                cause = f"is {a[name].type} on one path and {b[name].type} on another"
                results[name] = Unavailable(f"{cause}; rank and dtype must agree")
        regions = (
            then.close(merge.then for merge in merged),
            otherwise.close(merge.otherwise for merge in merged),
        )
        self.builder.append("if", [predicate], [merge.result for merge in merged], regions)
        self._leave(node, results)

    def _merge_lengths(self, a: Value, b: Value, result: Value) -> list[_Merge]:
        """Keep a result ragged if both branches' values are; their lengths may be a result too."""
        lengths = self.builder.lengths
        if a not in lengths or b not in lengths:
            return []
        if lengths[a] is lengths[b]:
            lengths[result] = lengths[a]
            return []
        lengths[result] = Value(Type("i64", (None,)))
        return [_Merge(lengths[a], lengths[b], lengths[result])]

    def lower_while(self, node: ast.While, live: Live) -> None:
        def condition(carries: Mapping[str, Value]) -> list[Block]:
            with self._region("while", carries) as block:
                predicate = self._predicate(node.test)
            return [block.close([predicate])]

        self._loop("while", node, live | self.liveness.reads(node.test), condition=condition)

    def lower_for(self, node: ast.For, index: str, bounds: Sequence[Term], live: Live) -> None:
        """`range(start, stop)` makes `stop - start` trips, and adds `start` to their numbers."""
        if len(bounds) == 1:
            count, start = bounds[0], None
        else:
            start, stop = map(self._range_bound, bounds)
            count = self.operator(ast.Sub(), stop, start)
        self._loop("for", node, live, counted=_Range(index, self._range_value(count), start))

    def _range_bound(self, term: Term) -> Term:
        if is_integer(term):
            return term
        value = self._range_value(term)
        is_wide = value.type.dtype == "i64"
        return value if is_wide else apply(self.builder, "astype", value, Type("i64"))

    def _range_value(self, term: Term) -> Value:
        value = self.builder.value(term, "range's count", "i64")
        require(is_integer_scalar(value.type), f"range needs an integer scalar, not {value.type}")
        return value

    def _loop(
        self,
        name: str,
        node: ast.While | ast.For,
        live: Live,
        *,
        condition: Callable[[Mapping[str, Value]], list[Block]] = lambda carries: [],
        counted: _Range | None = None,
    ) -> None:
        """Lower the body again with wider carries until what it yields fits them."""
        require(not node.orelse, "a loop has no else")
        builder, index = self.builder, [counted.name] if counted else []
        live |= self.liveness.of_all(node.body).reads.difference(index)
        initial = self._yieldable(n for n in self.liveness.of(node).assigns if n in live)
        types = {n: value.type for n, value in initial.items()}
        ragged = {n: builder.lengths[v] for n, v in initial.items() if v in builder.lengths}

        def carries() -> dict[str, Value]:
            values = named_values(types)
            builder.lengths.update((values[n], lengths) for n, lengths in ragged.items())
            return values

        while True:
            restore = builder.checkpoint()
            regions = condition(carries())
            args, indices = carries(), named_values(dict.fromkeys(index, Type("i64")))
            region = self._region(name, args | indices, [*indices.values(), *args.values()])
            with region as body, self._deferring() as faults:
                if counted and counted.start is not None:
                    builder.line = node.lineno
                    self.assign(counted.name, apply(builder, "add", body.args[0], counted.start))
                self.statements(node.body, live)
                builder.line = node.lineno
                yielded = {n: self.value_of(n) for n in initial}
                held_back = self._held_back(node)
                wider = {n: _widened(n, types[n], value.type) for n, value in yielded.items()}
            kept = {n: v for n, v in ragged.items() if builder.lengths.get(yielded[n]) is v}
            if (wider, kept) == (types, ragged):
                break
            types, ragged = wider, kept
            restore()
        self._raise_first(faults)
        results = carries()
        operands = [*([counted.trips] if counted else []), *initial.values()]
        regions.append(body.close(yielded.values()))
        builder.append(name, operands, results.values(), regions)
        self._leave(node, held_back | results)


def _widened(name: str, carried: Type, yielded: Type) -> Type:
    wider = carried.join(yielded)
    if wider is None:
        cause = f"'{name}' enters the loop as {carried} and ends a trip as {yielded}"
        raise Mismatch(f"{cause}; rank and dtype must agree")
    return wider
