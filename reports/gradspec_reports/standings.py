"""What the page's tables hold: each backend's scores, and each workload's timings."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from gradspec.results.records import Estimate, Level, Result, Run
from gradspec.results.scores import Score, by_area, by_level, gaps, score, split_ops
from gradspec_reports import slowdowns
from gradspec_reports.history import Entry, Series, Summary, short_name
from gradspec_reports.regressions import breakage, by_key

SCORE_TREND_RUNS, RATIO_TREND_RUNS = 365, 90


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
    gaps: list[tuple[str, int, int]]
    emulations: list[tuple[str, int]]
    tolerances: list[tuple[str, int]]
    past: list[Summary]
    """Its sound runs, for the trend."""


@dataclass(frozen=True)
class Timed:
    """One backend on one workload."""

    baseline: str | None
    result: Result
    trend: list[Estimate]
    judged: slowdowns.Judgement | None


@dataclass
class Workload:
    key: str
    about: str
    rows: dict[str, Timed] = field(default_factory=dict)

    def ratios(self, baseline: str | None) -> dict[str, Estimate]:
        rows = self.rows.items()
        return {
            label: row.trend[-1] for label, row in rows if row.trend and row.baseline == baseline
        }


def standings(series: Mapping[Series, Sequence[Entry]]) -> list[Standing]:
    return [_standing(entries) for entries in _of_kind(series, "conformance")]


def baselines(series: Mapping[Series, Sequence[Entry]]) -> dict[str, str | None]:
    """What each backend is timed against. Those with the commonest baseline come first, for only
    their ratios can be read side by side."""
    heads = {e[-1].summary.label: e[-1].summary.head for e in _of_kind(series, "benchmarks")}
    found = {k: short_name(run.baseline.name) if run.baseline else None for k, run in heads.items()}
    counts = Counter(filter(None, found.values()))
    return dict(sorted(found.items(), key=lambda item: (-counts[item[1] or ""], item[1] or "")))


def workloads(series: Mapping[Series, Sequence[Entry]]) -> list[Workload]:
    found: dict[str, Workload] = {}
    for label, baseline in baselines(series).items():
        entries = series[Series(label, "benchmarks")]
        summaries, run = [entry.summary for entry in entries], entries[-1].load()
        for key, result in by_key(run).items():
            like = slowdowns.like_runs(summaries, key) if key in summaries[-1].timings else []
            timings = [summary.timings[key] for summary in like]
            trend = [timing.ratio for timing in timings[-RATIO_TREND_RUNS:]]
            judged = slowdowns.judge(timings) if timings else None
            workload = found.setdefault(key, Workload(key, result.about))
            workload.rows[label] = Timed(baseline, result, trend, judged)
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
        by_level(values),
        sum(bool(result.unexpected) for result in run.results),
        gaps(run),
        emulations.most_common(),
        tolerances.most_common(),
        past[-SCORE_TREND_RUNS:],
    )
