"""TensorFlow's graph mode: `tf.function`, `tf.cond`, `tf.while_loop` and `tf.gradients`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import tensorflow as tf

from gradspec import (
    Array,
    Backend,
    BadFeed,
    EndOfData,
    Executable,
    Feed,
    NoGradient,
    Program,
    Type,
    Unsupported,
)
from gradspec.adapting import Refusal, fed_arrays, requests_inner_leaf, translating, unroll_places
from gradspec_backends.tensorflow.ops import OPS, tf_dtype
from gradspec_backends.tensorflow.tracing import Tracer

__all__ = ["TensorFlow"]

# `tf.gradients` builds the backward of node `relu.3/Relu` in the scope `relu.3/Relu_grad`.
BACKWARD_NODE = re.compile(r"(\w+)\.(\d+)/[^.]*_grad(?:_\d+)?/")
# The backward of these may be the seed itself, which leaves nothing in the graph to count.
TRACELESS = {"add", "subtract", "identity", "astype", "dropout"}

REFUSALS = (
    Refusal("Binding inputs to tf.function failed", BadFeed, "the input signature refuses it"),
    Refusal("End of sequence", EndOfData, "a dataset's iterator is exhausted"),
    Refusal("Gradient explicitly disabled", NoGradient, "a gradient reached PreventGradient"),
)


class TensorFlow(Backend):
    version = tf.__version__
    expectations = Path(__file__).with_name("expectations.yaml")
    emulated = {  # noqa: RUF012
        "end_of_data": "makes every op depend on the reads, which TensorFlow does not order first",
        "parallel_do": "runs a copy of the body for each place, on one device",
    }

    def __init__(self, device: str = "cpu") -> None:
        super().__init__(device)
        kind, _, index = device.upper().replace("CUDA", "GPU").partition(":")
        self.placement = f"/device:{kind}:{index or 0}"
        present = [found.name for found in tf.config.list_logical_devices()]
        if self.placement not in present:  # TensorFlow would run on the CPU, and say nothing.
            raise ValueError(f"TensorFlow has no device {device}, only {', '.join(present)}")

    def compile(self, program: Program) -> Executable:
        return TensorFlowExecutable(program, self.placement)


class TensorFlowExecutable(Executable):
    def __init__(self, program: Program, device: str) -> None:
        self.program = program
        self.device = device
        unrolled = unroll_places(program)
        Tracer.check(unrolled)
        self.tracer = Tracer(unrolled)
        self.fed = (*program.inputs.values(), *program.lengths.values())
        self.datasets = {
            name: _dataset(reader.batches, reader.type) for name, reader in program.readers.items()
        }
        self.iterators = {name: iter(dataset) for name, dataset in self.datasets.items()}
        signature = [
            [_spec(value.type) for value in self.fed],
            {name: tf.data.IteratorSpec(d.element_spec) for name, d in self.datasets.items()},
        ]
        self.step = tf.function(self.tracer.step, input_signature=signature, autograph=False)
        with translating(REFUSALS), tf.device(device):
            self.graph = self.step.get_concrete_function().graph

    def run(self, feed: Feed, fetch: Sequence[str]) -> Mapping[str, Array]:
        arrays = fed_arrays(self.program, feed)
        with translating(REFUSALS), tf.device(self.device):
            results = self.step([arrays[value] for value in self.fed], self.iterators)
        outputs = dict(zip(self.program.output_names, results, strict=True))
        return {name: outputs[name].numpy() for name in fetch}

    def state(self) -> Mapping[str, Array]:
        states = self.program.states.values()
        return {state.name: self.tracer.values[state.handle].numpy() for state in states}

    def rewind(self, reader: str) -> None:
        self.iterators[reader] = iter(self.datasets[reader])

    def op_counts(self) -> Mapping[str, int]:
        if "parallel_do" in self.program.features:
            raise Unsupported("TensorFlow has no parallel region, and differentiates each place")
        if requests_inner_leaf(self.program):
            raise Unsupported("tf.gradients cannot request a leaf that stands inside a region")
        names = (node.name for _, nodes in self._graphs() for node in nodes)
        differentiated = {scope for name in names for scope in BACKWARD_NODE.findall(name)}
        ops = [op for op, _ in differentiated]
        return {f"{op}_grad": ops.count(op) for op in {*OPS, "batch_norm"} - TRACELESS}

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


def _spec(type: Type) -> Any:
    return tf.TensorSpec(type.shape, tf_dtype(type.dtype))


def _dataset(batches: Sequence[Array], type: Type) -> Any:
    return tf.data.Dataset.from_generator(batches.__iter__, output_signature=_spec(type))
