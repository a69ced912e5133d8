"""Traces a program into the body of a `tf.function`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import tensorflow as tf

from gradspec import Array, GradientRequest, Op, Program, Unsupported, Value, Walker
from gradspec_backends.tensorflow.network import Tensor, conv2d_by_parts, normalize
from gradspec_backends.tensorflow.ops import OPS, through
from gradspec_backends.tensorflow.optimizers import OPTIMIZERS, Update, new_variable


@dataclass(frozen=True)
class Settings:
    devices: tuple[str, ...]
    """The device that runs the step, then the others that can take a place."""
    jit_compile: bool
    max_trips: int | None
    """The bound on a loop of unknown length, if XLA needs one to size what the backward saves."""


class Tracer(Walker):
    ops = OPS

    def __init__(self, program: Program, settings: Settings) -> None:
        super().__init__(program)
        self.settings = settings
        self.emulations: dict[str, str] = {}
        self.states = {state.handle: state for state in program.states.values()}
        # A function that creates variables is traced twice, and must create them only once.
        self.updates: dict[tuple[Op, Value], Update] = {}
        self.batches: dict[Op, Tensor] = {}
        self.scopes = {op: f"{op.name}.{k}" for k, op in enumerate(program.walk())}
        constants = (op for op in program.walk() if op.name == "constant")
        self.constants = {op.result: op.attrs["value"] for op in constants}
        self.reads = [op for op in program.body.ops if op.name == "read"]
        self.shards: list[Tensor] = []
        """The operands of a replica or of a `vmap`, at which a gradient inside it stops."""
        self.cut_short: Any = None
        """If loops are bounded, a variable that says whether one of them reached the bound."""
        if settings.max_trips is not None:
            self.cut_short = new_variable(np.array(False))

    def step(self, inputs: Sequence[Tensor], iterators: Mapping[str, Any]) -> list[Tensor]:
        batches = [iterators[op.attrs["reader"]].get_next() for op in self.reads]
        compute = self._compute
        if self.settings.jit_compile:  # XLA has no kernel for an iterator.
            compute = tf.function(compute, autograph=False, jit_compile=True)
        with tf.control_dependencies(batches):
            return compute(inputs, batches)

    def check_trips(self) -> None:
        """Call it after a step, since a loop that was cut short gives wrong values."""
        if self.cut_short is not None and self.cut_short.numpy():
            raise Unsupported("a loop reached max_trips, the bound that XLA's backward needs")

    def _compute(self, inputs: Sequence[Tensor], batches: Sequence[Tensor]) -> list[Tensor]:
        self.batches = dict(zip(self.reads, batches, strict=True))
        return self.call(inputs)

    def lower(self, op: Op) -> Sequence[Tensor]:
        with tf.name_scope(self.scopes[op]):
            self.create_variables(op)
            operands = self.get(op.operands)
            # `tf.cast` and its like may return their operand, but a gradient tells the two apart.
            return [
                tf.identity(made) if any(made is operand for operand in operands) else made
                for made in super().lower(op)
            ]

    def bind(self, value: Value, native: Tensor) -> None:
        if value.type.kind == "tensor":
            native.set_shape(value.type.shape)
        if value.stop_gradient and value.type.kind != "state":
            native = through(tf.stop_gradient, native)
        super().bind(value, native)

    # Ops that TensorFlow has only in part

    def lower_arange(self, op: Op) -> Sequence[Tensor]:
        start, stop, step = self.get(op.operands)
        if not op.result.type.size:
            self.emulations["empty_range"] = (
                "moves a stop that lies behind the start up to it, since tf.range refuses one"
            )
            stop = tf.where(tf.equal(stop > start, step > 0), stop, start)
        return [tf.range(start, stop, step)]

    def lower_conv2d(self, op: Op) -> Sequence[Tensor]:
        plain = op.attrs["groups"] == 1 and op.attrs["dilation"] == (1, 1)
        cpu_kernels = "CPU" in self.settings.devices[0] and not self.settings.jit_compile
        convolve = OPS["conv2d"]
        if not plain and cpu_kernels and "gradient" in self.program.features:
            self.emulations["conv2d"] = (
                "splits a grouped or dilated convolution, whose gradient the CPU kernels refuse"
            )
            convolve = conv2d_by_parts
        return [convolve(*self.get(op.operands), **op.attrs)]

    # State

    def create_variables(self, op: Op) -> None:
        """A variable is created where the program first names it."""
        for handle in op.operands:
            if handle in self.states and handle not in self.values:
                self.bind(handle, new_variable(self.states[handle].initial))

    def lower_read_state(self, op: Op) -> Sequence[Tensor]:
        [handle] = op.operands
        read = self.values[handle].read_value()
        return [tf.stop_gradient(read) if self.states[handle].stops_gradient else read]

    def lower_assign(self, op: Op) -> Sequence[Tensor]:
        variable, value = self.get(op.operands)
        return [tf.stop_gradient(variable.assign(value))]

    def lower_read(self, op: Op) -> Sequence[Tensor]:
        return [self.batches[op]]

    def lower_batch_norm(self, op: Op) -> Sequence[Tensor]:
        signature = self.signatures[op.name]
        x, *stored, scale, bias = signature.arguments(self.get(op.operands), op.attrs)
        mean, var = map(tf.stop_gradient, stored)
        y, *moved = normalize(x, mean, var, scale, bias, **signature.keywords(op.attrs))
        if op.attrs["training"]:
            for variable, value in zip(stored, moved, strict=True):
                variable.assign(value)
        return [y]

    # Regions

    def lower_if(self, op: Op) -> Sequence[Tensor]:
        then, otherwise = op.regions
        predicate = _scalar(self.values[op.operands[0]])
        return list(tf.cond(predicate, lambda: self.block(then), lambda: self.block(otherwise)))

    def lower_while(self, op: Op) -> Sequence[Tensor]:
        condition, body = op.regions
        return self._loop(
            op,
            op.operands,
            lambda _, carries: _scalar(*self.block(condition, carries)),
            lambda _, carries: self.block(body, carries),
        )

    def lower_for(self, op: Op) -> Sequence[Tensor]:
        [body] = op.regions
        trips = tf.cast(_scalar(self.values[op.operands[0]]), tf.int64)
        return self._loop(
            op,
            op.operands[1:],
            lambda i, _: i < trips,
            lambda i, carries: self.block(body, [i, *carries]),
            self.constants.get(op.operands[0]),
        )

    def _loop(
        self,
        op: Op,
        initial: Sequence[Value],
        condition: Any,
        body: Any,
        count: Array | None = None,
    ) -> Sequence[Tensor]:
        """A `tf.while_loop` over an index and the carries; it takes no loop without variables."""
        shapes = [value.type.shape if value.type.kind == "tensor" else None for value in op.results]
        trips, *results = tf.while_loop(
            lambda i, *carries: condition(i, carries),
            lambda i, *carries: [i + 1, *body(i, carries)],
            [tf.constant(0, tf.int64), *self.get(initial)],
            shape_invariants=[tf.TensorShape(shape) for shape in [(), *shapes]],
            maximum_iterations=self._bound(count),
        )
        if count is None and self.cut_short is not None:
            self.cut_short.assign(self.cut_short | (trips >= self.settings.max_trips))
        return list(results)

    def _bound(self, count: Array | None) -> int | None:
        """XLA gives a loop's backward a buffer for this many trips, which must not be empty."""
        if count is not None and self.settings.jit_compile:
            return max(int(count.item()), 1)
        if self.cut_short is None:
            return None
        self.emulations["max_trips"] = "bounds the trips of a loop, which XLA's backward needs"
        return self.settings.max_trips

    # Gradients

    def lower_grad(self, op: Op) -> Sequence[Tensor]:
        request = GradientRequest.of(op)
        found = self._gradients(op)
        return [found[x] if x in found else tf.zeros_like(self.values[x]) for x in request.wrt]

    lower_append_backward = lower_grad

    def lower_minimize(self, op: Op) -> Sequence[Tensor]:
        request = GradientRequest.of(op)
        [rate] = self.get(request.learning_rate)
        settings = {k: v for k, v in op.attrs.items() if k not in ("groups", "optimizer")}
        optimizer = OPTIMIZERS[op.attrs["optimizer"]]
        for handle, gradient in self._gradients(op).items():
            if (op, handle) not in self.updates:
                self.updates[op, handle] = optimizer(self.values[handle], **settings)
            self.updates[op, handle](gradient, tf.cast(rate, gradient.dtype))
        return ()

    def _gradients(self, op: Op) -> dict[Value, Tensor]:
        """What TensorFlow finds, as dense tensors. A value with no gradient is left out."""
        wrt = requested(GradientRequest.of(op))
        pairs = zip(wrt, self.differentiate(op, wrt), strict=True)
        return {x: tf.convert_to_tensor(found) for x, found in pairs if found is not None}

    def differentiate(self, op: Op, wrt: list[Value]) -> list[Tensor | None]:
        request = GradientRequest.of(op)
        constants = [self.values[x] for x in request.no_grad if x.type.kind != "state"]
        return list(
            tf.gradients(
                self.get(request.targets),
                self.get(wrt),
                self.get(request.seeds) or None,
                stop_gradients=[getattr(x, "flow", x) for x in (*constants, *self.shards)],
            )
        )


def requested(request: GradientRequest) -> list[Value]:
    """The values to ask TensorFlow about: those that are not cut themselves."""
    return [x for x in request.wrt if not x.stop_gradient and x not in request.no_grad]


def _scalar(x: Tensor) -> Tensor:
    return tf.reshape(x, []) if x.shape.rank else x
