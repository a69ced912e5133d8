"""Text for people: counts, and what files and engines say, made safe to show and to compare."""

from __future__ import annotations

import re
import textwrap

MAX_LINE = 1000
MAX_GIST = 100

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_STACK_FRAME = re.compile(r'(?m)^(?:.*:[ \t]*\n+)?([ \t]*)File ".*\n(\1[ \t]+\S.*\n)*')
_HEADING = re.compile(r"\s*(\S+ ){0,3}\S*:\s*")
_VARYING = re.compile(
    r"""
    \S*[/\\]\S*                                 # A path, or a node's name in a graph.
    | \[[-\d?,\s]*\] | \([-\d?,\s]+\)           # A shape.
    | [-+]?[\w.%@]*\d[\w.%@+-]*                 # A number, an address or a numbered name.
    | -?\b(?i:nan|inf)\b
    """,
    re.VERBOSE,
)


def printable(text: str) -> str:
    """`text` without colours, and with escapes for what a terminal would hide or obey."""
    plain = _COLOUR.sub("", text).replace("\r\n", "\n")
    return "".join(
        char if char.isprintable() or char in "\n\t" else ascii(char)[1:-1] for char in plain
    )


def one_line(text: str) -> str:
    """The start of `text`, printable and on one line."""
    start = text.removeprefix("\ufeff")[:MAX_LINE]
    return printable(start).replace("\t", " ").replace("\n", "\\n")


def clip(text: str, limit: int) -> str:
    """An engine's text, printable and cut in the middle, since a cause stands at either end."""
    if len(text) > limit:
        text = f"{text[: limit // 2]} [...] {text[-limit // 2 :]}"
    return printable(text)


def gist(message: str) -> str:
    """What an error's message says on any machine: its first statement, with `_` for what varies.

    Expectations files hold these, so a change to what is kept would turn users' gates red.
    """
    lines = [line for line in _STACK_FRAME.sub("", f"{message}\n").splitlines() if line.strip()]
    statements = [line for line in lines if not _HEADING.fullmatch(line)]
    steady = _VARYING.sub("_", next(iter(statements or lines), "")[:MAX_LINE])
    merged = re.sub(r"\b_([\s,:]+_\b)+", "_", steady)  # A list of numbers may vary in length.
    return textwrap.shorten(merged, MAX_GIST, placeholder="")


def option_text(value: object) -> str:
    """A backend's option as a command line gives it. No value is the empty text."""
    text = "" if value is None else str(value)
    return text.lower() if text.lower() in ("true", "false") else text


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"


def percent(passed: int, total: int) -> str:
    """Rounded down, so that 100% means all."""
    return f"{1000 * passed // total / 10:g}%"
