"""Writes the score tables of docs/engines.md from the results of `make test-backends`."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from generated import DOCS, fill, table

from gradspec.results.records import STATUSES, Run, read_results
from gradspec.results.scores import by_area, score, split_ops


def tables(runs: Sequence[Run]) -> Iterator[str]:
    names = [f"{run.backend.name} {run.backend.version}" for run in runs]
    values, ops = zip(*(split_ops(run.results) for run in runs), strict=True)
    totals, counts, areas = map(score, values), map(score, ops), list(map(by_area, values))
    suite, machine = runs[0].suite, runs[0].environment
    yield (
        f"Suite {suite.version} (`{suite.hash}`), with {len(values[0]):,} value items and "
        f"{len(ops[0])} `ops` items, on {machine.machine} CPU.\n"
    )
    yield table(
        ("Engine", "passed natively", "by emulation", *STATUSES[1:], "`ops` passed"),
        (
            (
                name,
                s.passed - s.emulated,
                s.emulated,
                *map(s.counts.__getitem__, STATUSES[1:]),
                n.passed,
            )
            for name, s, n in zip(names, totals, counts, strict=True)
        ),
    )
    yield "Value items passed in each area; in brackets, how many of those rest on an emulation.\n"
    yield table(
        ("Area", "Items", *names),
        (
            (area, first.total, *(f"{s[area].passed} ({s[area].emulated})" for s in areas))
            for area, first in areas[0].items()
        ),
    )


if __name__ == "__main__":
    runs = [read_results(Path(argument)) for argument in sys.argv[1:]]
    extents = {(run.suite.hash, run.selected) for run in runs}
    if len(extents) != 1 or not all(run.complete for run in runs):
        raise SystemExit("needs the results files of complete runs of one suite")
    fill(DOCS / "engines.md", scores=tables(runs))
