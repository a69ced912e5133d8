"""The IR as text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from gradspec.ir.graph import Block, Op, Value
from gradspec.ir.program import Program
from gradspec.ir.requests import GradientRequest
from gradspec.ir.signature import Signature

_LONGEST_CONSTANT = 16


def format_program(program: Program) -> str:
    return "\n".join(line for line, _ in program_lines(program))


def program_lines(program: Program) -> list[tuple[str, Op | None]]:
    """The program's lines, each with the op that it starts, if any."""
    printer = _Printer(program.signatures)
    header = [f"input {printer.define([value])}" for value in program.inputs.values()]
    header += [
        f"lengths {printer.define([value])} of {printer.use([program.inputs[name]])}"
        for name, value in program.lengths.items()
    ]
    header += [
        f"{'parameter' if state.trainable else 'variable'} {printer.define([state.handle])}"
        f" = {_attribute(state.initial)}"
        for state in program.states.values()
    ]
    header += [
        f"reader {reader.name}: {reader.type}, {len(reader.batches)} batches"
        for reader in program.readers.values()
    ]
    body = [line for op in program.body.ops for line in printer.op(op, "")]
    outputs = ", ".join(f"{name}={printer.use([v])}" for name, v in program.outputs.items())
    return [*((line, None) for line in header), *body, (f"return {outputs}".rstrip(), None)]


def _attribute(value: Any) -> str:
    if isinstance(value, np.ndarray):
        if value.size > _LONGEST_CONSTANT:
            return f"<{value.size} elements>"
        return " ".join(np.array2string(value, separator=", ").split())
    return str(value)


class _Printer:
    """Prints invalid IR too, since the verifier quotes it."""

    def __init__(self, signatures: Mapping[str, Signature]) -> None:
        self.signatures = signatures
        self.names: dict[Value, str] = {}
        self.taken: Counter[str | None] = Counter()

    def name(self, value: Value) -> str:
        if value not in self.names:
            number = self.taken[value.name]
            self.taken[value.name] += 1
            suffix = f"#{number}" if number else ""
            self.names[value] = f"%{number}" if value.name is None else f"%{value.name}{suffix}"
        return self.names[value]

    def use(self, values: Iterable[Value]) -> str:
        return ", ".join(map(self.name, values))

    def define(self, values: Iterable[Value]) -> str:
        return ", ".join(
            f"{self.name(value)}: {value.type}"
            + ("" if value.stop_gradient is None else f" {{stop_gradient={value.stop_gradient}}}")
            for value in values
        )

    def arguments(self, op: Op) -> Iterator[str]:
        signature = self.signatures.get(op.name)
        attrs = dict(op.attrs)
        if signature and signature.requests_gradient:
            del attrs["groups"]  # The roles show it. A convolution's attribute is only a namesake.
            groups = GradientRequest.of(op)._asdict().items()
            yield from (f"{role}=[{self.use(values)}]" for role, values in groups if values)
        else:
            yield from map(self.name, op.operands)
        yield from (f"{key}={_attribute(v)}" for key, v in attrs.items())

    def op(self, op: Op, indent: str) -> Iterator[tuple[str, Op | None]]:
        results = f"{self.define(op.results)} = " if op.results else ""
        yield f"{indent}{results}{op.name}({', '.join(self.arguments(op))})", op
        signature = self.signatures.get(op.name)
        labels = signature.control.labels if signature and signature.control else ()
        for position, region in enumerate(op.regions):
            label = labels[position] if position < len(labels) else f"region {position}"
            yield from self.region(label, region, indent + "  ")

    def region(self, label: str, block: Block, indent: str) -> Iterator[tuple[str, Op | None]]:
        args = f"({self.define(block.args)})" if block.args else ""
        yield f"{indent}{label}{args}:", None
        for op in block.ops:
            yield from self.op(op, indent + "  ")
        yield f"{indent}  yield {self.use(block.results)}".rstrip(), None
