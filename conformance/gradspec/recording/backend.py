"""A backend that runs another with stand-ins, and notes which variable is which value."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import numpy as np

from gradspec.backend import Backend, Executable, Feed, Ragged
from gradspec.ir.graph import Value
from gradspec.ir.program import Program
from gradspec.ir.types import Array
from gradspec.recording.importing import Importer
from gradspec.recording.journal import Journal
from gradspec.recording.recorder import Recorder
from gradspec.recording.sources import Sources
from gradspec.recording.stand_in import StandIn
from gradspec.walker import Walker

IMPORT, SET_UP = "import", "set-up"
"""The phases that come before those of a job."""


class Recorded(Backend):
    def __init__(self, backend: Backend, options: Mapping[str, str], journal: Journal) -> None:
        self._recorder = Recorder(journal, Sources(type(backend), backend.engine_packages()))
        journal.add("phase", IMPORT)
        copy = Importer(self._recorder).copy_of(type(backend))
        journal.add("phase", SET_UP)
        self._backend: Backend = copy(**options)

    def compile(self, program: Program) -> Executable:
        initial = {name: state.initial for name, state in program.states.items()}
        self._recorder.arguments.named_arrays |= initial
        with _watching(self._recorder):
            return RecordedExecutable(self._backend.compile(program), self._recorder)


class RecordedExecutable(Executable):
    def __init__(self, executable: Executable, recorder: Recorder) -> None:
        self._executable, self._recorder = executable, recorder

    def run(self, feed: Feed, fetch: Sequence[str]) -> Mapping[str, Array]:
        arrays = self._recorder.arguments.named_arrays
        arrays.clear()
        for name, fed in feed.items():
            if isinstance(fed, Ragged):
                arrays[name], arrays[f"{name}_lengths"] = fed
            else:
                arrays[name] = fed
        with _watching(self._recorder):
            return self._outputs("fetch", self._executable.run(feed, fetch))

    def state(self) -> Mapping[str, Array]:
        with _watching(self._recorder):
            return self._outputs("state", self._executable.state())

    def rewind(self, reader: str) -> None:
        self._executable.rewind(reader)

    def _outputs(self, kind: str, values: Mapping[str, Any]) -> dict[str, Any]:
        reals = {}
        for name, value in values.items():
            code, real = self._recorder.arguments.write(value, [])
            self._recorder.journal.add("output", f"{kind} {name}", code)
            reals[name] = real if real is None else np.asarray(real)
        return reals


@contextmanager
def _watching(recorder: Recorder) -> Iterator[None]:
    """Note each object that a `Walker` takes for a value, and the error that ends the block."""

    def note(value: Value, native: Any) -> None:
        if type(native) is StandIn:
            recorder.journal.add("kept", native.code_)
            recorder.journal.add("name", native.code_, value.name)
        elif isinstance(native, str) and value.name:
            recorder.sources.names.setdefault(native, value.name)

    class Values(dict[Value, Any]):
        def update(self, pairs: Any) -> None:
            for value, native in pairs.items() if isinstance(pairs, Mapping) else pairs:
                note(value, native)
                self[value] = native

    def start(walker: Walker, program: Program) -> None:
        plain["__init__"](walker, program)
        walker.values = Values()

    def bind(walker: Walker, value: Value, native: Any) -> None:
        note(value, native)
        plain["bind"](walker, value, native)

    def bind_all(walker: Walker, values: Iterable[Value], natives: Iterable[Any]) -> None:
        for value, native in zip(values, natives, strict=True):
            note(value, native)  # A subclass's `bind` may put another object in its place.
            walker.bind(value, native)

    plain = dict(vars(Walker))
    with patch.multiple(Walker, __init__=start, bind=bind, bind_all=bind_all):
        try:
            yield
        except Exception as error:
            recorder.journal.add("failed", type(error).__name__)
            raise
