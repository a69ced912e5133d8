"""Turns the reference's backward graph into an ordinary program. It imports no torch."""

from __future__ import annotations

from dataclasses import replace

from gradspec import Program
from gradspec.backend import NOTED_EMULATIONS
from gradspec.ir.functions import with_named_calls
from gradspec.ir.verifier import verify
from gradspec_reference.lowering.preparation import differentiated, without_places
from gradspec_reference.lowering.rewriting import without_dialect
from gradspec_reference.passes.cleanup import without_dead_code


def lower_gradients(program: Program) -> Program:
    """A program that means the same, with no gradient op and only the ops of the spec.

        class Acme(Backend):
            def compile(self, program):
                return AcmeExecutable(lower_gradients(program))

    It has the same inputs, outputs and states, and one more state for each optimizer slot. A
    program with no gradient op comes back as it is. For any other, the harness counts a pass as
    emulated, under the key `autodiff`. Raises `NoGradient` if a path needs a rule that is missing.
    """
    if "gradient" not in program.features:
        return program
    NOTED_EMULATIONS["autodiff"] = "runs the backward graph that the reference's autodiff built"
    source = without_places(program)
    backward = differentiated(source)
    body = without_dead_code(without_dialect(backward, source))
    lowered = replace(backward, body=with_named_calls(body), dialect={})
    verify(lowered)
    return lowered
