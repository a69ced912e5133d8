"""`minimize` as a `grad` and assignments."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from gradspec.adapting.rewriter import Rewriter, has_op
from gradspec.ir.gradients import GradientRequest, active_values, requests_in
from gradspec.ir.graph import Op, Program, Value
from gradspec.ir.types import Type


def expand_minimize(program: Program) -> Program:
    """Replace each `minimize` by its formulas, with the optimizer's slots as further states."""
    return _Expander(program).rewrite() if has_op(program, "minimize") else program


class _Expander(Rewriter):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.scopes = dict(requests_in(program.body))

    def lower_minimize(self, op: Op) -> Sequence[Value]:
        trained = active_values(self.scopes[op], GradientRequest.of(op))
        request = self.request(op)
        gradients = self.emit_grad(request._replace(learning_rate=()))
        direction: Callable[..., Value] = getattr(self, f"_{op.attrs['optimizer']}")
        for parameter, gradient in zip(request.wrt, gradients, strict=True):
            if parameter in trained:
                rate = self.emit("astype", *request.learning_rate, dtype=gradient.type.dtype)
                step = self.emit("multiply", rate, direction(gradient, op.attrs))
                moved = self.emit("subtract", self.emit("read_state", parameter), step)
                self.emit("assign", parameter, moved)
        return ()

    def _sgd(self, gradient: Value, settings: Mapping[str, Any]) -> Value:
        return gradient

    def _momentum(self, gradient: Value, settings: Mapping[str, Any]) -> Value:
        return self._accumulate(gradient, settings["mu"])

    def _adam(self, gradient: Value, settings: Mapping[str, Any]) -> Value:
        # A float, so that a region yields no integer that the program did not ask it for.
        counter = self.variable("<steps>", Type("f32"))
        steps = self.emit("assign", counter, self.emit("add", self.emit("read_state", counter), 1))
        steps = self.emit("astype", steps, dtype=gradient.type.dtype)
        mean = self._average(gradient, settings["beta1"], steps)
        mean_square = self._average(self.emit("square", gradient), settings["beta2"], steps)
        scale = self.emit("add", self.emit("sqrt", mean_square), settings["eps"])
        return self.emit("divide", mean, scale)

    def _accumulate(self, term: Value, decay: float) -> Value:
        slot = self.variable("<slot>", term.type)
        kept = self.emit("multiply", self.emit("read_state", slot), decay)
        return self.emit("assign", slot, self.emit("add", kept, term))

    def _average(self, term: Value, beta: float, steps: Value) -> Value:
        """The moving average over `1 - beta ** steps`, which expm1 keeps accurate near 1."""
        total = self._accumulate(self.emit("multiply", term, 1 - beta), beta)
        exponent = self.emit("multiply", steps, math.log(beta) if beta else -math.inf)
        return self.emit("divide", total, self.emit("negative", self.emit("expm1", exponent)))
