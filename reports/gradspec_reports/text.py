"""Comparisons for a terminal, and for a pull request."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from gradspec.results.causes import Cause
from gradspec_reports.changes import Change, Comparison, Kind, verdict
from gradspec_reports.units import moment

Row: TypeAlias = tuple[str, ...]

FEW_CHANGES = 5
"""Up to this many of one kind are listed one by one. More are grouped by likely cause."""
SHOWN_CHANGES = 20
LINE_LENGTH = 300
MARKS = {"bad": "✗", "warn": "!", "good": "✓", "plain": "·"}


def as_text(comparisons: Sequence[Comparison], *, verbose: bool = False) -> str:
    lines = []
    for comparison in comparisons:
        lines.append(f"{_line(comparison.title)}: {_state(comparison)}")
        lines += [f"  {_line(note)}" for note in comparison.notes]
        for kind, heading, shown, hidden in _groups(comparison, verbose):
            lines.append(f"  {MARKS[kind.tone]} {heading}")
            lines += [f"      {'  '.join(map(_line, parts))}" for parts in shown]
            if hidden:
                lines.append(f"      and {hidden} more; -v lists them")
    return "\n".join([*lines, "", verdict(comparisons)])


def as_markdown(comparisons: Sequence[Comparison], *, verbose: bool = False) -> str:
    """Whatever a case or an engine wrote is in code spans, so it can neither format nor mention."""
    lines = [f"### gradspec: {verdict(comparisons)}", ""]
    for comparison in comparisons:
        lines.append(f"- **{_code(comparison.title)}**: {_state(comparison)}")
        lines += [f"  - {_code(note)}" for note in comparison.notes]
        for kind, heading, shown, hidden in _groups(comparison, verbose):
            lines.append(
                f"  - {MARKS[kind.tone]} " + (f"**{heading}**" if kind.tone == "bad" else heading)
            )
            lines += [f"    - {' '.join(map(_code, parts))}" for parts in shown]
            if hidden:
                lines.append(f"    - and {hidden} more")
    return "\n".join(lines)


def _state(comparison: Comparison) -> str:
    new, old = comparison.new, comparison.old
    parts = [f"{new.passed} of {new.total} passed"] if new.total else []
    if old is None:
        return "; ".join([*parts, "no earlier run"])
    since = f"since {moment(old.head.started)}"
    return "; ".join([*parts, since if comparison.changes else f"no change {since}"])


def _groups(comparison: Comparison, verbose: bool) -> Iterator[tuple[Kind, str, list[Row], int]]:
    """Each kind of change with its heading, its rows, and how many changes those leave out."""
    for kind, heading, changes in comparison.groups():
        rows: list[Row] = []
        if not verbose and len(changes) > FEW_CHANGES:
            causes = comparison.causes(changes)
            rows = [_cause_row(cause) for cause in causes[:SHOWN_CHANGES]]
            grouped = {result.key for cause in causes[:SHOWN_CHANGES] for result in cause.results}
            changes = [change for change in changes if change.key not in grouped]
        shown = changes if verbose else changes[: SHOWN_CHANGES - len(rows)]
        yield kind, heading, [*rows, *_rows(shown)], len(changes) - len(shown)


def _cause_row(cause: Cause) -> Row:
    others = f" and {len(cause.results) - 1} like it" if len(cause.results) > 1 else ""
    site = f" (in {cause.site})" if cause.site and not cause.known else ""
    return cause.example.key + others, cause.title + site


def _rows(changes: Sequence[Change]) -> Iterator[Row]:
    for change in changes:
        if change.key:
            yield change.key, change.detail
        else:  # Why a run broke may take a traceback to say.
            yield from ((line,) for line in change.detail.splitlines() if line.strip())


def _line(text: str) -> str:
    """One line, with nothing that a terminal would obey."""
    shown = "".join(char if char.isprintable() else " " for char in text[:LINE_LENGTH])
    return f"{shown}…" if len(text) > LINE_LENGTH else shown


def _code(text: str) -> str:
    text = _line(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
