"""A result as text, for the person who must fix it."""

from __future__ import annotations

import itertools
import textwrap
from collections.abc import Sequence

from gradspec.results.causes import Cause
from gradspec.results.records import Difference, Result
from gradspec.text import counted, one_line, printable

BRIEF_FRAMES = 3
TITLE_LENGTH = 200
BRIEF_OUTPUT_LINES = 20
NOT_ALONE = (
    "a fresh worker gave another outcome: it is flaky, or an earlier case corrupts the process;\n"
    "an expectations file admits the first with several statuses, the second with corrupts_process"
)


def explain(result: Result, *, verbose: bool = False, extra: dict[str, str] | None = None) -> str:
    """`extra` holds further sections, by title."""
    shown = result.mismatches if verbose else result.mismatches[:1]
    hidden = len(result.mismatches) - len(shown)
    output = result.output.splitlines()
    sections = {
        "program": result.program,
        f"feed of {result.phase}": "\n".join(
            _hanging(f"{name} = ", value) for name, value in result.feed.items()
        ),
        **{f"{m.phase}, {m.subject}": _side_by_side(m) for m in shown},
        "message": result.message if "\n" in result.message else "",
        _raised_at(result): "\n".join(result.frames if verbose else result.frames[-BRIEF_FRAMES:]),
        "end of its output": "\n".join(output if verbose else output[-BRIEF_OUTPUT_LINES:]),
        **(extra or {}),
    }
    notes = [f"{hidden} more mismatches; -v shows them"] if hidden else []
    if result.otherwise_alone:
        notes.append(NOT_ALONE)
    elif result.alone:
        notes.append("it fails in the same way alone, in a fresh worker")
    if result.tolerance:
        notes.append(f"the tolerance is overridden: {result.tolerance.reason}")
    if result.unexpected and result.unexpected != result.outcome and not result.otherwise_alone:
        notes.append("if this is as it should be, --gradspec-update accepts it")
    if result.rerun:
        notes.append(f"rerun: {result.rerun}")
    paragraphs = [
        "\n".join(filter(None, [headline(result), result.about])),
        *(
            f"{title}:\n{textwrap.indent(text.rstrip(), '    ')}"
            for title, text in sections.items()
            if text.strip()
        ),
        "\n".join(notes),
    ]
    return printable("\n\n".join(filter(None, paragraphs)))


def headline(result: Result) -> str:
    return printable(
        ": ".join(filter(None, [result.unexpected or result.outcome, result.headline]))
    )


def list_causes(causes: Sequence[Cause], most: int | None = None) -> list[str]:
    failures = sum(len(cause.results) for cause in causes)
    lines = [f"{counted(failures, 'failure')}, by likely cause:"]
    for number, cause in enumerate(causes[:most], 1):
        lines += describe_cause(number, cause)
    if hidden := causes[most:] if most else ():
        items = counted(sum(len(cause.results) for cause in hidden), "item")
        lines.append(f"     and {items} of {counted(len(hidden), 'more cause')}; -v lists them")
    return lines


def describe_cause(number: int, cause: Cause) -> list[str]:
    example = cause.example
    title = textwrap.shorten(f"known: {cause.title}" if cause.known else cause.title, TITLE_LENGTH)
    details = [
        f"raised in {cause.site}" if cause.site else "",
        f"passing items with these features: {cause.passing}" if cause.features else "",
        f"smallest: {example.id} ({counted(len(example.program.splitlines()), 'line')})",
    ]
    heading = f"{number:>3}. {counted(len(cause.results), 'item')}: {title}"
    return [one_line(line) for line in (heading, *(f"     {d}" for d in details if d))]


def _raised_at(result: Result) -> str:
    """An error that the adapter translated is named, since the message does not show it."""
    raised = result.raised
    if raised is None or not raised.translated:
        return "raised at"
    return f"translated from the engine's {raised.type} ({raised.gist}), raised at"


def _hanging(prefix: str, text: str) -> str:
    return prefix + text.replace("\n", "\n" + " " * len(prefix))


def _side_by_side(mismatch: Difference) -> str:
    left = ["expected", *mismatch.expected.splitlines()]
    right = ["actual", *mismatch.actual.splitlines()]
    width = max(map(len, left))
    rows = itertools.zip_longest(left, right, fillvalue="")
    return "\n".join([*(f"{a:<{width}}   {b}".rstrip() for a, b in rows), mismatch.summary])
