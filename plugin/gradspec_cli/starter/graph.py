"""A gradspec backend for an engine that builds and differentiates a graph.

TensorFlow stands in for the engine: replace it with yours, op by op.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import tensorflow as tf

from gradspec import Backend, GradientRequest, Op, Program, Value, Walker
from gradspec.adapting import PureExecutable, expand_minimize, numpy_dtype

SAME_IN_TENSORFLOW = """
    add subtract multiply divide negative abs square sqrt exp expm1 log sin cos tanh sigmoid
    equal not_equal less less_equal greater greater_equal logical_and logical_or logical_not
"""

# One line per op: its operands, then its attributes by name. What is absent here is declined.
OPS: dict[str, Callable[..., Any]] = {
    **{name: getattr(tf.math, name) for name in SAME_IN_TENSORFLOW.split()},
    "constant": tf.constant,
    "identity": tf.identity,
    "stop_gradient": tf.stop_gradient,
    "relu": tf.nn.relu,
    "where": tf.where,
    "full": lambda value, shape: tf.fill(shape, value),
    "astype": lambda x, dtype: tf.identity(tf.cast(x, numpy_dtype(dtype))),
    "sum": lambda x, axis, keepdims: tf.identity(tf.reduce_sum(x, axis, keepdims)),
}


class GraphBuilder(Walker):
    """Adds each op to the graph. It runs once, and a region is built whether or not it will run."""

    ops = OPS

    def bind(self, value: Value, native: Any) -> None:
        super().bind(value, tf.stop_gradient(native) if value.stop_gradient else native)

    def lower_if(self, op: Op) -> Any:
        (predicate,), (then, otherwise) = self.get(op.operands), op.regions
        predicate = tf.reshape(predicate, [])
        return tf.cond(predicate, lambda: self.block(then), lambda: self.block(otherwise))

    def lower_while(self, op: Op) -> Any:
        condition, body = op.regions
        return loop(
            lambda index, carries: tf.reshape(self.block(condition, carries)[0], []),
            lambda index, carries: self.block(body, carries),
            self.get(op.operands),
        )

    def lower_for(self, op: Op) -> Any:
        (count, *initial), (body,) = self.get(op.operands), op.regions
        return loop(
            lambda index, carries: index < tf.cast(count, tf.int64),
            lambda index, carries: self.block(body, [index, *carries]),
            initial,
        )

    def lower_grad(self, op: Op) -> list[Any]:
        request = GradientRequest.of(op)
        found = tf.gradients(
            self.get(request.targets),
            self.get(request.wrt),
            self.get(request.seeds) or None,
            unconnected_gradients="zero",
        )
        # The language gives zeros for a value that stops gradients, even when it is asked for.
        return [
            tf.zeros_like(gradient) if value.stop_gradient else tf.identity(gradient)
            for value, gradient in zip(request.wrt, found, strict=True)
        ]

    lower_append_backward = lower_grad


def loop(condition: Callable[..., Any], body: Callable[..., Any], initial: list[Any]) -> Any:
    _, *results = tf.while_loop(
        lambda index, *carries: condition(index, carries),
        lambda index, *carries: [index + 1, *body(index, carries)],
        [tf.constant(0, tf.int64), *initial],
    )
    return results


class Executable(PureExecutable):
    """The base class keeps state and readers, so that `build` gets a pure function to translate."""

    def prepare(self, program: Program) -> Program:
        return expand_minimize(program)

    def build(self, program: Program) -> Callable[..., Sequence[Any]]:
        GraphBuilder.check(program)
        types = [value.type for value in program.inputs.values()]
        step = tf.function(lambda *inputs: GraphBuilder(program).call(inputs), autograph=False)
        graph: Callable[..., Sequence[Any]] = step.get_concrete_function(
            *(tf.TensorSpec(type.shape, numpy_dtype(type.dtype)) for type in types)
        )
        return graph

    def to_engine(self, array: Any) -> Any:
        return tf.constant(array)


class StarterBackend(Backend):
    version = tf.__version__
    expectations = Path(__file__).with_name("expectations.yaml")
    emulated = PureExecutable.EMULATED
    unsupported = {  # noqa: RUF012
        "array": "no arrays yet",
        "parallel_do": "one device only",
        "grad_in_region": "gradients at top level only",
        "no_grad": "no cuts that last for one gradient",
        "shape_changing_carry": "carries keep their shape",
        "op_counts": "the backward graph is not inspected",
        "f16": "no half precision",
        "bf16": "no half precision",
    }

    def __init__(self, device: str = "cpu") -> None:
        if device != "cpu":  # Or the results would credit a device that never ran.
            raise ValueError(f"this adapter runs on the cpu only, not on {device}")
        super().__init__(device)
        tf.config.set_visible_devices([], "GPU")

    def compile(self, program: Program) -> Executable:
        return Executable(program)
