"""Runs a program on an engine that only calls pure functions."""

from __future__ import annotations

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from gradspec.adapting.buffers import LONGEST, buffer_arrays
from gradspec.adapting.optimizers import expand_minimize
from gradspec.adapting.places import SHARD, unroll_places
from gradspec.adapting.purity import NORMALIZE, thread_effects
from gradspec.backend import Executable, Feed
from gradspec.errors import BadFeed, EndOfData
from gradspec.ir.graph import Block, Program
from gradspec.ir.types import Array
from gradspec.ops import SIGNATURES
from gradspec.walker import fed_arrays

Step: TypeAlias = Callable[..., Sequence[Any]]

PURE_SIGNATURES = {**SIGNATURES, "shard": SHARD, "normalize": NORMALIZE}

EMULATED = {
    "parallel_do": "runs a copy of the body for each place, on one device",
    "array": "keeps an array as a buffer of fixed capacity and a length",
    "bad_feed": "checks shapes, since the engine would trace again for any shape",
    "end_of_data": "takes all batches before the step, since the engine has no reader op",
}
"""What a `FunctionalExecutable` does on its engine's behalf."""

FIRST_CAPACITY = 32


class FunctionalExecutable(Executable):
    """Keeps the state and the readers' positions, and passes them through a pure step."""

    results: Sequence[Any] = ()
    """What the latest step gave, for `synchronize` to wait on."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self._flat = unroll_places(expand_minimize(program))
        self._build(FIRST_CAPACITY)
        self._state = {name: self.to_engine(s.initial) for name, s in self._pure.states.items()}
        self._positions: Counter[str] = Counter()

    @abstractmethod
    def build(self, body: Block) -> Step:
        """The engine's function for a block that has no state, reader, array or `parallel_do`."""

    @abstractmethod
    def to_engine(self, array: Array) -> Any:
        """A tensor that the engine may not write to `array` through."""

    @abstractmethod
    def to_numpy(self, tensor: Any) -> Array: ...

    def run(self, feed: Feed, fetch: Sequence[str]) -> Mapping[str, Array]:
        fed = fed_arrays(self.program, feed)
        for name, value in self.program.inputs.items():
            if not value.type.admits(fed[value].shape):
                raise BadFeed(f"'{name}' is {value.type}, but got shape {list(fed[value].shape)}")
        batches, positions = self._next_batches()
        inputs = (*self.program.inputs.values(), *self.program.lengths.values())
        arguments = [
            *(self.to_engine(fed[value]) for value in inputs),
            *self._state.values(),
            *map(self.to_engine, batches),
        ]
        count = len(self.program.output_names)
        while True:
            self.results = results = self._step(*arguments)
            state = dict(zip(self._state, results[count:], strict=True))
            longest = int(self.to_numpy(state[LONGEST])) if LONGEST in state else 0
            if longest <= self._capacity:
                break
            self._build(max(longest, 2 * self._capacity))
        self._state, self._positions = state, positions
        outputs = dict(zip(self.program.output_names, results, strict=False))
        return {name: self.to_numpy(outputs[name]) for name in fetch}

    def state(self) -> Mapping[str, Array]:
        return {name: self.to_numpy(self._state[name]) for name in self.program.states}

    def rewind(self, reader: str) -> None:
        self._positions[reader] = 0

    def _build(self, capacity: int) -> None:
        self._capacity = capacity
        self._pure = thread_effects(buffer_arrays(self._flat, capacity))
        self._step = self.build(self._pure.body)

    def _next_batches(self) -> tuple[list[Array], Counter[str]]:
        batches, positions = [], self._positions.copy()
        for name in self._pure.reads:
            stream = self.program.readers[name].batches
            if positions[name] == len(stream):
                raise EndOfData(f"reader '{name}' has no batch left")
            batches.append(stream[positions[name]])
            positions[name] += 1
        return batches, positions
