"""Builds a static program in PIR, with `paddle.static`'s control flow, gradients and optimizers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import paddle

from gradspec import GradientRequest, Op, Program, Type, Value
from gradspec.adapting import numpy_dtype
from gradspec_backends.paddle.custom_gradients import as_pylayer
from gradspec_backends.paddle.lowering import OPTIMIZERS, Condition, Lowering, Region


class Builder(Lowering):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.main, self.startup = paddle.static.Program(), paddle.static.Program()
        self.feed_names = {value: f"input_{k}" for k, value in enumerate(program.externals)}
        self.state_names = {s.handle: f"state_{k}" for k, s in enumerate(program.states.values())}
        self.loaders: dict[str, Any] = {}

    def build(self) -> dict[str, Any]:
        """Fill `main` and `startup`, and return the outputs by name."""
        with paddle.static.program_guard(self.main, self.startup), paddle.utils.unique_name.guard():
            for value in (*self.program.inputs.values(), *self.program.lengths.values()):
                self.bind(value, placeholder(self.feed_names[value], value.type))
            outputs = self.block(self.program.body)
        return dict(zip(self.program.output_names, outputs, strict=True))

    def op_names(self) -> list[str]:
        """The name of every op that was built, in every block."""

        def names(block: Any) -> Iterable[str]:
            for op in block.ops:
                yield op.name().removeprefix("pd_op.").rstrip("_")
                for region in op.blocks():
                    yield from names(region)

        return list(names(self.main.global_block()))

    def state(self, handle: Value) -> Any:
        """Created on first mention, which is its declaration unless parallel_do was unrolled."""
        if handle not in self.values:
            (state,) = (state for state in self.program.states.values() if state.handle is handle)
            # The executable loads the initial value into the scope, as from a checkpoint.
            zeros = paddle.nn.initializer.Constant(0)
            attr = paddle.ParamAttr(self.state_names[handle], zeros, trainable=state.trainable)
            shape, dtype = list(state.type.shape), numpy_dtype(state.type.dtype).name
            self.bind(handle, paddle.static.create_parameter(shape, dtype, attr=attr))
        return self.values[handle]

    def update(self, x: Any, index: tuple[Any, ...], value: Any) -> Any:
        return paddle.static.setitem(x, index, value)

    # Regions

    def branch(self, predicate: Any, then: Region, otherwise: Region) -> Sequence[Any]:
        results = paddle.static.nn.cond(
            predicate, lambda: then() or None, lambda: otherwise() or None
        )
        return results or ()

    def loop(self, condition: Condition, body: Region, carries: list[Any]) -> Sequence[Any]:
        return list(paddle.static.nn.while_loop(condition, body, carries))

    def carries(self, loop: Op, initial: Sequence[Value]) -> list[Any]:
        """A carry takes the flag of its initial value, and a constant's flag stops gradients."""
        starts, body = super().carries(loop, initial), loop.regions[-1]
        arguments = body.args[len(body.args) - len(initial) :]  # Not the index of a `for`.
        for position, argument in enumerate(arguments):
            yielded, result = body.results[position], loop.results[position]
            crossed = argument in self.differentiated or {yielded, result} <= self.differentiated
            if crossed and starts[position].stop_gradient:
                if argument.type.kind == "tensor":  # Its other users must still find it stopped.
                    starts[position] = paddle.assign(starts[position])
                starts[position].stop_gradient = False
        return starts

    # Gradients

    def lower_grad(self, op: Op) -> Sequence[Any]:
        request = GradientRequest.of(op)
        targets, wrt = self.get(request.targets), self.get(request.wrt)
        seeds = list(map(self.seed, self.get(request.seeds), targets))
        gradients = paddle.static.gradients(targets, wrt, seeds or None, self.get(request.no_grad))
        return list(map(self.dense, gradients or [None], wrt))

    def lower_custom_gradient(self, op: Op) -> Sequence[Any]:
        # In PIR a rule is built later, and from there it can see the values of the top level.
        closure = paddle.framework.in_pir_mode() and op in self.program.body.ops
        return as_pylayer(self, op, closure=closure)

    def seed(self, seed: Any, target: Any) -> Any:
        return seed

    def lower_append_backward(self, op: Op) -> Sequence[Any]:
        request = GradientRequest.of(op)
        leaves = self.get(request.wrt)
        pairs = paddle.static.append_backward(self.loss(request), leaves, self.get(request.no_grad))
        found = {id(leaf): gradient for leaf, gradient in pairs}
        return [self.dense(found.get(id(leaf)), leaf) for leaf in leaves]

    def lower_minimize(self, op: Op) -> Sequence[Any]:
        request = GradientRequest.of(op)
        (rate,) = request.learning_rate
        optimizer = OPTIMIZERS[op.attrs["optimizer"]](float(rate.literal or 0), op.attrs, None)
        # An optimizer's rate must be a number, but a parameter's own rate may be a tensor.
        rated = self.get(request.wrt) if rate.literal is None else []
        for parameter in rated:
            self.emulations["computed_rate"] = "passes it as each parameter's own learning rate"
            parameter.optimize_attr["learning_rate"] = paddle.cast(
                self.values[rate], parameter.dtype
            )
        # To Paddle, any state that does not stop gradients is trainable.
        variables = [s.handle for s in self.program.states.values() if not s.trainable]
        enabled = [v for v in variables if v.stop_gradient is False and v in self.values]
        optimizer.minimize(self.loss(request), no_grad_set=self.get([*request.no_grad, *enabled]))
        for parameter in rated:
            parameter.optimize_attr["learning_rate"] = 1.0
        return ()


def placeholder(name: str, type: Type) -> Any:
    shape = [-1 if n is None else n for n in type.shape]
    data = paddle.static.data(name, shape, numpy_dtype(type.dtype).name)
    data.stop_gradient = not type.is_float
    return data
