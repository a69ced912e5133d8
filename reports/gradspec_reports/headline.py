"""The first thing that the site says."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from gradspec.results.records import Run
from gradspec.text import counted
from gradspec_reports.changes import Comparison, verdict
from gradspec_reports.history import Series
from gradspec_reports.units import moment


@dataclass(frozen=True)
class Headline:
    tone: str
    title: str
    remarks: list[str]


def headline(
    comparisons: Sequence[Comparison], runs: Mapping[Series, Run], left_out: Collection[Series]
) -> Headline:
    """The latest night's news. What did not run has none, and is named for that."""
    fresh = [each for each in comparisons if each.series not in left_out]
    news = _news(fresh, (runs[each.series] for each in fresh))
    absent = [
        f"{each.title} (last run {moment(each.new.head.started)}"
        + (", and red then)" if each.regressed else ")")
        for each in comparisons
        if each.series in left_out
    ]
    if not absent:
        return news
    remarks = [*news.remarks, f"Not run this time: {', '.join(absent)}."]
    return replace(news, tone="bad" if news.tone == "bad" else "warn", remarks=remarks)


def _news(comparisons: Sequence[Comparison], runs: Iterable[Run]) -> Headline:
    """What changed; or, with no earlier run, how this one stands against its expectations."""
    count = sum(bool(result.unexpected) for run in runs for result in run.results)
    unexpected = counted(count, "unexpected result") if count else "No unexpected results"
    regressed = any(each.regressed for each in comparisons)
    earlier = [each.old.head.started for each in comparisons if each.old]
    if not earlier and not regressed:
        remark = "There is no earlier run to compare with."
        return Headline("bad" if count else "good", unexpected, [remark])

    labels = dict.fromkeys(each.new.label for each in comparisons)
    eventful = {each.new.label for each in comparisons if each.changes or not each.old}
    unchanged = [label for label in labels if label not in eventful]
    first = [each.title for each in comparisons if not each.old]
    remarks = [f"Since {moment(min(earlier))}."] if earlier else []
    if unchanged:
        remarks.append(f"Unchanged: {', '.join(unchanged) if eventful else 'all'}.")
    if first and earlier:
        remarks.append(f"First run: {', '.join(first)}.")
    if count:
        remarks.append(f"{unexpected} in all.")
    tone = "bad" if regressed else "warn" if count else "good"
    return Headline(tone, verdict(comparisons), remarks)
