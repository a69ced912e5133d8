"""Runs a program on an engine that only calls pure functions."""

from __future__ import annotations

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from gradspec.adapting.buffers import LONGEST, buffer_arrays
from gradspec.adapting.optimizers import expand_minimize
from gradspec.adapting.places import unroll_places
from gradspec.adapting.purity import thread_effects
from gradspec.backend import Executable, Feed
from gradspec.errors import BadFeed, EndOfData
from gradspec.ir.graph import Value
from gradspec.ir.program import Program
from gradspec.ir.types import Array
from gradspec.walker import fed_arrays

FIRST_CAPACITY = 32


class PureExecutable(Executable):
    """Keeps the state and the readers' positions, and passes them through a pure function.

    A subclass only has to build that function:

        class AcmeExecutable(PureExecutable):
            def build(self, program):
                return acme.jit(lambda *inputs: Tracer(program).call(inputs))
    """

    EMULATED: ClassVar[Mapping[str, str]] = {
        "parallel_do": "runs a copy of the body for each place, on one device",
        "array": "keeps an array as a buffer of fixed capacity and a length",
        "bad_feed": "checks shapes, since the engine would trace again for any shape",
        "end_of_data": "takes all batches before the step, since the engine has no reader op",
    }
    """What it does on the engine's behalf by default, as entries for `Backend.emulated`."""

    buffers_arrays = True
    """Set it to False if the engine has a list type, and `build` gets the array ops."""

    checks_shapes = True
    """Set it to False if the engine itself refuses a feed of the wrong shape."""

    results: Sequence[Any] = ()
    """What the latest step gave, for `synchronize` to wait on."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self._prepared = self.prepare(program)
        self._build(FIRST_CAPACITY)
        self._state = {name: self.to_engine(s.initial) for name, s in self._pure.states.items()}
        self._positions: Counter[str] = Counter()

    @abstractmethod
    def build(self, program: Program) -> Callable[..., Sequence[Any]]:
        """The engine's function from the inputs to the outputs of a program with no effects.

        It is called again, with more room, when an array outgrows its buffer.
        """

    def prepare(self, program: Program) -> Program:
        """The rewrites that come before state is threaded. Override it to add or leave out some."""
        return unroll_places(expand_minimize(program))

    def to_engine(self, array: Array) -> Any:
        """A tensor through which the engine cannot write to `array`."""
        return np.array(array)

    def to_numpy(self, tensor: Any) -> Array:
        return np.asarray(tensor)

    def run(self, feed: Feed, fetch: Sequence[str]) -> Mapping[str, Array]:
        fed = fed_arrays(self.program, feed)
        if self.checks_shapes:
            self._check_shapes(fed)
        batches, positions = self._next_batches()
        arguments = [
            *map(self.to_engine, fed.values()),
            *self._state.values(),
            *map(self.to_engine, batches),
        ]
        count = len(self.program.output_names)
        while True:
            self.results = results = self._function(*arguments)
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
        program = self._prepared
        if self.buffers_arrays:
            program = buffer_arrays(program, capacity)
        self._capacity = capacity
        self._pure = thread_effects(program)
        self._function = self.build(self._pure.program)

    def _check_shapes(self, fed: Mapping[Value, Array]) -> None:
        for name, value in self.program.inputs.items():
            if not value.type.admits(fed[value].shape):
                raise BadFeed(f"'{name}' is {value.type}, but got shape {list(fed[value].shape)}")

    def _next_batches(self) -> tuple[list[Array], Counter[str]]:
        batches, positions = [], self._positions.copy()
        for name in self._pure.reads:
            stream = self.program.readers[name].batches
            if positions[name] == len(stream):
                raise EndOfData(f"reader '{name}' has no batch left")
            batches.append(stream[positions[name]])
            positions[name] += 1
        return batches, positions
