"""The `stablehlo` backend, for a compiler that is run as a command."""

from __future__ import annotations

from functools import partial

from gradspec_backends.folders import Command
from gradspec_backends.stablehlo.backend import Function, StableHloBackend
from gradspec_backends.stablehlo.export import output_count
from gradspec_backends.stablehlo.files import LAYOUT


class StableHlo(StableHloBackend):
    def __init__(self, device: str = "cpu", command: str | None = None) -> None:
        super().__init__(device)
        if command is None:
            raise ValueError("give the option command=PROGRAM, or subclass StableHloBackend")
        self._command = Command(command, LAYOUT)

    def load(self, module: str) -> Function:
        return partial(self._command.run, module, output_count=output_count(module))
