"""The first thing that the site says."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from gradspec.results.records import Run
from gradspec_reports.changes import Comparison, verdict
from gradspec_reports.units import counted, moment


@dataclass(frozen=True)
class Headline:
    tone: str
    title: str
    remarks: list[str]


def headline(comparisons: Sequence[Comparison], runs: Iterable[Run]) -> Headline:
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
