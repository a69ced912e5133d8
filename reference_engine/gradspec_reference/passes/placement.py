"""Keeps loop counters, indices and their predicates on the host.

Testing a predicate that lives on a device waits for all the work queued there. So integer and
boolean scalars start on the host, and stay there until they meet a value from the device.
"""

from __future__ import annotations

from dataclasses import replace

from gradspec import Op, Type, Value
from gradspec.analysis.paths import reachable
from gradspec_reference.dialect import SIGNATURES
from gradspec_reference.emitter import Emitter, rewritten
from gradspec_reference.flow import move_edges, moves
from gradspec_reference.passes.plan import Plan


def fits_host(type: Type) -> bool:
    return type.kind == "tensor" and not type.is_float and not type.shape


def _is_scalar_arithmetic(op: Op) -> bool:
    values = (*op.operands, *op.results)
    return SIGNATURES[op.name].elementwise and all(fits_host(value.type) for value in values)


def _is_born_on_host(op: Op) -> bool:
    return SIGNATURES[op.name].constant or SIGNATURES[op.name].measures


def is_read_by_host(op: Op, position: int) -> bool:
    return SIGNATURES[op.name].roles(len(op.operands), op.attrs)[position].on_host


def scalars_on_device(ops: list[Op]) -> set[Value]:
    """The scalars that fit the host, but may come from a computation on the device."""
    arithmetic = set(filter(_is_scalar_arithmetic, ops))
    edges = [*move_edges(ops), *((x, op.result) for op in arithmetic for x in op.operands)]
    computed_on_device = (
        result
        for op in ops
        if not (op in arithmetic or moves(op) or _is_born_on_host(op))
        for result in op.results
    )
    return reachable(computed_on_device, edges, lambda value: fits_host(value.type))


def place_scalars(plan: Plan) -> None:
    if plan.on_host:
        return
    on_device = scalars_on_device(list(plan.program.walk()))

    def placed(op: Op) -> list[Op]:
        if moves(op) or (_is_scalar_arithmetic(op) and op.result not in on_device):
            return [op]
        out = Emitter(op.line)

        def operand(position: int, value: Value) -> Value:
            stays = not fits_host(value.type) or is_read_by_host(op, position)
            return value if stays else out.infer("to_device", value)[0]

        operands = tuple(operand(position, value) for position, value in enumerate(op.operands))
        return [*out.ops, replace(op, operands=operands)]

    plan.set_body(rewritten(plan.program.body, placed))
