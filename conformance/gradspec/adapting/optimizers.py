"""`minimize` as a `grad` and assignments."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from gradspec.adapting.rewriter import Rewriter, has_op
from gradspec.analysis.paths import active_values, requests_in
from gradspec.ir.graph import Op, Value
from gradspec.ir.program import Program
from gradspec.ir.requests import GradientRequest
from gradspec.ir.types import Type


def expand_minimize(program: Program) -> Program:
    """Replace each `minimize` by its formulas, with the optimizer's slots as further states."""
    return _Expander(program).rewrite() if has_op(program, "minimize") else program


class _Expander(Rewriter):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.scopes = dict(requests_in(program))

    def lower_minimize(self, op: Op) -> Sequence[Value]:
        trained = active_values(self.scopes[op], GradientRequest.of(op), self.signatures)
        request = self.request(op)
        gradients = self.out.request("grad", request._replace(learning_rate=()))
        direction: Callable[..., Value] = getattr(self, f"_{op.attrs['optimizer']}")
        for parameter, gradient in zip(request.wrt, gradients, strict=True):
            if parameter in trained:
                rate = self.out.emit("astype", *request.learning_rate, dtype=gradient.type.dtype)
                step = self.out.emit("multiply", rate, direction(gradient, op.attrs))
                moved = self.out.emit("subtract", self.out.emit("read_state", parameter), step)
                self.out.emit("assign", parameter, moved)
        return ()

    def _sgd(self, gradient: Value, settings: Mapping[str, Any]) -> Value:
        return gradient

    def _momentum(self, gradient: Value, settings: Mapping[str, Any]) -> Value:
        return self._accumulate(gradient, settings["mu"])

    def _adam(self, gradient: Value, settings: Mapping[str, Any]) -> Value:
        # Steps are counted in a float, since some engines fail on a region that yields an integer.
        counter = self.variable("<steps>", Type("f32"))
        steps = self.out.emit(
            "assign", counter, self.out.emit("add", self.out.emit("read_state", counter), 1)
        )
        steps = self.out.emit("astype", steps, dtype=gradient.type.dtype)
        mean = self._average(gradient, settings["beta1"], steps)
        mean_square = self._average(self.out.emit("square", gradient), settings["beta2"], steps)
        scale = self.out.emit("add", self.out.emit("sqrt", mean_square), settings["eps"])
        return self.out.emit("divide", mean, scale)

    def _accumulate(self, term: Value, decay: float) -> Value:
        slot = self.variable("<slot>", term.type)
        kept = self.out.emit("multiply", self.out.emit("read_state", slot), decay)
        return self.out.emit("assign", slot, self.out.emit("add", kept, term))

    def _average(self, term: Value, beta: float, steps: Value) -> Value:
        """The moving average over `1 - beta ** steps`, which expm1 keeps accurate near 1."""
        total = self._accumulate(self.out.emit("multiply", term, 1 - beta), beta)
        exponent = self.out.emit("multiply", steps, math.log(beta) if beta else -math.inf)
        return self.out.emit(
            "divide", total, self.out.emit("negative", self.out.emit("expm1", exponent))
        )
