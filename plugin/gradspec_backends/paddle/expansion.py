"""Writes out the constructs that a graph of Paddle's has no op for."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from gradspec import Block, GradientRequest, Op, Program, Value
from gradspec.adapting import Rewriter

EMULATIONS = {
    "call": "writes the body out at each call, as tracing a Python function does",
    "recompute": "runs the block once, since Paddle's recompute only marks the ops of a graph",
    "jvp": "takes two reverse passes, as paddle.incubate.autograd.jvp does",
}


def expand(program: Program, kept: Collection[Op] = ()) -> tuple[Program, dict[str, str]]:
    """The program without the ops of `EMULATIONS`, but for `kept`, and the emulations used."""
    names = {op.name for op in program.walk() if op not in kept}
    used = {name: how for name, how in EMULATIONS.items() if name in names}
    return _Expander(program, kept).rewrite() if used else program, used


class _Expander(Rewriter):
    def __init__(self, program: Program, kept: Collection[Op]) -> None:
        super().__init__(program)
        self.kept = kept
        self.enclosing: list[Block] = []

    def lower_call(self, op: Op) -> Sequence[Value]:
        if op in self.kept:
            return self.copy(op)
        (body,) = op.regions
        self.enclosing.append(body)
        results = self.block(body, self._new(self.get(op.operands)))
        self.enclosing.pop()
        return self._new(results)

    lower_recompute = lower_call

    def lower_grad(self, op: Op) -> Sequence[Value]:
        return self._gradients(op, self.request(op).seeds)

    def lower_jvp(self, op: Op) -> Sequence[Value]:
        """A gradient is linear in its seeds, and its own gradient by them is the tangent."""
        request = self.request(op)
        zeros = [self.out.emit("zeros_like", target) for target in request.targets]
        seeds = tuple(self.flagged(zero, stop_gradient=False) for zero in zeros)
        gradients = tuple(self._gradients(op, seeds))
        return self.out.request("grad", GradientRequest(gradients, request.seeds, seeds, ()))

    def _new(self, values: Sequence[Value]) -> list[Value]:
        """What enters or leaves a body is a new value, which can be flagged or asked for alone."""
        return [self.out.emit("identity", v) if v.type.kind == "tensor" else v for v in values]

    def _gradients(self, op: Op, seeds: tuple[Value, ...]) -> list[Value]:
        """Inside a function, no path to an outer value passes through an argument."""
        request = self.request(op)._replace(seeds=seeds)
        cuts = [self._arguments_inside(value) for value in GradientRequest.of(op).wrt]
        found: dict[int, Value] = {}
        for cut in dict.fromkeys(cuts):
            positions = [position for position, other in enumerate(cuts) if other == cut]
            wrt = tuple(request.wrt[position] for position in positions)
            part = request._replace(wrt=wrt, no_grad=request.no_grad + cut)
            found.update(zip(positions, self.out.request("grad", part), strict=True))
        return [found[position] for position in range(len(cuts))]

    def _arguments_inside(self, value: Value) -> tuple[Value, ...]:
        """The arguments of the enclosing functions that `value` is outside of."""
        bodies = [body for body in self.enclosing if value in body.captures()]
        return tuple(self.get(arg for body in bodies for arg in body.args))
