"""Writes a pure program as the Python function that a torch user would write.

`torch.compile` reads bytecode, so the step and its regions must be plain functions. Nothing of a
case's text reaches the source: only numbers and generated names do.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import torch

from gradspec import Block, GradientRequest, Op, Program, Value
from gradspec.adapting import differentiated_values
from gradspec_backends.torch import runtime
from gradspec_backends.torch.ops import OPS
from gradspec_backends.torch.source import Code
from gradspec_backends.torch.transforms import TransformWriter

GLOBALS = {"torch": torch, "runtime": runtime, "inf": math.inf, "nan": math.nan, **OPS}
"""What the source refers to, apart from `device`, `gradients` and `compiled`."""

REQUESTS = ("grad", "append_backward", "vjp")


class Writer(TransformWriter):
    """Writes the step, and its gradient requests."""

    def __init__(self, program: Program, features: frozenset[str], public: bool) -> None:
        super().__init__(program, features, public)
        self.requests = [op for op in program.body.ops if op.name in REQUESTS]
        self.leaves = _leaves(program) if self.requests else set()
        self.retains_graph = False
        self._step()

    def _step(self) -> None:
        """What follows the last gradient request, such as an optimizer's update, records none."""
        body, inputs = self.program.body, tuple(self.program.inputs.values())
        end = body.ops.index(self.requests[-1]) + 1 if self.requests else 0
        rest = Block(ops=body.ops[end:], results=body.results)
        with self.function("step", inputs):
            self.top_level(Block(inputs, body.ops[:end], tuple(rest.captures())))
            self.leaves.clear()
            with self.out.under("with torch.no_grad()"):
                self.out.write(f"return {self.top_level(rest)}")

    def top_level(self, block: Block) -> list[Code]:
        """Write a block that torch does not trace, and whose arguments have names already."""
        return self.block(block, self.get(block.args))

    def bind(self, value: Value, native: Any) -> None:
        if value.stop_gradient:
            native = self.out.let(f"{native}.detach()")
        elif value in self.leaves:
            native = self.out.let(f"runtime.differentiable({native})")
        super().bind(value, native)

    def lower_grad(self, op: Op) -> Sequence[Code]:
        request = GradientRequest.of(op)
        targets, wrt, seeds = map(self.get, (request.targets, request.wrt, request.seeds))
        return self._gradients(op, targets, wrt, seeds, not self._is_connected(op))

    lower_append_backward = lower_grad

    def lower_vjp(self, op: Op) -> Sequence[Code]:
        (block,), operands, size = op.regions, self.get(op.operands), len(op.results)
        primals, seeds = operands[:size], operands[size:]
        if self.is_traced:
            call = f"runtime.functional_gradients{(self.replay(block), primals, seeds)}"
            return self.out.unpack(call, size)
        # The function may hold branches and loops, which torch.func cannot enter.
        with self.out.under("with torch.enable_grad()"):
            wrt = [self.out.let(f"runtime.differentiable({primal}.clone())") for primal in primals]
            self.values.update(zip(block.args, wrt, strict=True))
            return self._gradients(op, self.top_level(block), wrt, seeds, allow_unused=True)

    def _gradients(
        self, op: Op, targets: list[Code], wrt: list[Code], seeds: list[Code], allow_unused: bool
    ) -> list[Code]:
        words = [repr(targets), repr(wrt), repr(seeds)]
        if allow_unused:
            words.append("allow_unused=True")
        if op not in self.requests[-1:]:  # Only a later request can need the graph again.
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
