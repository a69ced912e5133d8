"""Runs a program as a dynamic-graph user does, under `paddle.jit.to_static`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Any, ClassVar, NamedTuple

import paddle
from paddle.distributed.fleet.utils import recompute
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
from gradspec_backends.paddle.stages import Plan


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

    def update(self, x: Any, index: tuple[Any, ...], value: Any) -> Any:
        return dy2static.Call(statements.update)(x, index, value)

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


class Function:
    """A block as a function of its arguments and of the tensors that it captures.

    Only the results that `differentiable` marks stay so, since `to_static` builds a backward for
    each result that is.
    """

    def __init__(self, lowering: Lowering, block: Block, differentiable: list[bool]) -> None:
        self.lowering, self.block, self.differentiable = lowering, block, differentiable
        self.captures = [value for value in block.captures() if value.type.kind != "state"]

    def __call__(self, inputs: list[Any]) -> list[Any]:
        count = len(self.block.args)
        self.lowering.values.update(zip(self.captures, inputs[count:], strict=True))
        results = self.lowering.block(self.block, inputs[:count])
        return [
            y if kept else y.detach() for y, kept in zip(results, self.differentiable, strict=True)
        ]

    def converted(self) -> Callable[[list[Any]], Any]:
        lower = _plain(self)

        def forward(inputs: list[Any]) -> Any:
            return lower(inputs)

        specs = [
            paddle.static.InputSpec(list(value.type.shape), numpy_dtype(value.type.dtype).name)
            for value in (*self.block.args, *self.captures)
        ]
        # By default to_static leaves the graph at each branch or loop that depends on a tensor.
        converted: Callable[[list[Any]], Any] = paddle.jit.to_static(
            forward, [specs], full_graph=True
        )
        return converted


class Stage(NamedTuple):
    """A call that the dynamic graph makes."""

    function: Callable[[list[Any]], Any]
    inputs: list[Value]
    results: tuple[Value, ...]

    def run(self, tensors: dict[Value, Any]) -> None:
        returned = self.function([tensors[value] for value in self.inputs])
        results = paddle.utils.flatten(returned) if self.results else ()
        for value, tensor in zip(self.results, results, strict=True):
            tensors[value] = tensor.detach() if value.stop_gradient else tensor


class ToStaticExecutable(Executable):
    def __init__(self, program: Program, plan: Plan) -> None:
        if plan.gradient is None and "minimize" in program.features:
            raise Unsupported("an optimizer runs outside to_static, after a step's one backward")
        self.program, self.plan = program, plan
        self.states = {
            state.handle: _parameter(state.initial, state.stops_gradient)
            for state in plan.program.states.values()
        }
        self.lowering = DynamicLowering(plan.program, self.states)
        # What the backward must enter: the targets, and what one stage hands to another.
        forward = takewhile(lambda block: plan.gradient not in block.ops, plan.blocks)
        handed = {value for block in forward for value in block.captures()}
        self.crossed = handed & self.lowering.differentiated
        self.crossed.update(GradientRequest.of(plan.gradient).targets if plan.gradient else ())
        self.functions: dict[object, Callable[[list[Any]], Any]] = {}
        self.stages = [self._stage(block) for block in plan.blocks]

    def _stage(self, block: Block) -> Stage:
        *literals, op = block.ops
        if op.name not in ("call", "recompute"):
            function = Function(self.lowering, block, [y in self.crossed for y in block.results])
            called = function if op is self.plan.gradient else function.converted()
            return Stage(called, function.captures, block.results)

        # The calls of one function share what `to_static` made of it.
        name, (body,) = op.attrs.get("function", op), op.regions
        calls = [x for x in self.plan.program.body.ops if x.attrs.get("function", x) == name]
        crossed = [
            not self.crossed.isdisjoint(ys) for ys in zip(*(x.results for x in calls), strict=True)
        ]
        function = Function(self.lowering, replace(body, ops=(*literals, *body.ops)), crossed)
        converted = self.functions.setdefault(name, function.converted())
        if op.name == "recompute":
            converted = partial(_recomputed, converted)
        return Stage(converted, [*op.operands, *function.captures], op.results)

    def run(self, feed: Feed, fetch: Sequence[str]) -> Mapping[str, Array]:
        tensors = {
            value: _tensor(array, bool(value.stop_gradient) or not value.type.is_float)
            for value, array in fed_arrays(self.program, feed).items()
        }
        with translating(REFUSALS):
            for stage in self.stages:
                stage.run(tensors)
        outputs = self.plan.program.outputs
        return {name: from_paddle(tensors[outputs[name]].numpy()) for name in fetch}

    def state(self) -> Mapping[str, Array]:
        return {
            name: from_paddle(self.states[state.handle].numpy())
            for name, state in self.program.states.items()
        }

    def emulations(self) -> Mapping[str, str]:
        return self.plan.emulations | self.lowering.emulations


def _recomputed(function: Callable[[list[Any]], Any], inputs: list[Any]) -> Any:
    return recompute(lambda *tensors: tuple(paddle.utils.flatten(function(list(tensors)))), *inputs)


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
