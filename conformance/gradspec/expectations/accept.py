"""Makes an expectations file accept finished runs: one, or all those of a matrix."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from gradspec.documents.storage import read_text, write_edited
from gradspec.errors import LoadError
from gradspec.expectations.file import ExpectationsFile, blank_expectations
from gradspec.expectations.gate import Gate
from gradspec.expectations.names import refuse_ambiguous_names
from gradspec.expectations.update import updated_expectations
from gradspec.results.merge import configuration, join_shards
from gradspec.results.records import Coverage, Result, Run
from gradspec.worker.job import START_UP


def accept(path: Path, runs: Sequence[Run]) -> bool:
    """Create or update the file, and say whether it changed."""
    stored = read_text(path) if path.exists() else ""
    text = stored if stored.strip() else blank_expectations(max(r.suite.version for r in runs))
    original = ExpectationsFile.parse(text, path)
    # One run may narrow an entry that an earlier one needs. That one then gets its own back.
    for run in [*runs, *runs[:-1]]:
        text = updated_expectations(text, run, original)
    updated = ExpectationsFile.parse(text, path)
    for run in runs:
        gate = Gate(updated, run.backend)
        ran = (result.by_itself() for result in run.results if result.phase != START_UP)
        if clash := next((result for result in ran if gate.apply(result).unexpected), None):
            raise LoadError(
                f"the runs disagree on {clash.key}, so nothing is written; tell their entries "
                "apart with 'pin: [device, version, options]', or some of those",
                file=str(path),
            )
    if text != stored:
        write_edited(path, text)
    return text != stored


def still_unexpected(path: Path, runs: Sequence[Run]) -> list[Result]:
    """What no update accepts, such as a failure that passes alone."""
    file = ExpectationsFile.parse(read_text(path), path)
    gates = [(Gate(file, run.backend), run) for run in runs]
    judged = (gate.apply(result) for gate, run in gates for result in run.results)
    return [result for result in judged if result.unexpected]


def runs_to_accept(files: Mapping[str, Run], path: Path) -> list[Run]:
    """One run for each configuration: shards are joined, and an item's latest result counts."""
    known = ExpectationsFile.parse(read_text(path), path) if _has_content(path) else None
    for file, run in files.items():
        if not run.complete:
            raise LoadError(
                f"the run did not finish: {run.error or 'items are missing'}", file=file
            )
        if run.nested:
            raise LoadError("expectations record plain runs, and this one is nested", file=file)
        refuse_ambiguous_names(run.results, Gate(known, run.backend), file)
    latest: dict[object, Run] = {}
    for run in sorted(join_shards(files), key=lambda run: run.started):
        earlier = latest.get(configuration(run))
        latest[configuration(run)] = _overlaid(earlier, run) if earlier else run
    return list(latest.values())


def _has_content(path: Path) -> bool:
    return path.exists() and bool(read_text(path).strip())


def _overlaid(earlier: Run, later: Run) -> Run:
    results = {result.key: result for result in (*earlier.results, *later.results)}
    coverages = {earlier.seen, later.seen}
    if earlier.seen is Coverage.SUITE and later.seen is not Coverage.SUITE:
        whole = earlier
    elif later.seen is Coverage.SUITE or Coverage.ITEMS not in coverages:
        whole = later
    else:
        whole = later.model_copy(update={"coverage": Coverage.ITEMS})
    return whole.model_copy(update={"results": tuple(results.values())})
