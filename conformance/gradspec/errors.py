"""The errors that cross the boundary between programs, backends and the harness."""

from __future__ import annotations

import difflib
from collections.abc import Iterable


class Unsupported(Exception):
    """The backend declines a program. The message names the engine's limit."""


class Crashed(Exception):
    """A process that the backend started was killed. It counts as a crash of the backend's own."""


class NoGradient(Exception):
    """A gradient must pass through an op that has no gradient rule."""


class EndOfData(Exception):
    """A reader has no batch left."""


class BadFeed(Exception):
    """A fed array has a shape that its input's type does not admit."""


ERROR_KINDS: dict[str, type[Exception]] = {
    "no_gradient": NoGradient,
    "end_of_data": EndOfData,
    "bad_feed": BadFeed,
}


class LoadError(ValueError):
    """A fault in a program or a file, with the line that holds it."""

    def __init__(
        self, cause: str, *, file: str = "<program>", line: int | None = None, text: str = ""
    ) -> None:
        super().__init__(cause)
        self.cause = cause
        self.file = file
        self.line = line
        self.text = text

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}:{self.line}"
        quote = f"\n    {self.text.strip()[:200]}" if self.text.strip() else ""
        return f"{place}: {self.cause}{quote}"


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown `word`: a valid spelling, if one is a slip away."""
    for candidate in difflib.get_close_matches(word, list(known), cutoff=0.5):
        is_typo = difflib.SequenceMatcher(None, candidate, word).ratio() >= 0.75
        if is_typo or _abbreviates(*sorted((word, candidate), key=len)):
            return f"; did you mean '{candidate}'?"
    return ""


def _abbreviates(short: str, long: str) -> bool:
    """As `f32` does `float32`: they start alike, and the short one only leaves letters out."""
    remaining = iter(long)
    return short[:1] == long[:1] and all(letter in remaining for letter in short)
