"""TensorFlow's graph mode: `tf.function`, `tf.cond`, `tf.while_loop` and `tf.gradients`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import tensorflow as tf

from gradspec import Array, Backend, Executable, Feed, Program, Type, Unsupported
from gradspec.adapting import fed_arrays, requests_inner_leaf, translating, unroll_places
from gradspec_backends.tensorflow.counting import backward_counts
from gradspec_backends.tensorflow.forward import ForwardExecutable
from gradspec_backends.tensorflow.ops import tensor_spec
from gradspec_backends.tensorflow.places import ReplicaTracer, logical_devices
from gradspec_backends.tensorflow.refusals import REFUSALS
from gradspec_backends.tensorflow.tape import TapeTracer
from gradspec_backends.tensorflow.tracing import Settings, Tracer

__all__ = ["TensorFlow"]

T = TypeVar("T")

OPEN_ENDED = frozenset(
    {
        "grad_through_while",
        "grad_through_dynamic_for",
        "jvp_through_while",
        "jvp_through_dynamic_for",
    }
)
"""The features for which XLA needs a bound on trips."""


class TensorFlow(Backend):
    """Options: `places`, `gradients`, and `jit_compile` with its `max_trips`."""

    version = tf.__version__
    expectations = Path(__file__).with_name("expectations.yaml")
    unsupported = {  # noqa: RUF012
        "row_dependent_size": "under tf.vectorized_map, no shape may depend on a row's values",
    }
    emulated = {  # noqa: RUF012
        "end_of_data": "makes every op depend on the reads, which TensorFlow does not order first",
    }

    def __init__(
        self,
        device: str = "cpu",
        places: str = "native",
        gradients: str = "graph",
        jit_compile: str = "false",
        max_trips: str = "32",
    ) -> None:
        self._native = _chosen("places", places, {"native": True, "unrolled": False})
        self._tracer = _chosen("gradients", gradients, {"graph": ReplicaTracer, "tape": TapeTracer})
        compiled = _chosen("jit_compile", jit_compile, {"false": False, "true": True})
        if not max_trips.isdecimal() or int(max_trips) == 0:
            raise ValueError(f"max_trips is a positive whole number, not '{max_trips}'")
        kind, _, index = device.upper().replace("CUDA", "GPU").partition(":")
        chosen, present = f"/device:{kind}:{index or 0}", logical_devices(kind)
        if chosen not in present:  # TensorFlow would run on the CPU, and say nothing.
            known = ", ".join(found.name for found in tf.config.list_logical_devices())
            raise ValueError(f"TensorFlow has no device {device}, only {known}")
        super().__init__("cpu" if kind == "CPU" else f"{kind.lower()}:{index or 0}")
        tf.config.experimental.enable_tensor_float_32_execution(False)
        tf.debugging.disable_traceback_filtering()  # A failure shows TensorFlow's own frames.
        if compiled:
            arrays = {"array": "XLA does not support a TensorArray of dynamic size"}
            self.unsupported = self.unsupported | arrays
        others = (name for name in present if name != chosen)
        self._settings = Settings((chosen, *others), compiled, int(max_trips))

    def engine_packages(self) -> list[str]:
        return ["tensorflow"]

    def compile(self, program: Program) -> Executable:
        settings = self._settings
        if not settings.jit_compile or OPEN_ENDED.isdisjoint(program.features):
            settings = replace(settings, max_trips=None)
        if "jvp" in program.features:
            return ForwardExecutable(program, settings)
        reason = next(self._obstacles(program), None)
        lowered = unroll_places(program) if reason else program
        self._tracer.check(lowered)
        tracer = self._tracer(lowered, settings)
        if reason:
            tracer.emulations["parallel_do"] = f"unrolls the places on one device, since {reason}"
        return TensorFlowExecutable(program, tracer)

    def _obstacles(self, program: Program) -> Iterator[str]:
        """The reasons why the program's places cannot be replicas."""
        for op in program.walk():
            if op.name == "parallel_do":
                if not self._native:
                    yield "places=unrolled asks for it"
                yield from self._tracer.obstacles(program, op, self._settings)


class TensorFlowExecutable(Executable):
    def __init__(self, program: Program, tracer: Tracer) -> None:
        self.program, self.tracer = program, tracer
        self.device = device = tracer.settings.devices[0]
        self.fed = (*program.inputs.values(), *program.lengths.values())
        self.datasets = {
            name: _dataset(reader.batches, reader.type) for name, reader in program.readers.items()
        }
        self.iterators = {name: iter(dataset) for name, dataset in self.datasets.items()}
        signature = [
            [tensor_spec(value.type) for value in self.fed],
            {name: tf.data.IteratorSpec(d.element_spec) for name, d in self.datasets.items()},
        ]
        self.step = tf.function(self.tracer.step, input_signature=signature, autograph=False)
        with translating(REFUSALS), tf.device(device):
            self.graph = self.step.get_concrete_function().graph

    def run(self, feed: Feed, fetch: Sequence[str]) -> Mapping[str, Array]:
        arrays = fed_arrays(self.program, feed)
        with translating(REFUSALS), tf.device(self.device):
            results = self.step([arrays[value] for value in self.fed], self.iterators)
        self.tracer.check_trips()
        outputs = dict(zip(self.program.output_names, results, strict=True))
        return {name: outputs[name].numpy() for name in fetch}

    def state(self) -> Mapping[str, Array]:
        states = self.program.states.values()
        return {state.name: self.tracer.values[state.handle].numpy() for state in states}

    def rewind(self, reader: str) -> None:
        self.iterators[reader] = iter(self.datasets[reader])

    def emulations(self) -> Mapping[str, str]:
        return self.tracer.emulations

    def op_counts(self) -> Mapping[str, int]:
        if "parallel_do" in self.tracer.emulations:
            raise Unsupported("on one device, each place has a backward of its own")
        if requests_inner_leaf(self.program):
            raise Unsupported("tf.gradients cannot request a leaf that stands inside a region")
        return backward_counts(node.name for _, nodes in self._graphs() for node in nodes)

    def synchronize(self) -> None:
        tf.test.experimental.sync_devices()

    def dump(self) -> str:
        lines = []
        for title, nodes in self._graphs():
            lines.append(f"{title}:")
            lines += [f"  {node.name} = {node.op}({', '.join(node.input)})" for node in nodes]
        return "\n".join(lines)

    def _graphs(self) -> Iterator[tuple[str, Any]]:
        """The nodes of the step, and of each function that it calls: the regions, both ways."""
        graph = self.graph.as_graph_def()
        yield "step", graph.node
        yield from ((f.signature.name, f.node_def) for f in graph.library.function)


def _chosen(option: str, word: str, meanings: Mapping[str, T]) -> T:
    if word not in meanings:
        raise ValueError(f"{option} is {' or '.join(meanings)}, not '{word}'")
    return meanings[word]


def _dataset(batches: Sequence[Array], type: Type) -> Any:
    return tf.data.Dataset.from_generator(batches.__iter__, output_signature=tensor_spec(type))
