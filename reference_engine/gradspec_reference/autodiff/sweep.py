"""The reverse sweep over a list of ops."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from gradspec import NoGradient, Op, Value
from gradspec_reference.autodiff.activity import Activity
from gradspec_reference.autodiff.rules import Rule
from gradspec_reference.dialect import SIGNATURES
from gradspec_reference.emitter import Emitter, Sym, emit

StructuralRule: TypeAlias = Callable[["Sweep", Op], list[Op]]
"""Emits the backward of an op with regions, or of a stack op. It gives what now stands for the
forward op, which may have values to save; or nothing, if no path passes through it."""

_KEEPS_ROWS_SPARSE = ("read_state", "identity")


@dataclass
class Sweep:
    """Emits the backward of one block. A value that is not in `cotangents` has a symbolic zero."""

    rules: Mapping[str, Rule]
    structural_rules: Mapping[str, StructuralRule]
    active: Activity
    differentiated: Counter[str]
    out: Emitter
    cotangents: dict[Value, Value] = field(default_factory=dict)

    def nested(self) -> Sweep:
        """A sweep of the same request, for a region's block."""
        shared = self.rules, self.structural_rules, self.active, self.differentiated
        return type(self)(*shared, Emitter(self.out.line))

    def run(self, ops: list[Op]) -> None:
        """Differentiate `ops`, replacing in the list those that must save values for it."""
        for position in reversed(range(len(ops))):
            op = ops[position]
            if self.cotangents.keys().isdisjoint(op.results):
                continue
            self.out.line = op.line
            if forward := self.structural_rules.get(op.name, apply_rule)(self, op):
                ops[position : position + 1] = forward
                self.differentiated[op.name] += 1

    def sym(self, value: Value) -> Sym:
        return Sym(self.out, value)

    def add(self, value: Value, cotangent: Value) -> None:
        """Add to a value's cotangent, if it is active."""
        if value in self.active:
            earlier = self.cotangents.get(value)
            self.cotangents[value] = self.sum(earlier, cotangent) if earlier else cotangent

    def sum(self, a: Value, b: Value) -> Value:
        a, b = self.densified(a, like=b), self.densified(b, like=a)
        return self.out.infer("add" if a.type.kind == "tensor" else "accumulate", a, b)[0]

    def densified(self, cotangent: Value, like: Value) -> Value:
        if cotangent.type.kind != "rows" or like.type.kind == "rows":
            return cotangent
        return emit("to_dense", self.sym(cotangent), self.sym(like).like).value

    def zero(self, value: Value) -> Value:
        type = self.active.cotangent_type(value.type)
        return self.sym(value).zeros().value if type.kind == "tensor" else self.out.zero(type)

    def cotangent(self, value: Value) -> Value:
        """A value's cotangent so far, neither symbolic nor sparse."""
        if value not in self.cotangents:
            return self.zero(value)
        return self.densified(self.cotangents[value], like=value)


def apply_rule(sweep: Sweep, op: Op) -> list[Op]:
    """The backward of an ordinary op, from the table of rules."""
    signature = SIGNATURES[op.name]
    roles = signature.roles(len(op.operands), op.attrs)
    wanted = [
        r.differentiable and v in sweep.active for r, v in zip(roles, op.operands, strict=True)
    ]
    if not any(wanted):
        return []
    if op.name not in sweep.rules:
        raise NoGradient(f"{op.name} (line {op.line}) is on a gradient's path, and has no rule")

    if op.name in _KEEPS_ROWS_SPARSE:
        gs = [sweep.sym(sweep.cotangents[op.result])]
    else:
        carriers = (r for r in op.results if r.type.is_float or r.type.kind == "stack")
        gs = [sweep.sym(sweep.cotangent(result)) for result in carriers]
    outs = [sweep.sym(result) for result in op.results]
    operands = signature.arguments([sweep.sym(value) for value in op.operands], op.attrs)
    arguments = (gs[0] if len(gs) == 1 else gs, outs[0] if len(outs) == 1 else outs, *operands)
    attrs = signature.keywords(op.attrs)

    # A rule may leave out the operands after the last differentiable one.
    needs = signature.arguments(wanted, op.attrs)
    for partial, operand, needed in zip(sweep.rules[op.name], operands, needs, strict=False):
        if isinstance(operand, list) and any(needed):
            for item, g in zip(operand, partial(*arguments, **attrs), strict=True):
                sweep.add(item.value, g.value)
        elif needed is True:
            g = partial(*arguments, **attrs)
            if signature.broadcasts and _may_broadcast(operand.value, op):
                g = emit("sum_like", g, operand.like)
            sweep.add(operand.value, g.value)
    return [op]


def _may_broadcast(operand: Value, op: Op) -> bool:
    if operand.type.is_static:
        return operand.type.shape != op.result.type.shape
    return any(other is not operand and other.type.rank for other in op.operands)
