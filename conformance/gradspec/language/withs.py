"""Lowers the `with` statements: `parallel_do`, `recompute` and `vmap`."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

from gradspec import limits
from gradspec.ir.attributes import is_integer
from gradspec.ir.checks import Mismatch, require
from gradspec.ir.graph import Block, Value
from gradspec.ir.inference import agree, shard
from gradspec.ir.transforms import row_type
from gradspec.ir.types import Type
from gradspec.language.expressions import HEADERS, blaming
from gradspec.language.regions import Live, RegionLowering, named_values
from gradspec.language.terms import Term, Unavailable


class _Header(NamedTuple):
    terms: list[Term]
    settings: dict[str | None, Term]
    targets: list[ast.expr]


class _Body(NamedTuple):
    block: Block
    yielded: dict[str, Value]
    held_back: dict[str, Term]


class WithLowering(RegionLowering):
    def lower_with(self, node: ast.With, live: Live) -> None:
        forms = {"parallel_do": self._parallel_do, "recompute": self._recompute, "vmap": self._vmap}
        match node.items:
            case [ast.withitem(ast.Call(ast.Name(name), args, keywords), target)] if name in forms:
                targets = [target] if target else []
            case _:
                *others, last = (f"'{HEADERS[name]}'" for name in forms)
                raise Mismatch(f"a 'with' is {', '.join(others)} or {last}")
        header = _Header(
            [self.evaluate(arg) for arg in args],
            {keyword.arg: self.evaluate(keyword.value) for keyword in keywords},
            target.elts if isinstance(target, ast.Tuple | ast.List) else targets,
        )
        forms[name](node, header, live)

    def _with_body(
        self,
        parent: str,
        node: ast.With,
        live: Live,
        bound: Mapping[str, Value],
        args: Sequence[Value],
        why_it_stays: Callable[[Type], str | None] = lambda type: None,
    ) -> _Body:
        with self._region(parent, bound, args) as block:
            self.statements(node.body, live)
            values = self._yieldable(n for n in self.liveness.of(node).assigns if n in live)
            held_back = self._held_back(node)
        yielded = {}
        for name, value in values.items():
            if cause := why_it_stays(value.type):
                held_back[name] = Unavailable(cause)
            else:
                yielded[name] = value
        return _Body(block.close(yielded.values()), yielded, held_back)

    def _split(self, header: _Header) -> tuple[list[Value], list[str]]:
        """The tensors that a header splits along axis 0, and the names of their parts."""
        names = [target.id for target in header.targets if isinstance(target, ast.Name)]
        named = 0 < len(header.terms) == len(set(names)) == len(header.targets)
        require(named, "needs one name after 'as' for each tensor that it splits")
        operands = [self.builder.value(term, "what is split") for term in header.terms]
        for x in operands:
            require(x.type.kind == "tensor" and x.type.rank, f"cannot split {x.type}")
        return operands, names

    def _recompute(self, node: ast.With, header: _Header, live: Live) -> None:
        require(not any(header), "recompute takes no arguments, and no 'as'")
        body = self._with_body("recompute", node, live, {}, ())
        results = named_values({name: value.type for name, value in body.yielded.items()})
        self.append_keeping_sequences("recompute", (), list(results.values()), body.block)
        self._leave(node, body.held_back | results)

    def append_keeping_sequences(
        self,
        name: str,
        operands: Sequence[Value],
        results: Sequence[Value],
        body: Block,
        **attrs: Any,
    ) -> None:
        """Append an op that runs `body` once. Lengths that the body made are further results."""
        lengths, own = self.builder.lengths, set(body.defined())
        leaving: dict[Value, Value] = {}
        for yielded, result in zip(body.results, results, strict=True):
            if inner := lengths.get(yielded):
                is_own = inner in own
                lengths[result] = leaving.setdefault(inner, Value(inner.type)) if is_own else inner
        region = Block(body.args, body.ops, (*body.results, *leaving))
        self.builder.append(name, operands, (*results, *leaving.values()), [region], **attrs)

    def _vmap(self, node: ast.With, header: _Header, live: Live) -> None:
        with blaming("vmap"):
            require(not header.settings, "takes no keyword, and always maps over axis 0")
            operands, names = self._split(header)
            count = reduce(
                partial(agree, what="the numbers of rows"), (x.type.shape[0] for x in operands)
            )
        rows = named_values({n: row_type(x.type) for n, x in zip(names, operands, strict=True)})
        body = self._with_body("vmap", node, live, rows, list(rows.values()), _why_not_stacked)
        results = named_values(
            {n: Type(row.type.dtype, (count, *row.type.shape)) for n, row in body.yielded.items()}
        )
        self.builder.append("vmap", operands, results.values(), [body.block])
        self._leave(node, body.held_back | results)

    def _parallel_do(self, node: ast.With, header: _Header, live: Live) -> None:
        builder = self.builder
        with blaming("parallel_do"):
            require(list(header.settings) == ["places"], "takes one keyword, places")
            places = header.settings["places"]
            fits = is_integer(places) and 0 < places <= limits.MAX_PLACES
            require(fits, f"'places' must be a literal from 1 to {limits.MAX_PLACES}")
            operands, names = self._split(header)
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
        body = self._with_body("parallel_do", node, live, bound, shards, _why_not_joined)
        results = named_values({n: _joined_type(v.type, places) for n, v in body.yielded.items()})
        whole = dict(zip(shards, operands, strict=True))
        for name, part in body.yielded.items():
            if part in builder.lengths and builder.lengths[part] in whole:
                builder.lengths[results[name]] = whole[builder.lengths[part]]
        attrs = {"places": places, "split_by": tuple(split_by)}
        with blaming("parallel_do"):
            builder.append("parallel_do", operands, results.values(), [body.block], **attrs)
        self._leave(node, body.held_back | results)


def _why_not_stacked(row: Type) -> str | None:
    if row.kind == "array":
        return "is an array, which cannot leave vmap"
    return None if row.is_static else f"is {row} in vmap, whose results need a static shape"


def _why_not_joined(part: Type) -> str | None:
    return "is an array, which cannot leave parallel_do; stack it" if part.kind == "array" else None


def _shard_type(whole: Type, places: int, ragged: bool) -> Type:
    return Type(whole.dtype, (None, *whole.shape[1:])) if ragged else shard(whole, places)


def _joined_type(part: Type, places: int) -> Type:
    rows = part.shape[0] if part.rank else 1
    return Type(part.dtype, (rows and rows * places, *part.shape[1:]))
