"""Differentiates a program so that as little as possible is left to lower."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from gradspec import Op, Program, Type, Value
from gradspec.adapting import unroll_places
from gradspec.ir.table import SIGNATURES
from gradspec_reference.autodiff import AUTODIFF
from gradspec_reference.autodiff.expansions import EXPANSIONS
from gradspec_reference.autodiff.requests import Differentiator
from gradspec_reference.autodiff.rules import adjoint
from gradspec_reference.autodiff.transforms import RowLoop
from gradspec_reference.emitter import Emitter, Sym, emit, rewritten
from gradspec_reference.lowering.shapes import quotient, size_of, stretch

DENSE_RULES = {
    **AUTODIFF.rules,
    "take": (adjoint("take_grad"),),
    "embedding": (
        lambda g, out, table, ids, sparse: emit("take_grad", g, ids, table.like, axis=0),
    ),
}
"""The language has no sparse tensor, so no cotangent starts out as rows."""


class _RowsInPlace(RowLoop):
    """Writes each row into a tensor of the result's shape, so a static shape stays static."""

    def start(self, out: Emitter, whole: Type, count: Value) -> Value:
        zero = out.number(0, whole.dtype)
        if whole.is_static:
            return out.emit("full", zero, shape=whole.shape)
        return out.emit("dynamic_full", zero, count, shape=whole.shape)

    def write(self, out: Emitter, rows: Value, index: Value, row: Value) -> Value:
        slices = (None, *[(None, None, None)] * row.type.rank)
        return out.emit("index_update", rows, row, index, slices=slices)

    def finish(self, out: Emitter, rows: Value, result: Value) -> None:
        out.append("identity", [rows], [result])


def without_places(program: Program) -> Program:
    """With a copy of the body for each place, a sum over places is an ordinary sum."""
    unrolled = unroll_places(program)
    body = rewritten(unrolled.body, lambda op: _shard(op) if op.name == "shard" else [op])
    if foreign := sorted({op.name for op in body.walk()}.difference(SIGNATURES)):
        cause = f"has no rule for {', '.join(foreign)}: call it before the rewrite that added that"
        raise ValueError(f"lower_gradients {cause}")
    return replace(unrolled, body=body, dialect={})


def _shard(op: Op) -> Sequence[Op]:
    out, places, place = Emitter(op.line), op.attrs["places"], op.attrs["place"]
    x = Sym(out, op.operands[0])
    rows = size_of(x, 0)
    # The first `rows % places` shards have one row more than the others.
    sizes = [quotient(rows + (places - 1 - k), places) for k in range(place + 1)]
    shard = stretch(x, 0, sum(sizes[:-1]), sizes[-1])
    out.append("identity", [shard.value], op.results)
    return out.ops


def differentiated(program: Program) -> Program:
    """The reference's autodiff, but `batch_norm` stays one op, for the runtime's own kernel."""
    computed: dict[Value, Value] = {}

    def expand_batch_norm(out: Emitter, op: Op) -> None:
        """Autodiff sees the op's pure form, which stands beside it and is then taken out again."""
        pure = Emitter(op.line)
        EXPANSIONS[op.name](pure, op)
        last = next(k for k, part in enumerate(pure.ops) if op.result in part.results)
        out.ops.extend(pure.ops[: last + 1])
        computed[op.result] = Value(op.result.type)
        out.ops.insert(last, replace(op, results=(computed[op.result],)))

    def restored(op: Op) -> list[Op]:
        if len(op.results) == 1 and op.result in computed:
            return [Op("identity", (computed[op.result],), op.results, line=op.line)]
        return [op]

    expansions = {**EXPANSIONS, "batch_norm": expand_batch_norm}
    late = {"vmap": _RowsInPlace()}
    autodiff = replace(AUTODIFF, expansions=expansions, late_expansions=late, rules=DENSE_RULES)
    program = Differentiator(autodiff, program).run()
    return replace(program, body=rewritten(program.body, restored))
