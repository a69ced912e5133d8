"""The file that a recording goes to, one JSON list to a line.

    ["line", frame, variable, kind, statement]   Written before the statement runs.
    ["def", frame, variable]                     A function that the engine was given to call.
    ["called", variable, frame, parameters]      One call of it, whose lines stand in that frame.
    ["enter", frame, context, variable], ["exit", frame]
    ["phase", phase], ["failed", class], ["output", subject, code], ["lost", why], ["end"]
    ["import", dotted name, alias, statement]

Notes on a variable are `[note, variable, ...]`:

    "name", "label", "hint"    What the case calls it, what the adapter does, and a last resort.
    "kept"                     It is a value of the program.
    "given"                    It is an array of the feed or the state.
    "global"                   It is a function that belongs at the top of the script.
    "answered"                 It was plain data, which later lines hold as a literal.
    "asked"                    It is a name that the engine made up, and only an answer if unused.
    "idle"                     Its line changed nothing.
    "same"                     It is one of its line's own operands.
    "raised"                   Its line raised an exception, of this class and message.
"""

from __future__ import annotations

import itertools
import json
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, Literal, TypeAlias

Kind: TypeAlias = Literal["call", "read", "guard", "return"]
"""A read has no effect. A guard tests that the engine still withholds a gradient."""

TOP = 0
"""The frame of the lines that stand in no function."""


class Lost(BaseException):
    """What the adapter does cannot be written down. No engine catches this by mistake."""


def is_variable(code: str) -> bool:
    return re.fullmatch(r"_\d+", code) is not None


class Journal:
    """Give it an unbuffered file, so that a crash loses nothing."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._numbers = itertools.count(TOP + 1)
        self._thread = threading.local()

    @property
    def frame(self) -> int:
        return getattr(self._thread, "frame", TOP)

    def add(self, *event: object) -> None:
        if not self._file.closed:  # An engine's threads may call back after the job has ended.
            self._file.write(f"{json.dumps(event)}\n".encode())

    def variable(self, hint: str = "") -> str:
        variable = f"_{next(self._numbers)}"
        if hint:
            self.add("hint", variable, hint)
        return variable

    def let(self, kind: Kind, expression: str, hint: str = "") -> str:
        variable = self.variable(hint)
        return self.line(kind, f"{variable} = {expression}", variable)

    def line(self, kind: Kind, statement: str, variable: str = "") -> str:
        variable = variable or self.variable()
        self.add("line", self.frame, variable, kind, statement)
        return variable

    @contextmanager
    def inside(self, function: str, parameters: str) -> Iterator[None]:
        """Give the lines of one call of a function a frame of their own."""
        outer, self._thread.frame = self.frame, next(self._numbers)
        self.add("called", function, self.frame, parameters)
        try:
            yield
        finally:
            self._thread.frame = outer

    def lost(self, why: str) -> Lost:
        self.add("lost", why)
        return Lost(why)
