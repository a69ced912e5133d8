"""`parallel_do` as `Strategy.run`, with a replica of a `MirroredStrategy` for each place."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import tensorflow as tf

from gradspec import Op, Program, Value
from gradspec.adapting import written_states
from gradspec_backends.tensorflow.network import Tensor
from gradspec_backends.tensorflow.ops import shard
from gradspec_backends.tensorflow.tracing import Settings
from gradspec_backends.tensorflow.transforms import TransformTracer

CPU_DEVICES = 8


def logical_devices(kind: str) -> list[str]:
    """The names of the devices of one kind, once the CPU has been split into several."""
    (cpu,) = tf.config.list_physical_devices("CPU")
    # A TensorFlow that has already started in this process keeps the devices that it has.
    with suppress(RuntimeError):
        parts = [tf.config.LogicalDeviceConfiguration()] * CPU_DEVICES
        tf.config.set_logical_device_configuration(cpu, parts)
    return [device.name for device in tf.config.list_logical_devices(kind)]


class ReplicaTracer(TransformTracer):
    def __init__(self, program: Program, settings: Settings) -> None:
        super().__init__(program, settings)
        self.replicated: dict[tuple[Op, Value], Any] = {}
        """For each `parallel_do` and state that it writes, the replicas' own copies."""

    @classmethod
    def obstacles(cls, program: Program, op: Op, settings: Settings) -> Iterator[str]:
        """The reasons why `Strategy.run` cannot express a `parallel_do`."""
        written = written_states([op], program.signatures)
        if settings.jit_compile:
            yield "XLA compiles the step for one device"
        if op.attrs["places"] > len(settings.devices):
            yield "there are fewer devices than places"
        if any(inner.name == "parallel_do" for inner in op.regions[0].walk()):
            yield "a replica cannot call Strategy.run"
        recomputed = (outer.regions[0] for outer in program.walk() if outer.name == "recompute")
        if any(op in block.walk() for block in recomputed):
            yield "the tape of tf.recompute_grad does not record across Strategy.run"
        if any(s.handle in written and not s.stops_gradient for s in program.states.values()):
            yield "a replica's own copy of a parameter passes no gradient to the parameter"

    def lower_parallel_do(self, op: Op) -> Sequence[Tensor]:
        [body] = op.regions
        strategy = _strategy_on(self.settings.devices[: op.attrs["places"]])
        at_entry = {h: self.values[h].read_value() for h in written_states([op], self.signatures)}
        for handle in at_entry:
            if (op, handle) not in self.replicated:
                self.replicated[op, handle] = _per_replica_variable(strategy, at_entry[handle])

        def replica(shards: list[Tensor]) -> list[Tensor]:
            # Replicas take turns in threads of their own, so each needs its own values.
            tracer = self.fork()
            tracer.shards, tracer.functions = shards, {}
            for handle, value in at_entry.items():
                tracer.values[handle] = self.replicated[op, handle]
                tracer.values[handle].assign(value)
            return tracer.block(body, map(tf.identity, shards))

        wholes = self.get(op.operands)
        split = strategy.experimental_distribute_values_from_function(
            lambda context: _shards(op, wholes, context.replica_id_in_sync_group)
        )
        results = strategy.run(tf.autograph.experimental.do_not_convert(replica), args=(split,))
        for handle in at_entry:
            with strategy.scope():
                first = self.replicated[op, handle].read_value()
            self.values[handle].assign(first)
        by_place = strategy.experimental_local_results(results)
        return [_joined(parts) for parts in zip(*by_place, strict=True)]

    def lower_all_sum(self, op: Op) -> Sequence[Tensor]:
        return [_all_sum(*self.get(op.operands))]


@cache
def _strategy_on(devices: tuple[str, ...]) -> Any:
    """The default reduction is a collective op, which has no gradient from outside a replica."""
    with tf.init_scope():
        return tf.distribute.MirroredStrategy(devices, tf.distribute.ReductionToOneDevice())


def _per_replica_variable(strategy: Any, like: Any) -> Any:
    """A variable of which each replica writes a copy of its own."""
    with tf.init_scope(), strategy.scope():
        return tf.Variable(
            tf.zeros(like.shape, like.dtype),
            trainable=False,
            synchronization=tf.VariableSynchronization.ON_READ,
            aggregation=tf.VariableAggregation.ONLY_FIRST_REPLICA,
        )


def _shards(op: Op, wholes: Sequence[Tensor], place: int) -> list[Tensor]:
    """One place's part of each operand. A ragged one is split by its sequences."""
    places = op.attrs["places"]

    def rows_of_sequences(rows: Tensor, lengths: Tensor) -> Tensor:
        sizes = [tf.reduce_sum(shard(lengths, places, k)) for k in range(place + 1)]
        stop = tf.add_n(sizes)
        return rows[stop - sizes[-1] : stop]

    return [
        shard(whole, places, place) if by is None else rows_of_sequences(whole, wholes[by])
        for whole, by in zip(wholes, op.attrs["split_by"], strict=True)
    ]


def _all_sum(x: Tensor) -> Tensor:
    """This is `ReplicaContext.all_reduce` less its custom gradient, which needs a replica."""

    def reduce(strategy: Any, terms: Any) -> Any:
        return strategy.extended.reduce_to(tf.distribute.ReduceOp.SUM, terms, destinations=terms)

    return tf.distribute.get_replica_context().merge_call(reduce, args=(tf.identity(x),))


def _joined(parts: Sequence[Tensor]) -> Tensor:
    return tf.concat(parts, 0) if parts[0].shape.rank else tf.stack(parts)
