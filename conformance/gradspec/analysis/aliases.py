"""Which values share memory, in an engine that has views."""

from __future__ import annotations

from gradspec.ir.graph import Value
from gradspec.ir.program import Program


def view_bases(program: Program) -> dict[Value, Value]:
    """For each view, such as the result of a `reshape`, the value that owns its memory."""
    signatures = program.signatures
    bases: dict[Value, Value] = {}
    for op in program.walk():
        if signatures[op.name].view:
            bases[op.result] = bases.get(op.operands[0], op.operands[0])
    return bases
