"""Lowers `if`, `while`, `for` and `parallel_do` to ops with regions.

A region's results are the names that it assigns and that are live after it. A name that it
assigns but cannot yield becomes `Unavailable`, so the error stands at the read that needs it.
"""

from __future__ import annotations

import ast
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias

from gradspec import limits
from gradspec.ir.attributes import is_integer
from gradspec.ir.builder import OpenBlock
from gradspec.ir.checks import Mismatch, is_integer_scalar, is_predicate, require
from gradspec.ir.graph import Block, Reader, State, Value
from gradspec.ir.types import Type
from gradspec.language.builder import TooManyOps
from gradspec.language.expressions import Evaluator, blaming
from gradspec.language.liveness import Liveness
from gradspec.language.terms import Helper, Term, Unavailable, is_literal

Live: TypeAlias = frozenset[str]

_MAX_WAITING_FAULTS = 1000
"""Without this bound, a typo under a long `unroll` would be reported only at its end."""

_NOT_ON_EVERY_PATH = Unavailable("is not assigned on every path that leads here", False)
_LOCAL = Unavailable("was declared inside a region, and is visible only there")


class _Merge(NamedTuple):
    """A result of an `if`, and what each branch yields for it."""

    then: Value
    otherwise: Value
    result: Value


def _holds_value(term: Term) -> bool:
    return isinstance(term, Value) or is_literal(term)


def _fresh(types: Mapping[str, Type]) -> dict[str, Value]:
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

    def lower_for(self, node: ast.For, index: str, count: Term, live: Live) -> None:
        value = self.builder.value(count, "range's count", "i64")
        require(is_integer_scalar(value.type), f"range needs an integer scalar, not {value.type}")
        self._loop("for", node, live, counted=(index, value))

    def _loop(
        self,
        name: str,
        node: ast.While | ast.For,
        live: Live,
        *,
        condition: Callable[[Mapping[str, Value]], list[Block]] = lambda carries: [],
        counted: tuple[str, Value] | None = None,
    ) -> None:
        """Lower the body again with wider carries until what it yields fits them."""
        require(not node.orelse, "a loop has no else")
        builder, index = self.builder, counted[:1] if counted else ()
        live |= self.liveness.of_all(node.body).reads.difference(index)
        initial = self._yieldable(n for n in self.liveness.of(node).assigns if n in live)
        types = {n: value.type for n, value in initial.items()}
        ragged = {n: builder.lengths[v] for n, v in initial.items() if v in builder.lengths}

        def carries() -> dict[str, Value]:
            values = _fresh(types)
            builder.lengths.update((values[n], lengths) for n, lengths in ragged.items())
            return values

        while True:
            restore = builder.checkpoint()
            regions = condition(carries())
            args, indices = carries(), _fresh(dict.fromkeys(index, Type("i64")))
            region = self._region(name, args | indices, [*indices.values(), *args.values()])
            with region as body, self._deferring() as faults:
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
        operands = [*(counted[1:] if counted else ()), *initial.values()]
        regions.append(body.close(yielded.values()))
        builder.append(name, operands, results.values(), regions)
        self._leave(node, held_back | results)

    def lower_with(self, node: ast.With, live: Live) -> None:
        builder = self.builder
        operands, names, places = self._parallel_header(node)
        shards = [
            Value(_shard_type(x.type, places, x in builder.lengths), name)
            for x, name in zip(operands, names, strict=True)
        ]
        bound = dict(zip(names, shards, strict=True))
        # Lengths are split as any operand is, and the rows follow them.
        split_by: list[int | None] = [None] * len(operands)
        for position, x in enumerate(tuple(operands)):
            if lengths := builder.lengths.get(x):
                if lengths not in operands:
                    operands.append(lengths)
                    shards.append(Value(_shard_type(lengths.type, places, False)))
                    split_by.append(None)
                split_by[position] = operands.index(lengths)
                builder.lengths[shards[position]] = shards[operands.index(lengths)]
        with self._region("parallel_do", bound, shards) as body:
            self.statements(node.body, live)
            parts = self._yieldable(n for n in self.liveness.of(node).assigns if n in live)
            held_back = self._held_back(node)
        for name in [name for name, part in parts.items() if part.type.kind == "array"]:
            held_back[name] = Unavailable("is an array, which cannot leave parallel_do; stack it")
            del parts[name]
        results = _fresh({name: _joined_type(part.type, places) for name, part in parts.items()})
        whole = dict(zip(shards, operands, strict=True))
        for name, part in parts.items():
            if part in builder.lengths and builder.lengths[part] in whole:
                builder.lengths[results[name]] = whole[builder.lengths[part]]
        attrs = {"places": places, "split_by": tuple(split_by)}
        regions = [body.close(parts.values())]
        builder.append("parallel_do", operands, results.values(), regions, **attrs)
        self._leave(node, held_back | results)

    def _parallel_header(self, node: ast.With) -> tuple[list[Value], list[str], int]:
        match node.items:
            case [ast.withitem(ast.Call(ast.Name("parallel_do"), args, keywords), target)]:
                targets = target.elts if isinstance(target, ast.Tuple | ast.List) else [target]
            case _:
                raise Mismatch("the only 'with' is 'with parallel_do(x, places=2) as xs:'")
        terms = [self.evaluate(arg) for arg in args]
        settings = {keyword.arg: self.evaluate(keyword.value) for keyword in keywords}
        names = [target.id for target in targets if isinstance(target, ast.Name)]
        with blaming("parallel_do"):
            require(list(settings) == ["places"], "takes one keyword, places")
            places = settings["places"]
            fits = is_integer(places) and 0 < places <= limits.MAX_PLACES
            require(fits, f"'places' must be a literal from 1 to {limits.MAX_PLACES}")
            named = 0 < len(terms) == len(set(names)) == len(targets)
            require(named, "needs one name after 'as' for each tensor that it splits")
            operands = [self.builder.value(term, "what is split") for term in terms]
            for x in operands:
                require(x.type.kind == "tensor" and x.type.rank, f"cannot split {x.type}")
        return operands, names, places


def _widened(name: str, carried: Type, yielded: Type) -> Type:
    wider = carried.join(yielded)
    if wider is None:
        cause = f"'{name}' enters the loop as {carried} and ends a trip as {yielded}"
        raise Mismatch(f"{cause}; rank and dtype must agree")
    return wider


def _shard_type(whole: Type, places: int, ragged: bool) -> Type:
    rows = whole.shape[0]
    share = None if ragged or rows is None or rows % places else rows // places
    return Type(whole.dtype, (share, *whole.shape[1:]))


def _joined_type(part: Type, places: int) -> Type:
    rows = part.shape[0] if part.rank else 1
    return Type(part.dtype, (rows and rows * places, *part.shape[1:]))
