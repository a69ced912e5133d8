"""Writes a step as stages for `torch.compile`, with the gradient requests between them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from gradspec import Block, GradientRequest, Program, Value
from gradspec_backends.torch.source import Code
from gradspec_backends.torch.writer import REQUESTS, Writer


class StageWriter(Writer):
    """A stage ends before each gradient request, and after each value that a request asks for.

    Dynamo does not trace `torch.autograd.grad`. And a compiled graph is one node to autograd, which
    therefore finds no path from one of its results to another. For `grad(h * h, h)` it writes:

        [h] = stage0(x)
        [y] = stage1(h)
        [dh] = gradients([y], [h], [])
    """

    def __init__(self, program: Program, features: frozenset[str]) -> None:
        self.requested = {
            value
            for op in program.walk()
            if op.name in ("grad", "append_backward")
            for value in GradientRequest.of(op).wrt
        }
        super().__init__(program, features, public=True)

    def top_level(self, block: Block) -> list[Code]:
        self.bind_all(block.args, self.get(block.args))
        start = 0
        for position, op in enumerate(block.ops):
            if op.name in REQUESTS:
                self._stage(block, start, position)
                self.bind_all(op.results, self.lower(op))
                start = position + 1
            elif any(value in self.leaves or value in self.requested for value in op.results):
                self._stage(block, start, position + 1)
                start = position + 1
        self._stage(block, start, len(block.ops))
        return self.get(block.results)

    def while_loop(
        self, test: Code, trip: Code, initial: Sequence[Code], captured: Sequence[Code]
    ) -> list[Code]:
        """AOTAutograd refuses a loop that gets one tensor twice, though Dynamo takes it."""
        return super().while_loop(test, trip, self.apart(initial, captured), captured)

    def _stage(self, block: Block, start: int, end: int) -> None:
        stage = Block(ops=block.ops[start:end])
        needed = set(Block(ops=block.ops[end:], results=block.results).captures())
        results = [value for value in stage.defined() if value in needed]
        leaves = [value for value in results if value in self.leaves and not value.stop_gradient]
        self.leaves.difference_update(stage.defined())  # Dynamo cannot make a leaf.

        arguments = self._variables(stage.captures())
        with self.aside() as lines, self.tracing():
            self.block(stage)

        if lines:
            call = f"{self.out.name('stage')}({', '.join(arguments)})"
            names = self._variables(results)
            body = (f"    {line}" for line in (*lines, f"return {names}"))
            self.definitions += ["@compiled", f"def {call}:", *body]
            self.out.write(f"{names} = {call}")
        for leaf in leaves:
            self.values[leaf] = self.out.let(f"runtime.differentiable({self.values[leaf]})")

    def _variables(self, values: Iterable[Value]) -> list[Code]:
        """A literal has no variable, as it is written out wherever it is used."""
        return [code for code in self.get(values) if code.isidentifier()]
