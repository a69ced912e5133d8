"""Keeps loop counters, indices and their predicates on the host.

Testing a predicate that lives on a device waits for all the work queued there. So integer and
boolean scalars start on the host, and stay there until they meet a value from the device.
"""

from __future__ import annotations

from dataclasses import replace

from gradspec import Op, Type, Value
from gradspec.ir.gradients import reachable
from gradspec_reference.dialect import SIGNATURES
from gradspec_reference.emitter import Emitter, rewritten
from gradspec_reference.flow import move_edges, moves
from gradspec_reference.passes.plan import Plan

_BORN_ON_HOST = ("constant", "dim", "array_length", "tuple_depth", "has_single_element")
_PASS_THROUGH = ("identity", "stop_gradient", "opaque", "astype")
_READ_BY_HOST = {
    "arange": (0, 1, 2),
    **dict.fromkeys(("array_write", "array_read", "array_erase"), (1,)),
    **dict.fromkeys(("array_entry", "array_entry_read"), (1,)),
}


def fits_host(type: Type) -> bool:
    return type.kind == "tensor" and not type.is_float and not type.shape


def _is_scalar_arithmetic(op: Op) -> bool:
    is_elementwise = SIGNATURES[op.name].broadcasts or op.name in _PASS_THROUGH
    return is_elementwise and all(fits_host(value.type) for value in (*op.operands, *op.results))


def place_scalars(plan: Plan) -> None:
    if plan.on_host:
        return
    ops = list(plan.program.walk())
    arithmetic = set(filter(_is_scalar_arithmetic, ops))
    edges = [*move_edges(ops), *((x, op.result) for op in arithmetic for x in op.operands)]
    computed_on_device = (
        result
        for op in ops
        if not (op in arithmetic or moves(op) or op.name in _BORN_ON_HOST)
        for result in op.results
    )
    on_device = reachable(computed_on_device, edges, lambda value: fits_host(value.type))

    def placed(op: Op) -> list[Op]:
        if moves(op) or (op in arithmetic and op.result not in on_device):
            return [op]
        out = Emitter(op.line)

        def operand(position: int, value: Value) -> Value:
            stays = not fits_host(value.type) or position in _READ_BY_HOST.get(op.name, ())
            return value if stays else out.infer("to_device", value)[0]

        operands = tuple(operand(position, value) for position, value in enumerate(op.operands))
        return [*out.ops, replace(op, operands=operands)]

    plan.set_body(rewritten(plan.program.body, placed))
