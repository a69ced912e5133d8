"""Where each backend stands after its last run of the suite."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gradspec.results.causes import Cause, causes, is_failure
from gradspec.results.records import Level, Run
from gradspec.results.scores import Score, by_area, by_level, emulations, gaps, score, split_ops
from gradspec_reports.history import Entry, Series, Summary
from gradspec_reports.regressions import breakage

TREND_RUNS = 365


@dataclass(frozen=True)
class Standing:
    label: str
    run: Run
    broken: str | None
    values: Score
    ops: Score
    areas: dict[str, Score]
    levels: dict[Level, Score]
    unexpected: int
    causes: dict[str, Cause]
    gaps: list[tuple[str, int, int]]
    emulations: list[tuple[str, int]]
    tolerances: list[tuple[str, int]]
    past: list[Summary]
    """Its sound runs, for the trend."""


def standings(series: Mapping[Series, Sequence[Entry]]) -> list[Standing]:
    return [_standing(entries) for key, entries in series.items() if key.kind == "conformance"]


def named_causes(run: Run) -> dict[str, Cause]:
    """The largest first, each under a name by which a link can find it on another night."""
    found = causes(filter(is_failure, run.results), among=run.results)
    return {
        f"{cause.title}, in {cause.site}" if cause.site and not cause.known else cause.title: cause
        for cause in found
    }


def _standing(entries: Sequence[Entry]) -> Standing:
    summary, run = entries[-1].summary, entries[-1].load()
    values, ops = split_ops(run.results)
    passes = [result for result in run.results if result.status == "passed"]
    tolerances = Counter(
        f"rtol {t.rtol:g}, atol {t.atol:g}: {t.reason}" for r in passes if (t := r.tolerance)
    )
    past = [e.summary for e in entries if e.summary.total and not breakage(e.summary)]
    return Standing(
        summary.label,
        run,
        breakage(summary),
        score(values),
        score(ops),
        by_area(values),
        by_level(values),
        sum(bool(result.unexpected) for result in run.results),
        named_causes(run),
        gaps(run),
        emulations(run),
        tolerances.most_common(),
        past[-TREND_RUNS:],
    )
