"""The backward of ops with regions, and of the stack that joins the two.

A region's backward is a region of the same op. It is first built as if it could see the forward
block's values. Those that it does use are then pushed at the end of the forward block and popped
at the start of the backward one, so the forward never runs again.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from gradspec import Block, Op, Type, Value
from gradspec.ir.control import loop_carries
from gradspec_reference.autodiff.sweep import StructuralRule, Sweep
from gradspec_reference.dialect import SIGNATURES, StackType, as_kind
from gradspec_reference.emitter import Emitter, emit, substituted


class Reversal:
    """One forward block, and its backward as far as it is built."""

    def __init__(self, outer: Sweep, block: Block) -> None:
        self.block = block
        self.sweep = outer.nested()
        self.forward = Emitter(outer.out.line)
        self.forward.ops.extend(block.ops)

    def run(self, seeds: Iterable[tuple[Value, Value]]) -> dict[Value, Value]:
        """Sweep from the (yielded value, cotangent) pairs. Gives the captures' cotangents."""
        for yielded, cotangent in seeds:
            self.sweep.add(yielded, cotangent)
        self.sweep.run(self.forward.ops)
        own = self._own()
        return {value: g for value, g in self.sweep.cotangents.items() if value not in own}

    def _own(self) -> set[Value]:
        return set(Block(self.block.args, tuple(self.forward.ops)).defined())

    def finish(self, results: Iterable[Value]) -> StackType:
        """End the backward block with `results`, and decide what the forward must save for it."""
        self.backward = Block((), tuple(self.sweep.out.ops), tuple(results))
        own = self._own()
        needed = [value for value in self.backward.captures() if value in own]
        constants = {op.result: op for op in self.forward.ops if _is_plain_constant(op)}
        self.remade = [constants[value] for value in needed if value in constants]
        self.saved = [value for value in needed if value not in constants]
        self.stack = StackType(slots=tuple(value.type for value in self.saved))
        return self.stack

    def push(self, onto: Value | None = None) -> Value:
        return self.forward.emit("tuple_push", onto or self.forward.zero(self.stack), *self.saved)

    def forward_block(self, args: Sequence[Value] = (), results: Sequence[Value] = ()) -> Block:
        """The forward block, with more arguments and results."""
        block = self.block
        return Block((*block.args, *args), tuple(self.forward.ops), (*block.results, *results))

    def backward_block(
        self, stack: Value, args: Sequence[Value] = (), *, yields_rest: bool = False
    ) -> Block:
        """The backward block, on the values that it pops from `stack`."""
        head = Emitter(self.forward.line)
        rest, *popped = head.infer("tuple_pop", stack)
        restored = dict(zip(self.saved, popped, strict=True))
        for op in self.remade:
            [restored[op.result]] = head.append(op.name, (), [Value(op.result.type)], **op.attrs)
        body = substituted(self.backward, restored)
        results = (*body.results, rest) if yields_rest else body.results
        return Block(tuple(args), (*head.ops, *body.ops), results)


def _is_plain_constant(op: Op) -> bool:
    return SIGNATURES[op.name].constant and op.result.stop_gradient is None


def _cotangent_value(sweep: Sweep, value: Value, kinds: Iterable[str] = ()) -> Value:
    """A new value for the cotangent of `value`: sparse if all that flows into it is."""
    type = sweep.active.cotangent_type(value.type)
    return Value(as_kind(type, "rows") if set(kinds) == {"rows"} else type)


def reverse_if(sweep: Sweep, op: Op) -> list[Op]:
    """Each branch saves on a stack of its own, and yields the other's empty."""
    seeded = [
        (k, sweep.cotangent(result))
        for k, result in enumerate(op.results)
        if result in sweep.cotangents and any(b.results[k] in sweep.active for b in op.regions)
    ]
    if not seeded:
        return []
    branches = [Reversal(sweep, block) for block in op.regions]
    found = [branch.run((branch.block.results[k], g) for k, g in seeded) for branch in branches]
    results = {
        capture: _cotangent_value(
            sweep, capture, (f[capture].type.kind for f in found if capture in f)
        )
        for capture in found[0] | found[1]
    }
    stacks = [
        Value(branch.finish([_yielded(branch.sweep, c, g.type) for c, g in results.items()]))
        for branch in branches
    ]
    regions = []
    for branch, own in zip(branches, stacks, strict=True):
        saved = [branch.push() if s is own else branch.forward.zero(s.type) for s in stacks]
        regions.append(branch.forward_block(results=saved))
    backward = [branch.backward_block(s) for branch, s in zip(branches, stacks, strict=True)]
    sweep.out.append("if", op.operands, results.values(), backward)
    for capture, cotangent in results.items():
        sweep.add(capture, cotangent)
    return [replace(op, results=(*op.results, *stacks), regions=tuple(regions))]


def _yielded(sweep: Sweep, capture: Value, type: Type) -> Value:
    if type.kind != "rows":
        return sweep.cotangent(capture)
    return sweep.cotangents.get(capture) or sweep.out.zero(type)


def reverse_loop(sweep: Sweep, op: Op) -> list[Op]:
    """A `for` that runs once per saved frame. It carries the cotangents of the active carries, a
    running sum for each active capture, and the stack."""
    active = sweep.active
    carries = [
        (initial, argument, yielded, result)
        for initial, argument, yielded, result in loop_carries(op)
        if (initial in active or yielded in active) and (argument in active or result in active)
    ]
    if not carries:
        return []
    initials, arguments, yields, results = zip(*carries, strict=True)
    body = Reversal(sweep, op.regions[-1])
    incoming = [_cotangent_value(sweep, result) for result in results]
    found = body.run(zip(yields, incoming, strict=True))
    sums = [_cotangent_value(sweep, capture, [g.type.kind]) for capture, g in found.items()]
    outgoing = [body.sweep.cotangent(argument) for argument in arguments]
    stack = body.finish([*outgoing, *map(body.sweep.sum, sums, found.values())])

    carried, full = Value(stack), Value(stack)
    regions = [replace(block, args=(*block.args, Value(stack))) for block in op.regions[:-1]]
    regions.append(body.forward_block([carried], [body.push(onto=carried)]))

    out, remaining = sweep.out, Value(stack)
    control = SIGNATURES[op.name].control
    count = (control and control.trip_count(op)) or out.emit("tuple_depth", full)
    starts = [sweep.cotangent(result) for result in results] + [
        out.zero(total.type) if total.type.kind == "rows" else sweep.zero(capture)
        for capture, total in zip(found, sums, strict=True)
    ]
    args = [Value(Type("i64")), *incoming, *sums, remaining]
    backward = body.backward_block(remaining, args, yields_rest=True)
    ends = out.append("for", [count, *starts, full], (Value(a.type) for a in args[1:]), [backward])
    for value, cotangent in zip((*initials, *found), ends[:-1], strict=True):
        sweep.add(value, cotangent)
    forward = Emitter(op.line)
    forward.append(op.name, [*op.operands, forward.zero(stack)], [*op.results, full], regions)
    return forward.ops


def reverse_parallel_do(sweep: Sweep, op: Op) -> list[Op]:
    """Joining and splitting are adjoint, and so are seeing a value whole and summing over places.

    The backward op's `summed` attribute lists the results that are summed, not joined. A stack
    that leaves the region holds one stack per place, and is dealt out again when it enters one.
    """
    (block,), places = op.regions, op.attrs["places"]
    body = Reversal(sweep, block)
    operands: list[Value] = []
    args: list[Value] = []
    split_by: list[int | None] = []
    extra_parts: list[Value] = []
    extra_results: list[Value] = []

    def enter(whole: Value, shard: Type, by: int | None = None) -> Value:
        operands.append(whole)
        args.append(Value(shard))
        split_by.append(by)
        return args[-1]

    def leave(part: Value, whole: Type) -> Value:
        extra_parts.append(part)
        extra_results.append(Value(whole))
        return extra_results[-1]

    def seed(position: int, part: Value, cotangent: Value) -> Value:
        type = sweep.active.cotangent_type(part.type)
        if position in op.attrs.get("summed", ()):
            return cotangent
        if type.kind == "tensor" and not type.rank:
            row = body.sweep.sym(enter(cotangent, Type(type.dtype, (1,))))
            return emit("reshape", row, shape=()).value
        if type.kind == "stack" or type.shape[0] is not None:
            return enter(cotangent, type)
        # Parts may differ in size, so the forward reports how many rows each place gave.
        sizes = leave(body.forward.infer("dim", part, axis=0)[0], Type("i64", (places,)))
        enter(sizes, Type("i64", (1,)))
        return enter(cotangent, type, by=len(operands) - 1)

    seeds = [
        (part, seed(position, part, sweep.cotangent(result)))
        for position, (part, result) in enumerate(zip(block.results, op.results, strict=True))
        if result in sweep.cotangents and part in sweep.active
    ]
    if not seeds:
        return []
    found = body.run(seeds)
    split = [
        (whole, shard)
        for whole, shard in zip(op.operands, block.args, strict=True)
        if whole in sweep.active and shard in body.sweep.cotangents
    ]
    stack = body.finish([*(body.sweep.cotangent(shard) for _, shard in split), *found.values()])
    own_stack = enter(leave(body.push(), stack), stack)
    results = [_cotangent_value(sweep, whole) for whole, _ in split]
    results += [_cotangent_value(sweep, capture, [g.type.kind]) for capture, g in found.items()]
    summed = tuple(range(len(split), len(results)))
    attrs = {"places": places, "split_by": tuple(split_by), "summed": summed}
    backward = body.backward_block(own_stack, args)
    sweep.out.append("parallel_do", operands, results, [backward], **attrs)
    for value, cotangent in zip((*(whole for whole, _ in split), *found), results, strict=True):
        sweep.add(value, cotangent)
    forward = body.forward_block(results=extra_parts)
    return [replace(op, results=(*op.results, *extra_results), regions=(forward,))]


def reverse_push(sweep: Sweep, op: Op) -> list[Op]:
    stack, *values = op.operands
    rest, *popped = sweep.out.infer("tuple_pop", sweep.cotangent(op.result))
    sweep.add(stack, rest)
    for slot, cotangent in zip(sweep.active.active_slots(stack.type), popped, strict=True):
        if cotangent.type.kind == "tensor":  # Any other kind's zero is the absent value itself.
            cotangent = emit("or_zeros", sweep.sym(cotangent), sweep.sym(values[slot]).like).value
        sweep.add(values[slot], cotangent)
    return [op]


def reverse_pop(sweep: Sweep, op: Op) -> list[Op]:
    (stack,), (rest, *values) = op.operands, op.results
    slots = sweep.active.active_slots(stack.type)
    if not slots:
        return []
    cotangents = [sweep.cotangent(value) for value in (rest, *(values[slot] for slot in slots))]
    sweep.add(stack, sweep.out.infer("tuple_push", *cotangents)[0])
    return [op]


STRUCTURAL_RULES: dict[str, StructuralRule] = {
    "if": reverse_if,
    "while": reverse_loop,
    "for": reverse_loop,
    "parallel_do": reverse_parallel_do,
    "tuple_push": reverse_push,
    "tuple_pop": reverse_pop,
}
