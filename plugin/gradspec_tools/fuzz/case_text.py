"""Writes a sample as a case file."""

from __future__ import annotations

import json
import re
import shlex
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from gradspec.case import Expected, Step, Tolerance
from gradspec.casefile import format_value
from gradspec.harness.runner import Runner
from gradspec.ir.types import Type
from gradspec_tools.fuzz.referee import Verdict
from gradspec_tools.oracle.notation import WIDTH, wrapped, written

PROGRAM_KEY = "  program: |"
SHOWN_LINES, SHOWN_COLUMNS = 12, 200


def case_text(
    name: str, verdict: Verdict, comments: Iterable[str] = (), tolerance: Tolerance | None = None
) -> str:
    """Where the oracle gave no values, the case has blanks to record."""
    sample, case = verdict.sample, verdict.case
    lines = [
        *(f"# {re.sub('[^ -~]', ' ', comment)}".rstrip() for comment in comments),
        f"{name if re.fullmatch('[a-z][a-z0-9]*_[a-z0-9_]*', name) else json.dumps(name)}:",
        PROGRAM_KEY,
        textwrap.indent(sample.source.strip("\n"), "    "),
        f"  dtypes: [{sample.dtype}]",
    ]
    if tolerance:
        lines.append(f"  tolerance: {{rtol: {tolerance.rtol!r}, atol: {tolerance.atol!r}}}")
    if case and case.raises:
        lines.append(f"  raises: {case.raises}")
    lines.append("  steps:")
    for keys in _steps(verdict, tolerance):
        body = [line for key, value in keys.items() if value for line in _entry(key, value)]
        lines.append("    - " + "\n".join(body or ["{}"]).lstrip())
    return "\n".join(lines) + "\n"


def said(who: str, verdict: Verdict) -> list[str]:
    """The start of a failure's message, as comments."""
    assert verdict.result is not None
    lines = f"{who}: {verdict.result.outcome}: {verdict.result.message}".splitlines()
    return [line[:SHOWN_COLUMNS] for line in lines[:SHOWN_LINES]]


def replay_command(backend: Runner, path: Path) -> str:
    return shlex.join(["pytest", *backend.spec.pytest_arguments(alias=True), str(path)])


def _steps(
    verdict: Verdict, tolerance: Tolerance | None
) -> Iterator[dict[str, str | dict[str, str] | None]]:
    sample, program = verdict.sample, verdict.sample.program

    def texts(values: Mapping[str, Expected]) -> dict[str, str]:
        return {k: written(x.value, Type(x.dtype, (None,)), tolerance) for k, x in values.items()}

    known = verdict.case.variants[0].steps if verdict.case else [Step()] * len(sample.steps)
    for step, run, expected in zip(sample.steps, sample.runs, known, strict=False):
        yield {
            "rewind": f"[{', '.join(run.rewind)}]" if run.rewind else None,
            "feed": {name: format_value(step.feed[name]) for name in program.inputs},
            "raises": expected.raises,
            "fetch": texts(expected.fetch) if verdict.case else dict.fromkeys(run.fetch, "null"),
            "state": texts(expected.state) if verdict.case else dict.fromkeys(run.state, "null"),
        }


def _entry(key: str, value: str | Mapping[str, str]) -> list[str]:
    if isinstance(value, str):
        return [f"      {key}: {value}"]
    line = f"      {key}: {{{', '.join(f'{name}: {text}' for name, text in value.items())}}}"
    if len(line) <= WIDTH:
        return [line]
    starts = {f"        {name}: ": text for name, text in value.items()}
    return [f"      {key}:", *(start + wrapped(text, start) for start, text in starts.items())]
