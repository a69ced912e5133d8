"""Writes the score tables of docs/engines.md from the results of `make test-backends`."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from generated import DOCS, fill, table

from gradspec.results.records import LEVELS, Run, read_results
from gradspec.results.scores import Score, by_area, by_level, score, split_ops
from gradspec.suite import strict_rules

FAILURES = ("error", "crashed", "timeout")


def tables(runs: Sequence[Run]) -> Iterator[str]:
    widest = max(runs, key=lambda run: run.selected)
    values, ops = split_ops(widest.results)
    yield (
        f"Suite {widest.suite.version} (`{widest.suite.hash}`), with {len(values):,} value items "
        f"and {len(ops)} `ops` items, on {widest.environment.machine} CPU. A row with fewer items "
        "is of a sample.\n"
    )
    levels = (f"{level} passed" for level in LEVELS)
    yield table(
        ("Engine", "Items", "silently wrong: core", "strict", *levels, "`ops` passed"),
        map(level_row, runs),
    )
    yield "What became of the value items. `wrong` includes an expected error that did not come.\n"
    passes = "passed natively", "by emulation", "on the reference's autodiff"
    yield table(("Engine", *passes, "wrong", *FAILURES, "unsupported"), map(status_row, runs))
    yield (
        "Value items passed in each area. In brackets, how many of those rest on an emulation, "
        "and after a `+` how many on the reference's autodiff.\n"
    )
    areas = [by_area(split_ops(run.results)[0]) for run in runs]
    yield table(
        ("Area", "Items", *map(title, runs)),
        (
            (area, whole.total, *(area_cell(scores.get(area), whole) for scores in areas))
            for area, whole in by_area(values).items()
        ),
    )


def title(run: Run) -> str:
    options = (f"`{name}={value}`" for name, value in run.backend.options.items())
    return " ".join([run.backend.name, run.backend.version, *options])


def level_row(run: Run) -> tuple[object, ...]:
    values, ops = split_ops(run.results)
    levels = [by_level(values).get(level, score([])) for level in LEVELS]
    passed = (f"{each.passed} of {each.total}" for each in (*levels, score(ops)))
    return title(run), len(values), *(each.silently_wrong for each in levels), *passed


def status_row(run: Run) -> tuple[object, ...]:
    total = score(split_ops(run.results)[0])
    others = (total.counts[status] for status in ("wrong", *FAILURES, "unsupported"))
    return title(run), total.native, total.emulated, total.autodiff, *others


def area_cell(part: Score | None, whole: Score) -> str:
    if part is None:
        return "not run"
    passed = str(part.passed) if part.total == whole.total else f"{part.passed} of {part.total}"
    helped = f"{part.emulated}+{part.autodiff}" if part.autodiff else str(part.emulated)
    return f"{passed} ({helped})"


def with_present_levels(run: Run) -> Run:
    """A rule's level is no part of the suite's hash, so it may have moved since the run."""
    results = tuple(
        result.model_copy(
            update={"level": "core" if strict_rules().keys().isdisjoint(result.rules) else "strict"}
        )
        for result in run.results
    )
    return run.model_copy(update={"results": results})


if __name__ == "__main__":
    runs = [with_present_levels(read_results(Path(argument))) for argument in sys.argv[1:]]
    if len({run.suite.hash for run in runs}) != 1 or not all(run.complete for run in runs):
        raise SystemExit("needs the results files of complete runs of one suite")
    fill(DOCS / "engines.md", scores=tables(runs))
