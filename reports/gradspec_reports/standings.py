"""What the page's tables hold: each backend's scores, and each workload's timings."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from gradspec.harness.results import Estimate, Result, Run
from gradspec.harness.scores import Score, by_area, gaps, score, split_ops
from gradspec_reports import slowdowns
from gradspec_reports.changes import breakage, by_key
from gradspec_reports.history import Entry, Series, Summary

TREND_RUNS = 365


@dataclass(frozen=True)
class Standing:
    label: str
    run: Run
    broken: str | None
    values: Score
    ops: Score
    areas: dict[str, Score]
    unexpected: int
    gaps: list[tuple[str, int, int]]
    emulations: list[tuple[str, int]]
    tolerances: list[tuple[str, int]]
    past: list[Summary]
    """Its sound runs, for the trend."""


@dataclass(frozen=True)
class Timed:
    """One backend on one workload."""

    label: str
    run: Run
    result: Result
    trend: list[Estimate]
    judged: slowdowns.Judgement | None


@dataclass
class Workload:
    key: str
    about: str
    rows: list[Timed] = field(default_factory=list)

    @property
    def ratios(self) -> dict[str, Estimate]:
        return {row.label: row.trend[-1] for row in self.rows if row.trend}


def standings(series: Mapping[Series, Sequence[Entry]]) -> list[Standing]:
    return [_standing(entries) for entries in _of_kind(series, "conformance")]


def workloads(series: Mapping[Series, Sequence[Entry]]) -> list[Workload]:
    found: dict[str, Workload] = {}
    for entries in _of_kind(series, "benchmarks"):
        summaries, run = [entry.summary for entry in entries], entries[-1].load()
        for key, result in by_key(run).items():
            like = slowdowns.like_runs(summaries, key) if key in summaries[-1].timings else []
            timings = [summary.timings[key] for summary in like]
            trend = [timing.ratio for timing in timings[-TREND_RUNS:]]
            judged = slowdowns.judge(timings) if timings else None
            row = Timed(summaries[-1].label, run, result, trend, judged)
            found.setdefault(key, Workload(key, result.about)).rows.append(row)
    return list(found.values())


def _of_kind(series: Mapping[Series, Sequence[Entry]], kind: str) -> Iterator[Sequence[Entry]]:
    return (entries for key, entries in series.items() if key.kind == kind)


def _standing(entries: Sequence[Entry]) -> Standing:
    summary, run = entries[-1].summary, entries[-1].load()
    values, ops = split_ops(run.results)
    passes = [result for result in run.results if result.status == "passed"]
    emulations = Counter(f"{name}: {how}" for r in passes for name, how in r.emulations.items())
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
        sum(bool(result.unexpected) for result in run.results),
        gaps(run),
        emulations.most_common(),
        tolerances.most_common(),
        past[-TREND_RUNS:],
    )
