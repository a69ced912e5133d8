"""The backward of a call, of `recompute` and of a custom gradient; and `vmap` as a loop."""

from __future__ import annotations

from dataclasses import replace

from gradspec import Block, Op, Type, Value
from gradspec.ir.transforms import floats, row_type
from gradspec_reference.autodiff.regions import Reversal
from gradspec_reference.autodiff.sweep import StructuralRule, Sweep
from gradspec_reference.dialect import as_kind
from gradspec_reference.emitter import Emitter, cloned, rewritten


def reverse_once(sweep: Sweep, op: Op) -> list[Op]:
    """The forward yields a stack of one frame, which the backward takes after the cotangents.

    So each call has saved values of its own. A `recompute` is differentiated in the same way, and
    a later pass arranges that its stack is made only when it is popped.
    """
    (block,) = op.regions
    seeded = [
        (yielded, sweep.cotangent(result))
        for yielded, result in zip(block.results, op.results, strict=True)
        if result in sweep.cotangents and yielded in sweep.active
    ]
    if not seeded:
        return []
    body = Reversal(sweep, block)
    seeds = [(yielded, Value(cotangent.type)) for yielded, cotangent in seeded]
    found = list(body.run(seeds).items())
    found += [
        (operand, body.sweep.cotangents[argument])
        for operand, argument in zip(op.operands, block.args, strict=True)
        if operand in sweep.active and argument in body.sweep.cotangents
    ]
    stack = body.finish(cotangent for _, cotangent in found)
    saved, taken = Value(stack), Value(stack)
    backward = body.backward_block(taken, [*(seed for _, seed in seeds), taken])
    name, attrs = "block", {}
    if op.name == "call":
        name, attrs = "call", {"function": f"{op.attrs['function'].partition('.')[0]}_grad"}
    operands = [*(cotangent for _, cotangent in seeded), saved]
    results = sweep.out.append(
        name, operands, (Value(g.type) for _, g in found), [backward], **attrs
    )
    for (value, _), cotangent in zip(found, results, strict=True):
        sweep.add(value, cotangent)
    forward = body.forward_block(results=[body.push()])
    return [replace(op, results=(*op.results, saved), regions=(forward,))]


def reverse_custom_gradient(sweep: Sweep, op: Op) -> list[Op]:
    """A copy of the rule, which a higher order then differentiates as it does any block."""
    inputs = floats(op.operands)
    if not any(x in sweep.active for x in inputs):
        return []
    operands = [*map(sweep.cotangent, floats(op.results)), *op.results, *op.operands]
    gradients = [Value(x.type) for x in inputs]
    sweep.out.append("block", operands, gradients, [cloned(op.regions[1])])
    for x, gradient in zip(inputs, gradients, strict=True):
        sweep.add(x, gradient)
    return [op]


def without_rules(body: Block) -> Block:
    """Once no gradient op is left, a `custom_gradient` is only its body."""

    def plain(op: Op) -> list[Op]:
        is_custom = op.name == "custom_gradient"
        return [replace(op, name="block", regions=op.regions[:1]) if is_custom else op]

    return rewritten(body, plain)


TRANSFORM_RULES: dict[str, StructuralRule] = {
    **dict.fromkeys(("call", "recompute", "block"), reverse_once),
    "custom_gradient": reverse_custom_gradient,
}


class RowLoop:
    """Turns a `vmap` into a `for` that gathers each result's rows in an array."""

    def __call__(self, out: Emitter, op: Op) -> None:
        (block,) = op.regions
        sizes = [x.type.shape[0] for x in op.operands if x.type.shape[0] is not None]
        count = out.number(sizes[0], "i64") if sizes else out.emit("dim", op.operands[0], axis=0)
        empty = [self.start(out, result.type, count) for result in op.results]

        trip, index = Emitter(op.line), Value(Type("i64"))
        carries = [Value(rows.type) for rows in empty]
        for whole, row in zip(op.operands, block.args, strict=True):
            trip.append("take", [whole, index], [row], axis=0)
        trip.ops.extend(block.ops)
        pairs = zip(carries, block.results, strict=True)
        grown = tuple(self.write(trip, rows, index, row) for rows, row in pairs)
        body = Block((index, *carries), tuple(trip.ops), grown)

        gathered = out.append("for", [count, *empty], (Value(c.type) for c in carries), [body])
        for rows, result in zip(gathered, op.results, strict=True):
            self.finish(out, rows, result)

    def start(self, out: Emitter, whole: Type, count: Value) -> Value:
        row = row_type(whole)
        return out.append("array", (), [Value(as_kind(row, "array"))], element=row)[0]

    def write(self, out: Emitter, rows: Value, index: Value, row: Value) -> Value:
        return out.emit("array_write", rows, index, row)

    def finish(self, out: Emitter, rows: Value, result: Value) -> None:
        out.append("array_stack", [rows], [result])
