"""Writes a pure program as the Python function that a torch user would write.

`torch.compile` reads bytecode, so the step and its regions must be plain functions. Nothing of a
case's text reaches the source: only numbers and generated names do.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any

import torch

from gradspec import Block, GradientRequest, Op, Program, Value, Walker
from gradspec.adapting import differentiated_values
from gradspec_backends.torch import runtime
from gradspec_backends.torch.memory import Memory
from gradspec_backends.torch.ops import DTYPES, OPERATORS, OPS
from gradspec_backends.torch.source import Code, Source

GLOBALS = {"torch": torch, "runtime": runtime, "inf": math.inf, "nan": math.nan, **OPS}
"""What the source refers to, apart from `device`, `gradients` and `compiled`."""

CLONE = ".clone(memory_format=torch.contiguous_format)"

REQUESTS = ("grad", "append_backward", "vjp")

WORKAROUNDS = {
    "layout": "copies a view, since the results of a region must agree in strides and offset",
    "aliased_carry": "clones it, since the inputs of scan or of a compiled loop may not alias",
    "empty_range": "counts the elements, since torch.arange refuses the bounds of an empty range",
    "running_statistics": "moves the statistics of batch_norm itself, beside torch's kernel",
}


class Writer(Walker):
    """`features` are those of the program as the case wrote it, before any rewrite.

    Unless `public` is set, every loop calls the operator behind `torch.while_loop`.
    """

    ops = OPS

    def __init__(self, program: Program, features: frozenset[str], public: bool) -> None:
        super().__init__(program)
        self.features, self.public = features, public
        self.out = Source(count())
        self.memory = Memory(program)
        self.constants: dict[Value, Any] = {}
        self.requests = [op for op in program.body.ops if op.name in REQUESTS]
        self.leaves = _leaves(program) if self.requests else set()
        self.in_region = False
        self.retains_graph = False
        self.workarounds: dict[str, str] = {}
        self._step()

    @property
    def source(self) -> str:
        return "\n".join(self.out.lines)

    def _step(self) -> None:
        """What follows the last gradient request, such as an optimizer's update, records none."""
        body, inputs = self.program.body, tuple(self.program.inputs.values())
        end = body.ops.index(self.requests[-1]) + 1 if self.requests else 0
        rest = Block(ops=body.ops[end:], results=body.results)
        with self._function("step", inputs):
            self.top_level(Block(inputs, body.ops[:end], tuple(rest.captures())))
            self.leaves.clear()
            with self.out.under("with torch.no_grad()"):
                self.out.write(f"return {self.top_level(rest)}")

    def top_level(self, block: Block) -> list[Code]:
        """Write a block that stands in no region, and whose arguments have names already."""
        return self.block(block, self.get(block.args))

    @contextmanager
    def _function(self, name: str, args: Sequence[Value]) -> Iterator[None]:
        self.values.update((arg, self.out.name()) for arg in args)
        with self.out.under(f"def {name}({', '.join(self.get(args))})"):
            yield

    def _work_around(self, key: str) -> None:
        self.workarounds[key] = WORKAROUNDS[key]

    def bind(self, value: Value, native: Any) -> None:
        if value.stop_gradient:
            native = self.out.let(f"{native}.detach()")
        elif value in self.leaves:
            native = self.out.let(f"runtime.differentiable({native})")
        super().bind(value, native)

    # Tensor ops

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
            bounds = ", ".join(repr(self.constants[bound]) for bound in op.operands)
            call = f"torch.arange({bounds}, dtype={DTYPES[type.dtype]}, device=device)"
            return [self.out.let(call)]
        self._work_around("empty_range")
        return [self.out.let(f"arange{(*self.get(op.operands), type.size)}")]

    def lower_permute_dims(self, op: Op) -> Sequence[Code]:
        """Elementwise ops hand permuted strides on, so any region may come to see them."""
        (permuted,) = self._call(op)
        if self.features.isdisjoint(("if", "while", "for")):
            return [permuted]
        self._work_around("layout")
        return [self.out.let(permuted + CLONE)]

    def lower_normalize(self, op: Op) -> Sequence[Code]:
        if op.attrs["training"]:
            self._work_around("running_statistics")
        return self._call(op)

    # Regions

    def lower_if(self, op: Op) -> Sequence[Code]:
        with self._entering(op, op.captures()) as ((predicate,), captured):
            then, otherwise = (self._region("branch", block, op.captures()) for block in op.regions)
        call = f"torch.cond{(predicate, then, otherwise, captured)}"
        return self.out.unpack(call, len(op.results))

    def lower_while(self, op: Op) -> Sequence[Code]:
        (condition, body), outer = op.regions, op.captures()
        with self._entering(op, outer, carries=op.operands) as (initial, captured):
            with self._function(test := self.out.name("test"), [*condition.args, *outer]):
                self.block(condition, self.get(condition.args))
                self.out.write(f"return {self._yielded(condition)[0]}.reshape(())")
            trip = self._region("trip", body, outer)
        return self.while_loop(test, trip, initial, captured)

    def lower_for(self, op: Op) -> Sequence[Code]:
        if self._suits_scan(op):
            return self._scan(op)
        (trips, *carries), (body,) = op.operands, op.regions
        outer = list(dict.fromkeys([trips, *op.captures()]))
        with self._entering(op, outer, carries) as (operands, captured):
            with self._function(test := self.out.name("test"), [*body.args, *outer]):
                self.out.write(f"return {self.values[body.args[0]]} < {self.values[trips]}")
            trip = self._region("trip", body, outer, counted=True)
        initial = Code("torch.zeros((), dtype=torch.int64, device=device)"), *operands[1:]
        return self.while_loop(test, trip, initial, captured)[1:]

    def _suits_scan(self, op: Op) -> bool:
        """torch's `scan` needs a carry, and a positive count that is known before it runs."""
        trips, *carries = op.operands
        if "array" in self.features and not all(carry.type.is_float for carry in carries):
            return False  # It fails at an integer carry, and an array's length is our own doing.
        return self.public and bool(carries) and self.constants.get(trips, 0) > 0

    def _scan(self, op: Op) -> list[Code]:
        (trips, *carries), (body,) = op.operands, op.regions
        with self._entering(op, op.captures(), carries) as (operands, captured):
            trip = self._region("trip", body, op.captures())
        initial = self.apart(operands[1:], captured)
        indices = Code(f"torch.arange({self.constants[trips]}, device=device)")
        call = f"runtime.scan{(trip, indices, initial, captured)}"
        return self.out.unpack(call, len(initial))

    def apart(self, carries: Sequence[Code], captured: Sequence[Code]) -> tuple[Code, ...]:
        """The initial carries, cloned where the loop gets the same tensor a second time."""
        initial: list[Code] = []
        for carry in carries:
            if carry.isidentifier() and carry in (*initial, *captured):
                self._work_around("aliased_carry")
                carry = Code(carry + CLONE)
            initial.append(carry)
        return tuple(initial)

    def while_loop(
        self, test: Code, trip: Code, initial: Sequence[Code], captured: Sequence[Code]
    ) -> list[Code]:
        loop = "runtime.while_loop" if self.public else "torch.ops.higher_order.while_loop"
        return self.out.unpack(f"{loop}{(test, trip, initial, captured)}", len(initial))

    def _region(self, prefix: str, block: Block, outer: list[Value], counted: bool = False) -> Code:
        with self._function(name := self.out.name(prefix), [*block.args, *outer]):
            self.block(block, args := self.get(block.args))
            index = [Code(f"{args[0]} + 1")] if counted else []
            self.out.write(f"return {(*index, *self._yielded(block))}")
        return name

    @contextmanager
    def _entering(
        self, op: Op, outer: list[Value], carries: Sequence[Value] = ()
    ) -> Iterator[tuple[tuple[Code, ...], ...]]:
        """The operands and the captured values, cloned where torch would refuse them."""
        names = {value: self.values[value] for value in (*op.operands, *outer)}
        shared = self.memory.shared_inputs(names)
        for value, name in names.items():
            if value in shared or (value in carries and self._repacks(value)):
                self.values[value] = self.out.let(name + CLONE)
        was_in_region, self.in_region = self.in_region, True
        yield tuple(self.get(op.operands)), tuple(self.get(outer))
        self.in_region = was_in_region
        self.values.update(names)

    def _yielded(self, block: Block) -> list[Code]:
        """What a region yields, cloned where torch would refuse it."""
        results = []
        for value, shared in zip(block.results, self.memory.shared_results(block), strict=True):
            name = self.values[value]
            results.append(Code(name + CLONE) if shared or self._repacks(value) else name)
        return results

    def _repacks(self, value: Value) -> bool:
        if value not in self.memory.strided:
            return False
        self._work_around("layout")
        return True

    # Gradients

    def lower_grad(self, op: Op) -> Sequence[Code]:
        request = GradientRequest.of(op)
        targets, wrt, seeds = map(self.get, (request.targets, request.wrt, request.seeds))
        return self._gradients(op, targets, wrt, seeds, not self._is_connected(op))

    lower_append_backward = lower_grad

    def lower_vjp(self, op: Op) -> Sequence[Code]:
        (block,), operands, size = op.regions, self.get(op.operands), len(op.results)
        primals, seeds = operands[:size], operands[size:]
        if self.in_region:
            with self._function(name := self.out.name("replay"), block.args):
                self.out.write(f"return {tuple(self.block(block, self.get(block.args)))}")
            return self.out.unpack(f"runtime.functional_gradients{(name, primals, seeds)}", size)
        # The function may hold regions, which torch.func cannot enter.
        wrt = [self.out.let(f"runtime.differentiable({primal}.clone())") for primal in primals]
        self.values.update(zip(block.args, wrt, strict=True))
        return self._gradients(op, self.top_level(block), wrt, seeds, allow_unused=True)

    def _gradients(
        self, op: Op, targets: list[Code], wrt: list[Code], seeds: list[Code], allow_unused: bool
    ) -> list[Code]:
        words = [repr(targets), repr(wrt), repr(seeds)]
        if allow_unused:
            words.append("allow_unused=True")
        if op is not self.requests[-1]:  # Only a later request can need the graph again.
            self.retains_graph = True
            differentiated = "higher_order" in self.features
            words.append("create_graph=True" if differentiated else "retain_graph=True")
        return self.out.unpack(f"gradients({', '.join(words)})", len(op.results))

    def _is_connected(self, op: Op) -> bool:
        """Whether autograd must find every requested value and target on a path.

        A path through an earlier gradient promises nothing, since that gradient may be a constant.
        """
        ops = list(self.program.walk())
        if any(other.attrs.get("skip_single") for other in ops):
            return False  # Such a batch_norm leaves out its scale and bias at one batch size.
        request, active = GradientRequest.of(op), differentiated_values(self.program, by=op)
        gradients = (value for other in ops if other.name in REQUESTS for value in other.results)
        return active.issuperset((*request.wrt, *request.targets)) and active.isdisjoint(gradients)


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
