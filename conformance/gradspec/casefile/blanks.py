"""Expected values that a file leaves as `null`, for an oracle to fill in."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from gradspec.documents.edits import Splice, spliced


class Blank(NamedTuple):
    case: str
    step: int
    """Counted from 0."""
    key: str
    """Either "fetch" or "state"."""
    name: str
    line: int
    start: int
    end: int
    """`text[start:end]` is the `null` or the `~`, or is empty after a bare colon."""


def fill_blanks(text: str, values: Mapping[Blank, str]) -> str:
    """`text` with each blank replaced by its value, and nothing else changed."""
    splices = (
        Splice(blank.start, blank.end, f" {value}" if text[blank.start - 1] == ":" else value)
        for blank, value in values.items()
    )
    return spliced(text, splices)
