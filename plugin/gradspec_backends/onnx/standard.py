"""The `onnx` backend, for a runtime that needs no adapter."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from unittest import SkipTest

from gradspec import Array, Unsupported
from gradspec_backends.folders import Command
from gradspec_backends.onnx.backend import Function, OnnxBackend
from gradspec_backends.onnx.files import LAYOUT


class Onnx(OnnxBackend):
    """Runs models on a module that has ONNX's standard `prepare`, or on a command."""

    def __init__(
        self, device: str = "cpu", runtime: str | None = None, command: str | None = None
    ) -> None:
        super().__init__(device)
        self._command = None
        if command is not None and runtime is None:
            self._command = Command(command, LAYOUT)
        elif runtime is not None and command is None:
            self._open(runtime)
        else:
            raise ValueError("give either the option runtime=MODULE or the option command=PROGRAM")

    def _open(self, name: str) -> None:
        sys.path.append(str(Path.cwd()))  # Last, so that it shadows nothing that is installed.
        self._runtime = importlib.import_module(name)
        if not hasattr(self._runtime, "prepare"):
            raise ValueError(f"module {name} has no function prepare(model, device)")
        supports = getattr(self._runtime, "supports_device", None)
        if supports and not supports(self.device.upper()):
            raise ValueError(f"module {name} does not support device {self.device}")
        package = importlib.import_module(name.partition(".")[0])
        self.version = getattr(package, "__version__", self.version)

    def engine_packages(self) -> list[str]:
        return [] if self._command else [self._runtime.__name__.partition(".")[0]]

    def load(self, model: Any) -> Function:
        if self._command:
            return partial(self._command.run, model, output_count=len(model.graph.output))
        with _declining():
            prepared = self._runtime.prepare(model, self.device.upper())

        def run(inputs: list[Array]) -> Sequence[Array]:
            with _declining():
                return list(prepared.run(inputs))

        return run


@contextmanager
def _declining() -> Iterator[None]:
    """ONNX's own test runner is declined with a `SkipTest`."""
    try:
        yield
    except (NotImplementedError, SkipTest) as error:
        raise Unsupported(str(error)) from error
