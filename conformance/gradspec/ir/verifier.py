"""Checks that a program is well formed. A failure here is a bug in whatever built it."""

from __future__ import annotations

from collections.abc import Sequence

from gradspec.ir.checks import Mismatch, require, require_types, types_of
from gradspec.ir.graph import Block, Op, Value
from gradspec.ir.printer import program_lines
from gradspec.ir.program import Program
from gradspec.ir.signature import Signature

_CONTEXT_LINES = 3


class InvalidProgram(Exception):
    """The IR breaks one of its rules. The message shows the ops around the fault."""


def verify(program: Program) -> None:
    """Raise `InvalidProgram` unless each value is defined once, before its uses, and well typed."""
    signatures = program.signatures
    defined: set[Value] = set(program.externals)
    visible = set(defined)

    def define(values: Sequence[Value]) -> None:
        for value in values:
            require(value not in defined, "defines a value a second time")
            defined.add(value)
            visible.add(value)

    def check_block(block: Block, parent: str) -> None:
        define(block.args)
        for op in block.ops:
            try:
                check_op(op, parent)
            except Mismatch as fault:
                raise InvalidProgram(f"{op.name} {fault}\n{_around(program, op)}") from None
        require(visible.issuperset(block.results), "yields a value that is not visible there")
        visible.difference_update(block.defined())

    def check_op(op: Op, parent: str) -> None:
        require(op.name in signatures, "is not a known op")
        require(visible.issuperset(op.operands), "uses a value that is not visible there")
        _check_signature(op, signatures[op.name], parent)
        for region in op.regions:
            check_block(region, op.name)
        define(op.results)

    try:
        check_block(program.body, "program")
    except Mismatch as fault:
        raise InvalidProgram(f"the program {fault}") from None


def _check_signature(op: Op, signature: Signature, parent: str) -> None:
    control = signature.control
    regions = len(control.labels) if control else 0
    require(len(op.regions) == regions, "has a wrong number of regions")
    require(signature.only_in in (None, parent), "may not stand in this block")
    if control:
        control.check(op)
    if signature.check:
        signature.check(op)
    if signature.infer:
        inferred = signature.result_types(types_of(op.operands), op.attrs)
        require_types(op.results, inferred, "results")


def _around(program: Program, culprit: Op) -> str:
    lines = program_lines(program)
    at = next(number for number, (_, op) in enumerate(lines) if op is culprit)
    window = lines[max(at - _CONTEXT_LINES, 0) : at + _CONTEXT_LINES + 1]
    return "\n".join(f"{'>' if op is culprit else ' '} {text}" for text, op in window)
