"""Makes text from files and engines safe to show."""

from __future__ import annotations

MAX_LINE = 1000


def one_line(text: str) -> str:
    """The start of `text`, with escapes for the characters that a terminal would hide or obey."""
    shown = text.removeprefix("\ufeff").replace("\t", " ")[:MAX_LINE]
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in shown)
