"""What an engine implements to be tested."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeAlias

from gradspec.errors import Unsupported
from gradspec.ir.program import Program
from gradspec.ir.types import Array


class Ragged(NamedTuple):
    """Sequences of rows: all rows end to end, and how many belong to each sequence."""

    values: Array
    lengths: Array


Feed: TypeAlias = Mapping[str, Array | Ragged]

NOTED_EMULATIONS: dict[str, str] = {}
"""What a rewrite has done on the engine's behalf during the current job. The worker reports it
beside `Executable.emulations()`, so that no adapter can forget to."""


class Executable(ABC):
    """A compiled program with state of its own. Only `run` is required."""

    @abstractmethod
    def run(self, feed: Feed, fetch: Sequence[str]) -> Mapping[str, Array]:
        """Run one step, with all its effects, and return the outputs named in `fetch`."""

    def state(self) -> Mapping[str, Array]:
        """The current value of each state, by name."""
        raise Unsupported("Executable.state() is not implemented")

    def rewind(self, reader: str) -> None:
        """Restart a reader at its first batch."""
        raise Unsupported("Executable.rewind() is not implemented")

    def op_counts(self) -> Mapping[str, int]:
        """How many ops got a backward, as `{"relu_grad": 1}`. A missing key is unsupported."""
        raise Unsupported("Executable.op_counts() is not implemented")

    def emulations(self) -> Mapping[str, str]:
        """A short key -> what was done on the engine's behalf for this program.

        It is asked after the last step. A pass with any entry counts as emulated.
        """
        return {}

    def synchronize(self) -> None:  # noqa: B027
        """Wait until the device is idle. Benchmarks call it before they read the clock."""

    def dump(self) -> str:
        """The engine's own graph as text, for failure reports."""
        raise Unsupported("Executable.dump() is not implemented")


class Backend(ABC):
    """An engine under test. Options from the command line arrive as keyword strings."""

    unsupported: Mapping[str, str] = {}
    """Feature, dtype or op -> why programs that use it are declined."""

    emulated: Mapping[str, str] = {}
    """Feature, dtype or op -> what the adapter does on the engine's behalf."""

    version: str = "unknown"
    """The engine's version, for results and for conditions in expectations."""

    expectations: Path | None = None
    """The known failures that ship with the adapter; used unless the run names a file."""

    def __init__(self, device: str = "cpu") -> None:
        self.device = device

    @abstractmethod
    def compile(self, program: Program) -> Executable:
        """Build an executable, or raise `Unsupported` or `NoGradient`."""

    def engine_packages(self) -> Sequence[str]:
        """The top-level packages that are the engine, such as `["jax"]`.

        With them, `gradspec repro` can record the adapter's calls, and write them as a script.
        """
        return ()

    def peak_device_memory(self) -> int | None:
        """The most bytes in use on the device since the last call, if known. For benchmarks."""
        return None
