"""Runs a program as a dynamic-graph user does, under `paddle.jit.to_static`."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar

import paddle
from paddle.jit import dy2static

from gradspec import (
    Array,
    Block,
    Executable,
    Feed,
    GradientRequest,
    Op,
    Program,
    Unsupported,
    Value,
)
from gradspec.adapting import fed_arrays, numpy_dtype, translating
from gradspec_backends.paddle import statements
from gradspec_backends.paddle.executable import from_paddle, to_paddle
from gradspec_backends.paddle.lowering import OPTIMIZERS, Condition, Lowering, Region
from gradspec_backends.paddle.refusals import REFUSALS
from gradspec_backends.paddle.stages import split_training_step


class DynamicLowering(Lowering):
    """Writes dynamic-graph code, which is the same inside a converted function and outside it."""

    unsupported: ClassVar[Mapping[str, str]] = {
        **Lowering.unsupported,
        "op_counts": "to_static builds its backward at the first call, and does not show it",
    }

    def __init__(self, program: Program, states: Mapping[Value, Any]) -> None:
        super().__init__(program)
        self.states = states
        self.optimizer: Any = None

    def state(self, handle: Value) -> Any:
        # Converted code loads every name in this way, which makes a tensor a parameter of it.
        return dy2static.Ld(self.states[handle])

    def branch(self, predicate: Any, then: Region, otherwise: Region) -> Sequence[Any]:
        return list(dy2static.Call(statements.branch)(predicate, _plain(then), _plain(otherwise)))

    def loop(self, condition: Condition, body: Region, carries: list[Any]) -> Sequence[Any]:
        return list(dy2static.Call(statements.loop)(_plain(condition), _plain(body), carries))

    def carries(self, loop: Op, initial: Sequence[Value]) -> list[Any]:
        """Paddle's guide to `to_static` has a carry that changes its shape start as dynamic."""
        starts = zip(super().carries(loop, initial), initial, loop.results, strict=True)
        return [
            paddle.reshape(start, paddle.shape(start))
            if value.type.kind == "tensor" and value.type.shape != result.type.shape
            else start
            for start, value, result in starts
        ]

    def lower_grad(self, op: Op) -> Sequence[Any]:
        request = GradientRequest.of(op)
        targets, wrt = self.get(request.targets), self.get(request.wrt)
        seeds = self.get(request.seeds) or [None] * len(targets)
        # paddle.grad refuses a tensor that stops gradients, whether as a target or as an input.
        live = [position for position, target in enumerate(targets) if not target.stop_gradient]
        asked = {v: x for v, x in zip(request.wrt, wrt, strict=True) if not x.stop_gradient}
        found: dict[Value, Any] = {}
        if live and asked:
            gradients = paddle.grad(
                [targets[position] for position in live],
                list(asked.values()),
                [seeds[position] for position in live] if request.seeds else None,
                allow_unused=paddle.in_dynamic_mode(),
                no_grad_vars=self.get(request.no_grad) or None,
            )
            found = dict(zip(asked, gradients, strict=True))
        return [self.dense(found.get(v), x) for v, x in zip(request.wrt, wrt, strict=True)]

    lower_append_backward = lower_grad

    def lower_minimize(self, op: Op) -> Sequence[Any]:
        request = GradientRequest.of(op)
        trained = self.get(handle for handle in request.wrt if handle not in request.no_grad)
        (rate,) = request.learning_rate
        if self.optimizer is None:
            self.optimizer = OPTIMIZERS[op.attrs["optimizer"]](0.0, op.attrs, trained)
        self.optimizer.set_lr(float(self.values[rate].item()))
        self.loss(request).backward()
        self.optimizer.step()
        self.optimizer.clear_grad(set_to_zero=False)
        return ()

    def is_sparse(self, native: Any) -> bool:
        if paddle.in_dynamic_mode():
            return bool(native.is_selected_rows())
        return super().is_sparse(native)


def _plain(function: Any) -> Any:
    """The converter leaves a lambda alone, and so does not descend into the adapter's own code."""
    return lambda *args: function(*args)


class Stage:
    """A run of top-level ops, as a function of the tensors that it uses.

    Of its results only `targets` stay differentiable, since `to_static` builds a backward for
    each result that is.
    """

    def __init__(self, lowering: Lowering, block: Block, targets: Collection[Value]) -> None:
        self.lowering, self.block, self.targets = lowering, block, targets
        self.inputs = [value for value in block.captures() if value.type.kind != "state"]
        self.function = self._lower

    def convert(self) -> None:
        lower = _plain(self._lower)

        def forward(inputs: list[Any]) -> Any:
            return lower(inputs)

        specs = [
            paddle.static.InputSpec(list(value.type.shape), numpy_dtype(value.type.dtype).name)
            for value in self.inputs
        ]
        # By default to_static leaves the graph at each branch or loop that depends on a tensor.
        self.function = paddle.jit.to_static(forward, [specs], full_graph=True)

    def run(self, tensors: Mapping[Value, Any]) -> dict[Value, Any]:
        returned = self.function([tensors[value] for value in self.inputs])
        results = paddle.utils.flatten(returned) if self.block.results else ()
        return dict(zip(self.block.results, results, strict=True))

    def _lower(self, inputs: list[Any]) -> list[Any]:
        self.lowering.values.update(zip(self.inputs, inputs, strict=True))
        results = zip(self.block.results, self.lowering.block(self.block), strict=True)
        return [result if value in self.targets else result.detach() for value, result in results]


class ToStaticExecutable(Executable):
    def __init__(self, program: Program, unrolled: Program) -> None:
        self.program, self.outputs = program, unrolled.outputs
        self.states = {
            state.handle: _parameter(state.initial, state.stops_gradient)
            for state in unrolled.states.values()
        }
        blocks, gradient = split_training_step(unrolled)
        if gradient is None and "minimize" in program.features:
            raise Unsupported("an optimizer runs outside to_static, after a step's one backward")
        targets = GradientRequest.of(gradient).targets if gradient else ()
        self.stages = [
            Stage(DynamicLowering(unrolled, self.states), block, targets) for block in blocks
        ]
        for stage in self.stages:
            if gradient not in stage.block.ops:
                stage.convert()

    def run(self, feed: Feed, fetch: Sequence[str]) -> Mapping[str, Array]:
        tensors = {
            value: _tensor(array, bool(value.stop_gradient) or not value.type.is_float)
            for value, array in fed_arrays(self.program, feed).items()
        }
        with translating(REFUSALS):
            for stage in self.stages:
                tensors |= stage.run(tensors)
        return {name: from_paddle(tensors[self.outputs[name]].numpy()) for name in fetch}

    def state(self) -> Mapping[str, Array]:
        return {
            name: from_paddle(self.states[state.handle].numpy())
            for name, state in self.program.states.items()
        }

    def emulations(self) -> Mapping[str, str]:
        return {key: how for stage in self.stages for key, how in stage.lowering.emulations.items()}


def _parameter(initial: Array, stop_gradient: bool) -> Any:
    zeros = paddle.nn.initializer.Constant(0)
    parameter = paddle.create_parameter(
        list(initial.shape), initial.dtype.name, default_initializer=zeros
    )
    parameter.set_value(to_paddle(initial))
    parameter.stop_gradient = stop_gradient
    return parameter


def _tensor(array: Array, stop_gradient: bool) -> Any:
    return paddle.to_tensor(to_paddle(array), stop_gradient=stop_gradient)
