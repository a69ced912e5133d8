"""Writes tensor ops as Python. The writers of regions and of gradients build on this one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any

from gradspec import Op, Program, Value, Walker
from gradspec_backends.torch.memory import Memory
from gradspec_backends.torch.ops import DTYPES, OPERATORS, OPS
from gradspec_backends.torch.source import Code, Source

CLONE = ".clone(memory_format=torch.contiguous_format)"

WORKAROUNDS = {
    "layout": "copies a view, since the results of a region must agree in strides and offset",
    "aliased_carry": "clones it, since the inputs of scan or of a compiled loop may not alias",
    "empty_range": "counts the elements, since torch.arange refuses the bounds of an empty range",
    "running_statistics": "moves the statistics of batch_norm itself, beside torch's kernel",
}


class TensorWriter(Walker):
    """`features` are those of the program as the case wrote it, before any rewrite."""

    ops = OPS

    def __init__(self, program: Program, features: frozenset[str]) -> None:
        super().__init__(program)
        self.features = features
        self.out = Source(count())
        self.definitions: list[str] = []
        """The lines that stand before the step, at the level of its module."""
        self.memory = Memory(program)
        self.constants: dict[Value, Any] = {}
        self.workarounds: dict[str, str] = {}

    @property
    def source(self) -> str:
        return "\n".join([*self.definitions, *self.out.lines])

    @contextmanager
    def function(self, name: str, args: Sequence[Value]) -> Iterator[None]:
        self.values.update((arg, self.out.name()) for arg in args)
        with self.out.under(f"def {name}({', '.join(self.get(args))})"):
            yield

    @contextmanager
    def aside(self) -> Iterator[list[str]]:
        """Write to other lines for a while, which start at the margin."""
        caller, self.out = self.out, Source(self.out.numbers)
        yield self.out.lines
        self.out = caller

    def work_around(self, key: str) -> None:
        self.workarounds[key] = WORKAROUNDS[key]

    def packed(self, tensor: Code) -> Code:
        """A contiguous copy, if the program has a branch or a loop that would mind the strides."""
        if self.features.isdisjoint(("if", "while", "for")):
            return tensor
        self.work_around("layout")
        return self.out.let(tensor + CLONE)

    def lower(self, op: Op) -> Sequence[Code]:
        if op.name in OPERATORS:
            return [self._operator(op)]
        if hasattr(self, f"lower_{op.name}"):
            return super().lower(op)
        return self._call(op)

    def _call(self, op: Op) -> Sequence[Code]:
        _, attrs = self.table_entry(op, self.program.dialect)
        arguments = self.signatures[op.name].arguments(self.get(op.operands), op.attrs)
        words = [*map(repr, arguments), *(f"{key}={attrs[key]!r}" for key in sorted(attrs))]
        call = f"{op.name}({', '.join(words)})"
        if len(op.results) == 1:
            return [self.out.let(call)]
        return self.out.unpack(call, len(op.results))

    def _operator(self, op: Op) -> Code:
        words = self.get(op.operands)
        for side in (1, 0):
            operand = op.operands[side]
            if operand.literal is not None and not operand.type.rank:
                number = float if operand.type.is_float else int
                words[side] = f"({number(operand.literal)!r})"
                break
        return self.out.let(f" {OPERATORS[op.name]} ".join(words))

    def lower_constant(self, op: Op) -> Sequence[Code]:
        array, type = op.attrs["value"], op.result.type
        data = array.astype(float).tolist() if type.is_float else array.tolist()
        self.constants[op.result] = data
        made = f"tensor({data}" if type.rank else f"full((), {data}"
        made = made if array.size else f"zeros({array.shape}"
        code = Code(f"torch.{made}, dtype={DTYPES[type.dtype]}, device=device)")
        return [self.out.let(code) if op.result.literal is None else code]

    def lower_arange(self, op: Op) -> Sequence[Code]:
        type = op.result.type
        if type.size and all(bound in self.constants for bound in op.operands):
            start, stop, step = (self.constants[bound] for bound in op.operands)
            if type.is_float:  # The bounds are rounded, and may no longer give the type's size.
                stop = start + (type.size - 0.5) * step
            bounds = f"{start!r}, {stop!r}, {step!r}"
            call = f"torch.arange({bounds}, dtype={DTYPES[type.dtype]}, device=device)"
            return [self.out.let(call)]
        self.work_around("empty_range")
        return [self.out.let(f"arange{(*self.get(op.operands), type.size)}")]

    def lower_permute_dims(self, op: Op) -> Sequence[Code]:
        """Elementwise ops hand permuted strides on, so any region may come to see them."""
        return [self.packed(*self._call(op))]

    def lower_normalize(self, op: Op) -> Sequence[Code]:
        if op.attrs["training"]:
            self.work_around("running_statistics")
        return self._call(op)

    def lower_index_update(self, op: Op) -> Sequence[Code]:
        """`torch.vmap` cannot write rows into a tensor that has none, so it gets a new tensor."""
        if "vmap" in self.features:
            return self._call(op)
        x, value, *indices = op.operands
        target = self.values[x]
        if x not in self.memory.spare:
            target = self.out.let(target + CLONE)
        positions = [self.constants.get(index, self.values[index]) for index in indices]
        arguments = target, self.values[value], positions, op.attrs["slices"]
        return [self.out.let(f"runtime.set_item{arguments}")]
