"""Calls, `recompute`, custom gradients and `vmap`, each as TensorFlow's function of that kind."""

from __future__ import annotations

import copy
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Self, TypeAlias

import tensorflow as tf

from gradspec import Block, Op, Program, Unsupported, Value
from gradspec_backends.tensorflow.network import Tensor
from gradspec_backends.tensorflow.ops import array_of, tf_dtype
from gradspec_backends.tensorflow.tracing import Settings, Tracer

Function: TypeAlias = Callable[..., list[Tensor]]

FORKING = ("call", "recompute", "vmap", "parallel_do")
"""The ops whose body may name state, and is traced by a fork."""


class TransformTracer(Tracer):
    def __init__(self, program: Program, settings: Settings) -> None:
        super().__init__(program, settings)
        self.functions: dict[Hashable, Function] = {}
        """The functions that were called so far, by name and by what they close over."""

    def create_variables(self, op: Op) -> None:
        """A fork would keep a new variable to itself, and a replica would mirror it."""
        for inner in op.regions[0].walk() if op.name in FORKING else [op]:
            super().create_variables(inner)

    def fork(self) -> Self:
        """A tracer whose values are those of this moment, for a region that is traced later."""
        tracer = copy.copy(self)
        tracer.values = dict(self.values)
        return tracer

    def lower_call(self, op: Op) -> Sequence[Tensor]:
        """An array passes through a `tf.function` as its flow."""
        [body], outer = op.regions, self.fork()

        def function(*args: Tensor) -> list[Tensor]:
            return _flows(outer.fork().block(body, _arrays(body.args, args)))

        key = op.attrs["function"], *map(id, self.get(op.captures()))
        shared = self.functions.setdefault(key, tf.function(function, autograph=False))
        return _arrays(op.results, shared(*_flows(self.get(op.operands))))

    def lower_recompute(self, op: Op) -> Sequence[Tensor]:
        """`tf.recompute_grad` gives a closure no gradient, so float captures are arguments."""
        [body], outer = op.regions, self.fork()
        if not _floats(op.results):  # There is no backward, and the decorator needs a result.
            return outer.block(body)
        inputs = [x for x in _floats(op.captures()) if x.literal is None]
        if any(value.type.kind == "array" for value in (*inputs, *op.results)):
            raise Unsupported("tf.recompute_grad takes and gives no TensorArray")
        if may_reach_out(self.program, op):
            raise Unsupported("a gradient inside tf.recompute_grad ends at its arguments")
        runs = []

        def function(*args: Tensor) -> list[Tensor]:
            tracer = outer.fork()
            tracer.values.update(zip(inputs, args, strict=True))
            runs.append(tracer.block(body))
            return tracer.get(_floats(body.results))

        floats = tf.recompute_grad(function)(*self.get(inputs))
        return _with_floats(op.results, runs[0], floats)

    def lower_custom_gradient(self, op: Op) -> Sequence[Tensor]:
        """Only floats take and give gradients, so the other values go around the decorator."""
        (body, rule), operands, outer = op.regions, self.get(op.operands), self.fork()
        if not _floats(op.results):
            return outer.block(body, map(tf.identity, operands))
        results: list[Tensor] = []

        def function(*floats: Tensor) -> tuple[list[Tensor], Function]:
            args, tracer = _with_floats(op.operands, operands, floats), outer.fork()
            results.extend(tracer.block(body, args))

            def backward(*seeds: Tensor) -> list[Tensor]:
                return outer.fork().block(rule, map(tf.identity, (*seeds, *results, *args)))

            return tracer.get(_floats(body.results)), backward

        floats = tf.custom_gradient(function)(*self.get(_floats(op.operands)))
        return _with_floats(op.results, results, floats)

    def lower_vmap(self, op: Op) -> Sequence[Tensor]:
        [body] = op.regions

        def function(rows: list[Tensor]) -> list[Tensor]:
            tracer = self.fork()
            tracer.shards = [*self.shards, *rows]
            return tracer.block(body, tracer.rows(body, rows))

        # A value that is yielded twice comes back as one tensor.
        return [tf.identity(y) for y in tf.vectorized_map(function, self.get(op.operands))]

    def rows(self, body: Block, rows: Sequence[Tensor]) -> list[Tensor]:
        """Copies that a gradient inside the body takes as independent inputs."""
        return [tf.identity(row) for row in rows]


def may_reach_out(program: Program, op: Op) -> bool:
    """Whether a gradient inside the op may have to follow a path through ops outside it."""
    computed = {value for other in program.walk() if other.operands for value in other.results}
    inside = (program.signatures[inner.name] for inner in op.regions[0].walk())
    differentiates = any(signature.requests_gradient for signature in inside)
    return differentiates and not computed.isdisjoint(_floats(op.captures()))


def _floats(values: Iterable[Value]) -> list[Value]:
    return [value for value in values if value.type.is_float and value.type.kind != "state"]


def _with_floats(
    values: Sequence[Value], natives: Sequence[Tensor], floats: Iterable[Tensor]
) -> list[Tensor]:
    """The natives, with the next of `floats` for each value that is a float."""
    remaining = iter(floats)
    pairs = zip(values, natives, strict=True)
    return [next(remaining) if value.type.is_float else native for value, native in pairs]


def _flows(natives: Iterable[Tensor]) -> list[Tensor]:
    return [getattr(native, "flow", native) for native in natives]


def _arrays(values: Sequence[Value], flows: Sequence[Tensor]) -> list[Tensor]:
    return [
        array_of(tf_dtype(value.type.dtype), flow) if value.type.kind == "array" else flow
        for value, flow in zip(values, flows, strict=True)
    ]
