"""Programs with `jvp`, which run under a `tf.autodiff.ForwardAccumulator`.

An accumulator needs its tangents before the ops that it follows, so those ops are replayed inside
it. A replay must not repeat a write, so such a program takes its state as arguments.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import tensorflow as tf

from gradspec import Array, Feed, Op, Program
from gradspec.adapting import PureExecutable, outline_gradients, translating
from gradspec_backends.tensorflow.network import Tensor
from gradspec_backends.tensorflow.ops import tensor_spec
from gradspec_backends.tensorflow.refusals import REFUSALS
from gradspec_backends.tensorflow.tracing import Settings
from gradspec_backends.tensorflow.transforms import TransformTracer

EMULATED = {
    "parallel_do": "unrolls the places on one device, since an accumulator follows one thread",
    "grad_in_region": "replays the outer ops inside the function that it differentiates",
    "grad_of_intermediate": "replays from the value, or from a zero added to it",
}


class ForwardTracer(TransformTracer):
    def lower_pushforward(self, op: Op) -> Sequence[Tensor]:
        [function], operands = op.regions, self.get(op.operands)
        primals = [tf.identity(x) for x in operands[: len(function.args)]]
        with tf.autodiff.ForwardAccumulator(primals, operands[len(primals) :]) as accumulator:
            targets = self.block(function, primals)
        return list(map(tf.convert_to_tensor, accumulator.jvp(targets, "zero")))

    def lower_vjp(self, op: Op) -> Sequence[Tensor]:
        """A tape is what TensorFlow documents as nesting with an accumulator."""
        [function], operands = op.regions, self.get(op.operands)
        primals = [tf.identity(x) for x in operands[: len(function.args)]]
        with tf.GradientTape() as tape:
            tape.watch(primals)
            targets = self.block(function, primals)
        gradients = tape.gradient(targets, primals, operands[len(primals) :], "zero")
        return list(map(tf.convert_to_tensor, gradients))


class ForwardExecutable(PureExecutable):
    buffers_arrays = False
    checks_shapes = False

    def __init__(self, program: Program, settings: Settings) -> None:
        self.settings = settings
        with translating(REFUSALS), tf.device(settings.devices[0]):
            super().__init__(program)

    def build(self, program: Program) -> Callable[..., Sequence[Any]]:
        outlined = outline_gradients(program)
        ForwardTracer.check(outlined)
        self.tracer = ForwardTracer(outlined, self.settings)
        signature = [[tensor_spec(value.type) for value in program.inputs.values()]]
        step = tf.function(
            lambda inputs: self.tracer.step(inputs, {}), input_signature=signature, autograph=False
        )
        step.get_concrete_function()
        return lambda *inputs: step(list(inputs))

    def run(self, feed: Feed, fetch: Sequence[str]) -> Mapping[str, Array]:
        with translating(REFUSALS), tf.device(self.settings.devices[0]):
            outputs = super().run(feed, fetch)
        self.tracer.check_trips()
        return outputs

    def emulations(self) -> Mapping[str, str]:
        found = {key: how for key, how in EMULATED.items() if key in self.program.features}
        if self.program.states:
            found["state"] = "passes state as arguments, since a jvp replays the ops on its paths"
        return found | self.tracer.emulations

    def synchronize(self) -> None:
        tf.test.experimental.sync_devices()
