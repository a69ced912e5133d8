"""The part of a program that one value depends on."""

from __future__ import annotations

from dataclasses import replace

from gradspec.analysis.effects import written_states
from gradspec.ir.graph import Block, Op, Value
from gradspec.ir.program import Program


def slice_for(program: Program, value: Value) -> Program:
    """The top-level ops that decide a value or a state, in this step or through an earlier one.

    The slice is for analysis, and not to be run: it has no outputs.
    """
    gives = {
        op: {*op.results, *written_states([op], program.signatures)} for op in program.body.ops
    }
    needed = {value}
    kept: set[Op] = set()
    # A write decides the next step's reads, even those that stand before it.
    while True:
        before = len(kept)
        for op in reversed(program.body.ops):
            if op not in kept and not needed.isdisjoint(gives[op]):
                kept.add(op)
                needed.update(op.uses())
        if len(kept) == before:
            break
    inputs = {name: input for name, input in program.inputs.items() if input in needed}
    body = Block(ops=tuple(op for op in program.body.ops if op in kept))
    read = {op.attrs["reader"] for op in body.walk() if program.signatures[op.name].reads_data}
    return replace(
        program,
        body=body,
        inputs=inputs,
        output_names=(),
        states={name: state for name, state in program.states.items() if state.handle in needed},
        readers={name: reader for name, reader in program.readers.items() if name in read},
        lengths={name: each for name, each in program.lengths.items() if name in inputs},
    )
