"""The backend, and what lasts from step to step."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import torch

from gradspec.backend import Backend, Executable, Feed, Ragged
from gradspec.errors import BadFeed, EndOfData
from gradspec.ir.program import Program
from gradspec.ir.types import Array
from gradspec_backends.eager.interpreter import Interpreter, Memory
from gradspec_backends.eager.paths import static_paths
from gradspec_backends.eager.tensors import to_numpy, to_torch


class Eager(Backend):
    """`seed` chooses the masks of `dropout`."""

    unsupported = {"op_counts": "a tape builds no backward graph to count"}  # noqa: RUF012
    version = str(torch.__version__)

    def __init__(self, device: str = "cpu", seed: int | str = 0) -> None:
        if device != "cpu":
            raise ValueError(f"the eager oracle runs on the cpu only, not on {device!r}")
        super().__init__(device)
        self.seed = int(seed)

    def compile(self, program: Program) -> EagerExecutable:
        Interpreter.check(program)
        return EagerExecutable(program, self.seed)


class EagerExecutable(Executable):
    def __init__(self, program: Program, seed: int) -> None:
        self.program = program
        self.paths = static_paths(program)
        self.reads = Counter(op.attrs["reader"] for op in program.body.ops if op.name == "read")
        self.memory = Memory(
            state={s.handle: to_torch(s.initial, s.type.dtype) for s in program.states.values()},
            positions=dict.fromkeys(program.readers, 0),
            moments={},
            random=torch.Generator().manual_seed(seed),
        )

    def run(self, feed: Feed, fetch: Sequence[str]) -> dict[str, Array]:
        self.check(feed)
        interpreter = self.interpreter()
        outputs = interpreter.step(feed)
        fetched = {name: to_numpy(outputs[name]) for name in fetch}
        self.memory = interpreter.memory
        return fetched

    def interpreter(self) -> Interpreter:
        """It works on a copy of the memory, so a step that raises changes nothing."""
        return Interpreter(self.program, self.paths, self.memory.copy())

    def state(self) -> Mapping[str, Array]:
        states = self.program.states.items()
        return {name: to_numpy(self.memory.state[state.handle]) for name, state in states}

    def rewind(self, reader: str) -> None:
        self.memory.positions[self.program.readers[reader].name] = 0

    def check(self, feed: Feed) -> None:
        """Raise what a step must raise before any of its ops runs."""
        self._check_feed(feed)
        self._check_readers()

    def _check_feed(self, feed: Feed) -> None:
        for name, value in self.program.inputs.items():
            if name not in feed:
                raise BadFeed(f"the input '{name}' is not fed")
            fed, ragged = feed[name], name in self.program.lengths
            if isinstance(fed, Ragged) != ragged:
                raise BadFeed(f"the input '{name}' is {'' if ragged else 'not '}ragged")
            shape = np.shape(fed.values if isinstance(fed, Ragged) else fed)
            if not value.type.admits(shape):
                raise BadFeed(f"'{name}' is {value.type}, but was fed shape {list(shape)}")
            if isinstance(fed, Ragged):
                lengths = np.asarray(fed.lengths)
                if lengths.ndim != 1 or (lengths < 0).any() or lengths.sum() != shape[0]:
                    raise BadFeed(f"the lengths of '{name}' do not divide its {shape[0]} rows")

    def _check_readers(self) -> None:
        for name, count in self.reads.items():
            if self.memory.positions[name] + count > len(self.program.readers[name].batches):
                raise EndOfData(f"the reader '{name}' has no batch left")
