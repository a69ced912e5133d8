"""Each workload's timings on every backend, brought to one scale."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gradspec.results.records import BackendRecord, Estimate, Result
from gradspec_reports import slowdowns
from gradspec_reports.history import Entry, Series, short_name
from gradspec_reports.regressions import by_key

TREND_RUNS = 90
ONE = Estimate(value=1, low=1, high=1)


class Engine(NamedTuple):
    """What makes the baseline of one run the same thing as the backend of another."""

    name: str
    version: str
    device: str
    options: tuple[tuple[str, str], ...]

    @staticmethod
    def of(record: BackendRecord) -> Engine:
        options = tuple(sorted(record.options.items()))
        return Engine(short_name(record.name), record.version, record.device, options)


@dataclass(frozen=True)
class Timed:
    """One backend on one workload."""

    engine: Engine
    baseline: Engine | None
    result: Result
    trend: list[Estimate]
    """Its ratios over its own baseline, which are what slow-downs are judged by."""
    judged: slowdowns.Judgement | None


@dataclass
class Workload:
    key: str
    about: str
    unit: Engine | None
    rows: dict[str, Timed] = field(default_factory=dict)

    def scale(self) -> dict[str, Estimate]:
        """By label, each step's time over the unit's, for those that a chain of baselines links
        to the unit. The unit is among them even if it only ran as a baseline."""
        if self.unit is None:
            return {}
        links = {label: row for label, row in self.rows.items() if row.trend and row.baseline}
        placed = {self.unit: ONE}
        for _ in links:  # No chain is longer than all the links together.
            for row in links.values():
                if row.baseline in placed:
                    placed.setdefault(row.engine, _product(row.trend[-1], placed[row.baseline]))
                elif row.baseline and row.engine in placed:
                    placed[row.baseline] = _product(_inverse(row.trend[-1]), placed[row.engine])
        scale = {label: placed[row.engine] for label, row in links.items() if row.engine in placed}
        if scale and all(links[label].engine != self.unit for label in scale):
            scale.setdefault(self.unit.name, ONE)
        return scale

    def fastest(self) -> list[str]:
        """The label with the least time, and then any whose interval overlaps that one's."""
        ranked = sorted(self.scale().items(), key=lambda item: item[1].value)
        return [label for label, ratio in ranked if ratio.low <= ranked[0][1].high]


@dataclass(frozen=True)
class Speeds:
    unit: Engine | None
    """The commonest baseline, whose time counts as 1."""
    labels: list[str]
    workloads: list[Workload]


def speeds(series: Mapping[Series, Sequence[Entry]]) -> Speeds:
    timed = {key.label: entries for key, entries in series.items() if key.kind == "benchmarks"}
    heads = [entries[-1].summary.head for entries in timed.values()]
    counts = Counter(Engine.of(head.baseline) for head in heads if head.baseline)
    # Of equally common baselines, one that has a row of its own is the more telling.
    listed = {Engine.of(head.backend) for head in heads}
    unit = max(counts, key=lambda engine: (counts[engine], engine in listed), default=None)
    workloads: dict[str, Workload] = {}
    for label, entries in timed.items():
        for key, result in by_key(entries[-1].load()).items():
            workload = workloads.setdefault(key, Workload(key, result.about, unit))
            workload.rows[label] = _timed(entries, key, result)
    return Speeds(unit, list(timed), list(workloads.values()))


def _timed(entries: Sequence[Entry], key: str, result: Result) -> Timed:
    summaries = [entry.summary for entry in entries]
    like = slowdowns.like_runs(summaries, key) if key in summaries[-1].timings else []
    timings = [summary.timings[key] for summary in like]
    head = summaries[-1].head
    return Timed(
        Engine.of(head.backend),
        Engine.of(head.baseline) if head.baseline else None,
        result,
        [timing.ratio for timing in timings[-TREND_RUNS:]],
        slowdowns.judge(timings) if timings else None,
    )


def _product(a: Estimate, b: Estimate) -> Estimate:
    return Estimate(value=a.value * b.value, low=a.low * b.low, high=a.high * b.high)


def _inverse(ratio: Estimate) -> Estimate:
    return Estimate(value=1 / ratio.value, low=1 / ratio.high, high=1 / ratio.low)
