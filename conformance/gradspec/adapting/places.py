"""`parallel_do` on one device."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from gradspec.adapting.rewriter import Rewriter, has_op
from gradspec.analysis.effects import written_states
from gradspec.ir import inference
from gradspec.ir.graph import Op, Value
from gradspec.ir.program import Program
from gradspec.ir.signature import Operand, Signature
from gradspec.ir.types import Type

SHARD = Signature(
    "shard",
    "`numpy.array_split(x, places)[place]`.",
    (Operand("x"),),
    infer=lambda x, places, place: inference.shard(x, places),
)


def unroll_places(program: Program) -> Program:
    """Replace each `parallel_do` by a copy of its body per place. The result may hold `shard`."""
    return _Unroller(program).rewrite() if has_op(program, "parallel_do") else program


@dataclass
class _Place:
    values: dict[Value, Value]
    state: dict[Value, Value]
    """This place's copy of each state that the body writes."""
    pieces: list[Value] = field(default_factory=list)
    """Its parts of the operands, at which a `grad` inside stops."""


class _Unroller(Rewriter):
    adds = (SHARD,)
    pieces: tuple[Value, ...] = ()

    def lower_parallel_do(self, op: Op) -> Sequence[Value]:
        (body,), outer, outer_pieces = op.regions, self.values, self.pieces
        written = written_states(body.ops, self.signatures)
        entry = {handle: self.out.emit("read_state", handle) for handle in written}
        places = [_Place(dict(outer), entry, self._split(op, k)) for k in range(op.attrs["places"])]
        self.pieces += tuple(piece for place in places for piece in place.pieces)
        for place in places:
            self.values = place.values
            self.bind_all(body.args, [self.out.emit("identity", piece) for piece in place.pieces])

        # The places take turns, each running up to the next all_sum.
        stretch: list[Op] = []
        for inner in body.ops:
            if inner.name != "all_sum":
                stretch.append(inner)
                continue
            terms = [self._run(place, stretch, inner.operands)[0] for place in places]
            stacked = self.out.emit("stack", *terms, axis=0)
            total = self.out.emit("sum", stacked, axis=(0,), keepdims=False)
            for place in places:
                self.values = place.values
                self.bind(inner.result, self.out.emit("identity", total))
            stretch = []
        parts = [self._run(place, stretch, body.results) for place in places]

        self._install(places[0])
        self.values, self.pieces = outer, outer_pieces
        return [
            self.out.emit("concat" if column[0].type.rank else "stack", *column, axis=0)
            for column in zip(*parts, strict=True)
        ]

    def lower_grad(self, op: Op) -> Sequence[Value]:
        request = self.request(op)
        return self.out.request(op.name, request._replace(no_grad=request.no_grad + self.pieces))

    lower_jvp = lower_grad

    def lower_custom_gradient(self, op: Op) -> Sequence[Value]:
        """No gradient inside can reach a piece, and its regions may capture none."""
        pieces, self.pieces = self.pieces, ()
        results = self.copy(op)
        self.pieces = pieces
        return results

    def _run(self, place: _Place, ops: Sequence[Op], wanted: Sequence[Value]) -> list[Value]:
        self._install(place)
        for op in ops:
            self.bind_all(op.results, self.lower(op))
        place.state = {handle: self.out.emit("read_state", handle) for handle in place.state}
        return self.get(wanted)

    def _install(self, place: _Place) -> None:
        self.values = place.values
        for handle, value in place.state.items():
            self.out.emit("assign", handle, value)

    def _split(self, op: Op, place: int) -> list[Value]:
        wholes, places, pieces = self.get(op.operands), op.attrs["places"], []
        for whole, arg, by in zip(wholes, op.regions[0].args, op.attrs["split_by"], strict=True):
            if by is None:
                pieces.append(self._shard(whole, arg.type, places, place))
                continue
            start, stop = (self._rows_before(wholes[by], places, k) for k in (place, place + 1))
            pieces.append(
                self.out.emit("take", whole, self.out.emit("arange", start, stop, 1), axis=0)
            )
        return pieces

    def _shard(self, whole: Value, type: Type, places: int, place: int) -> Value:
        return self.out.append("shard", [whole], [Value(type)], places=places, place=place)[0]

    def _rows_before(self, lengths: Value, places: int, place: int) -> Value:
        rows = self.out.number(0, "i64")
        for earlier in range(place):
            share = self._shard(lengths, Type("i64", (None,)), places, earlier)
            rows = self.out.emit(
                "add", rows, self.out.emit("sum", share, axis=(0,), keepdims=False)
            )
        return rows
