"""Traces a program into the body of a `tf.function`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import tensorflow as tf

from gradspec import GradientRequest, Op, Program, Value, Walker
from gradspec_backends.tensorflow.ops import OPS, Tensor, affine, count
from gradspec_backends.tensorflow.optimizers import OPTIMIZERS, Update, new_variable


class Tracer(Walker):
    ops = OPS

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.states = {state.handle: state for state in program.states.values()}
        # A function that creates variables is traced twice, and must create them only once.
        self.updates: dict[tuple[Op, Value], Update] = {}
        self.batches: dict[Op, Tensor] = {}
        self.scopes = {op: f"{op.name}.{k}" for k, op in enumerate(program.walk())}

    def step(self, inputs: Sequence[Tensor], iterators: Mapping[str, Any]) -> list[Tensor]:
        program = self.program
        reads = [op for op in program.body.ops if op.name == "read"]
        self.batches = {op: iterators[op.attrs["reader"]].get_next() for op in reads}
        with tf.control_dependencies(list(self.batches.values())):
            return self.call(inputs)

    def lower(self, op: Op) -> Sequence[Tensor]:
        with tf.name_scope(self.scopes[op]):
            for handle in op.operands:  # A variable is created where the program first names it.
                if handle in self.states and handle not in self.values:
                    self.bind(handle, new_variable(self.states[handle].initial))
            operands = self.get(op.operands)
            # `tf.cast` and its like may return their operand, but a gradient tells the two apart.
            return [
                tf.identity(made) if any(made is operand for operand in operands) else made
                for made in super().lower(op)
            ]

    def bind(self, value: Value, native: Tensor) -> None:
        if value.type.kind == "tensor":
            native.set_shape(value.type.shape)
        if value.stop_gradient and value.type.kind == "tensor":
            native = tf.stop_gradient(native)
        elif value.stop_gradient and value.type.kind == "array":
            native = tf.TensorArray(native.dtype, flow=tf.stop_gradient(native.flow))
        super().bind(value, native)

    # State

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
        attrs = op.attrs
        x, *stored, scale, bias = self.signatures[op.name].arguments(self.get(op.operands), attrs)
        axes = [axis for axis in range(x.shape.rank) if axis != 1]
        per_channel = [-1, *[1] * (x.shape.rank - 2)]

        def normalized(*statistics: Tensor) -> Tensor:
            mean, var, *rest = (
                None if v is None else tf.reshape(v, per_channel)
                for v in (*statistics, scale, bias)
            )
            return affine((x - mean) * tf.math.rsqrt(var + attrs["eps"]), *rest)

        if not attrs["training"]:
            return [normalized(*map(tf.stop_gradient, stored))]
        mean, var = tf.nn.moments(x, axes)
        n = tf.cast(count(x, axes), x.dtype)
        kept = var * n / tf.maximum(n - 1, 1) if attrs["unbiased"] else var
        moves = n > (1.0 if attrs["skip_single"] else 0.0)
        for variable, batch in zip(stored, (mean, kept), strict=True):
            moved = attrs["momentum"] * variable + (1 - attrs["momentum"]) * batch
            variable.assign(tf.where(moves, moved, variable))
        y = normalized(mean, var)
        return [tf.where(moves, y, x) if attrs["skip_single"] else y]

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
        )

    def _loop(
        self, op: Op, initial: Sequence[Value], condition: Any, body: Any
    ) -> Sequence[Tensor]:
        """A `tf.while_loop` over an index and the carries; it takes no loop without variables."""
        shapes = [value.type.shape if value.type.kind == "tensor" else None for value in op.results]
        _, *results = tf.while_loop(
            lambda i, *carries: condition(i, carries),
            lambda i, *carries: [i + 1, *body(i, carries)],
            [tf.constant(0, tf.int64), *self.get(initial)],
            shape_invariants=[tf.TensorShape(shape) for shape in [(), *shapes]],
        )
        return list(results)

    # Gradients

    def lower_grad(self, op: Op) -> Sequence[Tensor]:
        request = GradientRequest.of(op)
        found = self._gradients(request)
        return [found[x] if x in found else tf.zeros_like(self.values[x]) for x in request.wrt]

    lower_append_backward = lower_grad

    def lower_minimize(self, op: Op) -> Sequence[Tensor]:
        request = GradientRequest.of(op)
        [rate] = self.get(request.learning_rate)
        settings = {k: v for k, v in op.attrs.items() if k not in ("groups", "optimizer")}
        optimizer = OPTIMIZERS[op.attrs["optimizer"]]
        for handle, gradient in self._gradients(request).items():
            if (op, handle) not in self.updates:
                self.updates[op, handle] = optimizer(self.values[handle], **settings)
            self.updates[op, handle](gradient, tf.cast(rate, gradient.dtype))
        return ()

    def _gradients(self, request: GradientRequest) -> dict[Value, Tensor]:
        """What `tf.gradients` finds, as dense tensors. A value with no gradient is left out."""
        wrt = [x for x in request.wrt if not x.stop_gradient and x not in request.no_grad]
        constants = [self.values[x] for x in request.no_grad if x.type.kind != "state"]
        gradients = tf.gradients(
            self.get(request.targets),
            self.get(wrt),
            self.get(request.seeds) or None,
            stop_gradients=[getattr(constant, "flow", constant) for constant in constants],
        )
        pairs = zip(wrt, gradients, strict=True)
        return {x: tf.convert_to_tensor(found) for x, found in pairs if found is not None}


def _scalar(x: Tensor) -> Tensor:
    return tf.reshape(x, []) if x.shape.rank else x
