"""Fills the blanks of a case file with the oracle's values."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from gradspec.case import Case, Variant
from gradspec.casefile import Blank, fill_blanks, load_with_blanks
from gradspec.documents.document import Document
from gradspec.errors import LoadError
from gradspec.harness.judge import job_for
from gradspec.worker.job import Job, Observation
from gradspec_tools.oracle.notation import wrapped, written
from gradspec_tools.oracle.runs import disagreement, in_f64, observations, value_variants


class Recording(NamedTuple):
    text: str
    filled: int
    faults: list[LoadError]
    """Blanks that are left, and filled cases that do not pass as they now stand."""


class _NoValue(Exception):
    """Why the oracle has no value for a blank."""


def record(text: str, file: Path) -> Recording:
    cases, blanks = load_with_blanks(text, file)
    document = Document(text, file)
    values: dict[Blank, str] = {}
    faults = []
    for case in cases:
        if not (own := [blank for blank in blanks if blank.case == case.name]):
            continue
        variant = in_f64(case, document)
        runs = list(observations(_job(case, variant, own)))
        for blank in own:
            try:
                values[blank] = _value(blank, case, variant, runs)
            except _NoValue as cause:
                faults.append(LoadError(f"{case.name}: {cause}", file=str(file), line=blank.line))
    text = _filled(text, values)
    if values:
        faults += _misfits(text, file, {blank.case for blank in values})
    return Recording(text, len(values), faults)


def _job(case: Case, variant: Variant, blanks: Sequence[Blank]) -> Job:
    job = job_for(case, variant)
    steps = (
        replace(
            step,
            fetch=tuple(b.name for b in blanks if (b.step, b.key) == (index, "fetch")),
            state=tuple(b.name for b in blanks if (b.step, b.key) == (index, "state")),
        )
        for index, step in enumerate(job.steps)
    )
    return replace(job, steps=tuple(steps))


def _value(blank: Blank, case: Case, variant: Variant, runs: Sequence[Observation]) -> str:
    program, subject = variant.program, f"{blank.key} '{blank.name}'"
    type = (program.outputs if blank.key == "fetch" else program.states)[blank.name].type
    texts = set()
    for run in runs:
        # What follows a step that went otherwise than the case says is not what its writer meant.
        for index, step in enumerate(variant.steps[: blank.step + 1]):
            reached = index < len(run.steps)
            failure = run.steps[index].raised if reached else run.failure
            if not reached or (failure and failure.kind) != step.raises:
                cause = (
                    f"{failure.phase}: {failure.message}"
                    if failure
                    else f"step {index + 1} does not raise {step.raises}"
                )
                raise _NoValue(f"no value for {subject}; {cause}")
        value = getattr(run.steps[blank.step], blank.key)[blank.name]
        texts.add(written(value, type, case.tolerance))
    if len(texts) > 1:
        raise _NoValue(f"{subject} depends on a dropout mask; check what holds for every mask")
    return texts.pop()


def _filled(text: str, values: Mapping[Blank, str]) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    laid_out: dict[Blank, str] = {}
    line, done = "", 0
    for blank in sorted(values, key=lambda blank: blank.start):
        line = (line + text[done : blank.start]).rpartition("\n")[2]
        if line.endswith(":"):
            line += " "
        value = wrapped(values[blank], line)
        laid_out[blank] = value.replace("\n", newline)
        line, done = line + value, blank.end
    return fill_blanks(text, laid_out)


def _misfits(text: str, file: Path, names: set[str]) -> Iterator[LoadError]:
    """A value from f64 may be out of a narrower dtype's reach, or stand beside a wrong one."""
    cases, blanks = load_with_blanks(text, file)
    complete = names.difference(blank.case for blank in blanks)
    for case in (case for case in cases if case.name in complete):
        for variant in value_variants(case):
            if cause := disagreement(case, variant):
                cause = f"{case.name}[{variant.name}] is recorded, but fails on the oracle: {cause}"
                yield LoadError(cause, file=str(file), line=case.line)
                break
