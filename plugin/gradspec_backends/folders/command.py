"""Runs a vendor's program on a folder, and reads the outputs that it writes."""

from __future__ import annotations

import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from gradspec import Array, Unsupported
from gradspec.adapting import Crashed
from gradspec_backends.folders.layout import Layout

UNSUPPORTED_STATUS = 77
"""The status by which a test tells Automake, Meson and others that it was skipped."""

SIGNALS = {number.value: number.name for number in signal.Signals}


class Command:
    """A command line, to which the folder is added as the last argument.

    It needs no time limit of its own: the harness ends a worker together with all that it started.
    """

    def __init__(self, line: str, layout: Layout) -> None:
        self._layout = layout
        self._words = shlex.split(line)
        if not self._words or not shutil.which(self._words[0]):
            raise ValueError(f"command={line} does not start with an executable file")

    def run(self, model: Any, inputs: Sequence[Array], output_count: int) -> list[Array]:
        with TemporaryDirectory(prefix="gradspec-") as name:
            folder = Path(name)
            self._layout.write_model(folder, model)
            self._layout.write_tensors(folder, 0, "input", inputs)
            outputs = self._layout.tensor_files(folder, 0, "output", output_count)
            for file in outputs:
                file.touch()  # So that a script can count the outputs without reading the model.
            self._execute(folder)
            return [self._read(file) for file in outputs]

    def _execute(self, folder: Path) -> None:
        finished = subprocess.run(
            [*self._words, folder], stderr=subprocess.PIPE, text=True, errors="replace", check=False
        )
        status, said = finished.returncode, finished.stderr.strip()
        if status == UNSUPPORTED_STATUS:
            raise Unsupported(said)
        # A shell script reports the signal that killed its own child as 128 + N.
        if killer := SIGNALS.get(-status) or SIGNALS.get(status - 128):
            print(said, file=sys.stderr)
            raise Crashed(f"the command was killed by {killer}")
        if status:
            raise RuntimeError(f"the command exited with status {status}: {said}")

    def _read(self, file: Path) -> Array:
        content = file.read_bytes()
        if not content:
            raise RuntimeError(f"the command exited with status 0, but left {file.name} empty")
        try:
            return self._layout.decode_tensor(content)
        except Exception as error:
            raise RuntimeError(f"the command's {file.name} is not a tensor: {error}") from error
