"""Writes a pure block as the Python function that a torch user would write.

`torch.compile` reads bytecode, so the step and its regions must be plain functions. Nothing of a
case's text reaches the source: only numbers and generated names do.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any

import torch

from gradspec import Block, GradientRequest, Op, Program, Value, Walker
from gradspec.adapting import view_bases
from gradspec_backends.torch import runtime
from gradspec_backends.torch.ops import DTYPES, OPERATORS, OPS

GLOBALS = {"torch": torch, "runtime": runtime, "inf": math.inf, "nan": math.nan, **OPS}
"""What the source refers to, apart from `device`."""

CLONE = ".clone(memory_format=torch.contiguous_format)"


class Code(str):
    """An expression, which stands unquoted in the `repr` of a list."""

    def __repr__(self) -> str:
        return str(self)


class Writer(Walker):
    ops = OPS

    def __init__(self, program: Program, features: frozenset[str]) -> None:
        """`features` are those of the source, before its gradients were outlined."""
        super().__init__(program)
        self.lines: list[str] = []
        self.depth = 0
        self.in_region = False
        self.numbers = count()
        self.bases = view_bases(program)
        self.leaves = _leaves(program) if "gradient" in features else set()
        self.create_graph = "higher_order" in features
        inputs = list(program.inputs.values())
        with self.function("step", inputs):
            self.write(f"return {self.call(self.get(inputs))}")

    @property
    def source(self) -> str:
        return "\n".join(self.lines)

    def write(self, line: str) -> None:
        self.lines.append("    " * self.depth + line)

    def name(self, prefix: str = "v") -> Code:
        return Code(f"{prefix}{next(self.numbers)}")

    def let(self, expression: str) -> Code:
        self.write(f"{(name := self.name())} = {expression}")
        return name

    def unpack(self, expression: str, size: int) -> list[Code]:
        self.write(f"{(names := [self.name() for _ in range(size)])} = {expression}")
        return names

    @contextmanager
    def function(self, name: str, args: Sequence[Value]) -> Iterator[None]:
        self.values.update((arg, self.name()) for arg in args)
        self.write(f"def {name}({', '.join(self.get(args))}):")
        self.depth += 1
        yield
        self.depth -= 1

    def bind(self, value: Value, native: Any) -> None:
        if value.stop_gradient:
            native = self.let(f"{native}.detach()")
        elif value in self.leaves:
            native = self.let(f"runtime.differentiable({native})")
        super().bind(value, native)

    def lower(self, op: Op) -> Sequence[Code]:
        if op.name in OPERATORS:
            return [self._operator(op)]
        if hasattr(self, f"lower_{op.name}"):
            return super().lower(op)
        _, attrs = self.table_entry(op, self.program.dialect)
        arguments = self.signatures[op.name].arguments(self.get(op.operands), op.attrs)
        words = [*map(repr, arguments), *(f"{key}={attrs[key]!r}" for key in sorted(attrs))]
        call = f"{op.name}({', '.join(words)})"
        return [self.let(call)] if len(op.results) == 1 else self.unpack(call, len(op.results))

    def _operator(self, op: Op) -> Code:
        words = self.get(op.operands)
        for side in (1, 0):
            operand = op.operands[side]
            if operand.literal is not None and not operand.type.rank:
                number = float if operand.type.is_float else int
                words[side] = f"({number(operand.literal)!r})"
                break
        return self.let(f" {OPERATORS[op.name]} ".join(words))

    def lower_constant(self, op: Op) -> Sequence[Code]:
        array, type = op.attrs["value"], op.result.type
        data = array.astype(float).tolist() if type.is_float else array.tolist()
        made = f"tensor({data}" if type.rank else f"full((), {data}"
        made = made if array.size else f"zeros({array.shape}"
        code = Code(f"torch.{made}, dtype={DTYPES[type.dtype]}, device=device)")
        return [self.let(code) if op.result.literal is None else code]

    def lower_arange(self, op: Op) -> Sequence[Code]:
        return [self.let(f"arange{(*self.get(op.operands), op.result.type.size)}")]

    # Regions

    def lower_if(self, op: Op) -> Sequence[Code]:
        with self._entering(op, op.captures()) as ((predicate,), captured):
            then, otherwise = (self._region("branch", block, op.captures()) for block in op.regions)
        return self.unpack(f"torch.cond{(predicate, then, otherwise, captured)}", len(op.results))

    def lower_while(self, op: Op) -> Sequence[Code]:
        (condition, body), outer = op.regions, op.captures()
        with self._entering(op, outer) as (initial, captured):
            with self.function(test := self.name("test"), [*condition.args, *outer]):
                self.block(condition, self.get(condition.args))
                self.write(f"return {self._unaliased(condition)[0]}.reshape(())")
            trip = self._region("trip", body, outer)
        return self.unpack(f"runtime.while_loop{(test, trip, initial, captured)}", len(initial))

    def lower_for(self, op: Op) -> Sequence[Code]:
        trips, (body,) = op.operands[0], op.regions
        outer = list(dict.fromkeys([trips, *op.captures()]))
        with self._entering(op, outer) as (operands, captured):
            with self.function(test := self.name("test"), [*body.args, *outer]):
                self.write(f"return {self.values[body.args[0]]} < {self.values[trips]}")
            trip = self._region("trip", body, outer, counted=True)
        initial = Code("torch.zeros((), dtype=torch.int64, device=device)"), *operands[1:]
        return self.unpack(f"runtime.while_loop{(test, trip, initial, captured)}", len(initial))[1:]

    def _region(self, prefix: str, block: Block, outer: list[Value], counted: bool = False) -> Code:
        with self.function(name := self.name(prefix), [*block.args, *outer]):
            self.block(block, args := self.get(block.args))
            index = [Code(f"{args[0]} + 1")] if counted else []
            self.write(f"return {(*index, *self._unaliased(block))}")
        return name

    @contextmanager
    def _entering(self, op: Op, outer: list[Value]) -> Iterator[tuple[tuple[Code, ...], ...]]:
        """The operands and the captured values, cloned where two tensors would share memory."""
        names = {value: self.values[value] for value in (*op.operands, *outer)}
        views = [value for value in names if value in self.bases]
        for value in self._repeated(views, set(names).difference(views)):
            self.values[value] = self.let(names[value] + CLONE)
        was_in_region, self.in_region = self.in_region, True
        yield tuple(self.get(op.operands)), tuple(self.get(outer))
        self.in_region = was_in_region
        self.values.update(names)

    def _unaliased(self, block: Block) -> list[Code]:
        """What a region yields, cloned where it shares memory with an input or another result."""
        taken = {self.bases.get(value, value) for value in (*block.args, *block.captures())}
        return [
            Code(name + CLONE) if self._repeated([value], taken) else name
            for value, name in zip(block.results, self.get(block.results), strict=True)
        ]

    def _repeated(self, values: Iterable[Value], taken: set[Value]) -> list[Value]:
        """The values whose memory is `taken` already; the others take theirs."""
        repeated = []
        for value in values:
            if (base := self.bases.get(value, value)) in taken:
                repeated.append(value)
            taken.add(base)
        return repeated

    # Gradients

    def lower_grad(self, op: Op) -> Sequence[Code]:
        request = GradientRequest.of(op)
        groups = self.get(request.targets), self.get(request.wrt), self.get(request.seeds)
        return self.unpack(f"runtime.gradients{(*groups, self.create_graph)}", len(op.results))

    lower_append_backward = lower_grad

    def lower_vjp(self, op: Op) -> Sequence[Code]:
        (block,), operands, size = op.regions, self.get(op.operands), len(op.results)
        with self.function(name := self.name("replay"), block.args):
            self.write(f"return {tuple(self.block(block, self.get(block.args)))}")
        arguments = name, operands[:size], operands[size:]
        if self.in_region:
            return self.unpack(f"runtime.functional_gradients{arguments}", size)
        return self.unpack(f"runtime.replayed_gradients{(*arguments, self.create_graph)}", size)


def _leaves(program: Program) -> set[Value]:
    """The top-level values that must record gradients, whatever they were computed from."""
    body = program.body
    values = {
        *program.externals,
        *(value for value in body.defined() if value.stop_gradient is False),
    }
    for op in body.ops:
        if op.name in ("grad", "append_backward"):
            values.update(GradientRequest.of(op).wrt)
    return {value for value in values if value.type.is_float}
