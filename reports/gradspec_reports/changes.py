"""What changed in the last run of a series. The terminal, Markdown and the site all show this."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from statistics import median

from gradspec.results.causes import Cause, causes
from gradspec.results.records import Coverage, Result, Run
from gradspec.text import counted
from gradspec_reports import slowdowns
from gradspec_reports.history import Entry, Series, Summary
from gradspec_reports.regressions import (
    breakage,
    by_key,
    carried_on,
    comparable,
    fails_differently,
    has_past,
    last_results,
    open_failures,
)
from gradspec_reports.units import duration, moment, times


class Kind(Enum):
    """In order of urgency, each with its name for one and for several. The bad ones gate."""

    BROKEN = "broken run", "broken runs", "bad"
    NEW_FAILURE = "new failure", "new failures", "bad"
    STILL_FAILING = "item is still failing", "items are still failing", "bad"
    SLOWER = "slow-down", "slow-downs", "bad"
    ACCEPTED = "new known failure", "new known failures", "warn"
    OTHER_FAILURE = "item fails differently", "items fail differently", "warn"
    STILL_SLOWER = "workload is still slower", "workloads are still slower", "warn"
    LOOSENED = "pass by a looser tolerance", "passes by a looser tolerance", "warn"
    FIXED = "fix", "fixes", "good"
    FASTER = "speed-up", "speed-ups", "good"
    CHANGED = "changed item", "changed items", "plain"
    ADDED = "added item", "added items", "plain"
    REMOVED = "removed item", "removed items", "plain"

    def __init__(self, one: str, several: str, tone: str) -> None:
        self.one, self.several, self.tone = one, several, tone

    def counted(self, count: int) -> str:
        return f"{count} {self.one if count == 1 else self.several}"


@dataclass(frozen=True)
class Change:
    kind: Kind
    key: str
    """The item; empty if the change is to the whole run."""
    detail: str
    failing: bool = False


@dataclass(frozen=True)
class Comparison:
    new: Summary
    old: Summary | None
    changes: Sequence[Change]
    notes: Sequence[str]
    results: Sequence[Result] = ()
    """Those of the new run."""

    @property
    def series(self) -> Series:
        return Series(self.new.label, self.new.head.kind)

    @property
    def title(self) -> str:
        is_timed = self.new.head.kind == "benchmarks"
        return f"{self.new.label} benchmarks" if is_timed else self.new.label

    @property
    def regressed(self) -> bool:
        return any(change.kind.tone == "bad" for change in self.changes)

    def groups(self) -> Iterator[tuple[Kind, str, list[Change]]]:
        """The changes by kind, each kind with a heading, and with failing items first."""
        for kind in Kind:
            group = sorted((c for c in self.changes if c.kind is kind), key=lambda c: not c.failing)
            heading = kind.counted(len(group))
            if kind.tone == "plain" and (failing := sum(change.failing for change in group)):
                heading += f", {failing} not passing"
            if group:
                yield kind, heading, group

    def causes(self, changes: Iterable[Change]) -> list[Cause]:
        """Those of the changed items that fail in the new run, by likely cause."""
        keys = {change.key for change in changes if change.failing}
        return causes((result for result in self.results if result.key in keys), self.results)


def compare(entries: Sequence[Entry]) -> Comparison:
    """Each item of the last entry against its own last result, and its ratios against all."""
    *earlier, last = entries
    before = comparable(earlier)[-1] if earlier else None
    new, changes, notes = last.summary, [], []
    if cause := breakage(new):
        changes.append(Change(Kind.BROKEN, "", cause))
    elif earlier and breakage(earlier[-1].summary):
        notes.append("it was broken, and runs again")
    items = {change.key: change for change in _item_changes(earlier, last)}
    if before and new.head.complete and new.head.selected:
        gone = by_key(before.load()).keys() - by_key(last.load()).keys()
        if new.selection == before.summary.selection or new.head.seen is Coverage.SUITE:
            items = _removals(before.load(), gone) | items
        elif gone:
            notes.append(f"{counted(len(gone), 'item')} of the run before did not run")
    changes += items.values()
    if before:
        notes += _backend_notes(before.summary.head, new.head)
        summaries = [entry.summary for entry in entries]
        changes += speed_changes(summaries)
        notes += _unjudged(summaries, last.load())
    return Comparison(new, before.summary if before else None, changes, notes, last.load().results)


def verdict(comparisons: Iterable[Comparison]) -> str:
    """One sentence for all of them."""
    comparisons = list(comparisons)
    counts = Counter(change.kind for each in comparisons for change in each.changes)
    bad, good = (
        ", ".join(kind.counted(counts[kind]) for kind in Kind if counts[kind] and kind.tone == tone)
        for tone in ("bad", "good")
    )
    if not bad and not any(each.old for each in comparisons):
        return "No earlier run to compare with"
    # Added and changed items that fail as expected are no regressions, but must not go unsaid.
    unproven = sum(c.failing and c.kind.tone == "plain" for e in comparisons for c in e.changes)
    caveat = f"{counted(unproven, 'added or changed item')} not passing" if unproven else ""
    return "; ".join(filter(None, [bad or "No regressions", good, caveat]))


def speed_changes(summaries: Sequence[Summary]) -> Iterator[Change]:
    for key in summaries[-1].timings:
        timings = [summary.timings[key] for summary in slowdowns.like_runs(summaries, key)]
        if (judged := slowdowns.judge(timings)) is None:
            continue
        old_news = slowdowns.is_old_news(timings)
        if judged.slower:
            yield Change(Kind.STILL_SLOWER if old_news else Kind.SLOWER, key, _speed(judged))
        elif judged.faster and not old_news:
            yield Change(Kind.FASTER, key, _speed(judged))


def _item_changes(earlier: Sequence[Entry], last: Entry) -> Iterator[Change]:
    before, after = last_results(earlier, last), by_key(last.load())
    were_open = open_failures(earlier)
    are_open = carried_on(were_open, earlier, last)
    knows_past = has_past(earlier)
    for key, now in after.items():
        was = before.get(key)
        if key in are_open and key in were_open:
            detail = f"since {moment(are_open[key].since)}, {_detail(None, now)}"
            yield Change(Kind.STILL_FAILING, key, detail, failing=True)
        elif key in are_open:
            yield Change(Kind.NEW_FAILURE, key, _detail(was, now), failing=True)
        elif (was or knows_past) and (kind := _harmless_change(was, now)):
            loosening = now.tolerance.reason if now.tolerance else None
            cause = {Kind.ACCEPTED: now.known, Kind.LOOSENED: loosening}.get(kind)
            yield Change(kind, key, _detail(was, now, cause), now.status != "passed")
    if not breakage(last.summary):
        for key in sorted(are_open.keys() - after.keys()):
            detail = f"since {moment(are_open[key].since)}, and left out of this run"
            yield Change(Kind.STILL_FAILING, key, detail, failing=True)


def _harmless_change(was: Result | None, now: Result) -> Kind | None:
    """What became of an item that is no open failure."""
    if was is None:
        return Kind.ADDED
    if was.digest != now.digest:
        return Kind.CHANGED
    if not fails_differently(was, now):
        return None
    if now.status == "passed":
        return Kind.FIXED if now.tolerance in (None, was.tolerance) else Kind.LOOSENED
    return Kind.ACCEPTED if was.status == "passed" else Kind.OTHER_FAILURE


def _detail(was: Result | None, now: Result, cause: str | None = None) -> str:
    if was and was.status == now.status and fails_differently(was, now):
        return f"{now.status}: {was.symptom} → {now.symptom}"
    step = f"{was.status} → {now.outcome}" if was else now.outcome
    if now.otherwise_alone:
        step += f" ({now.otherwise_alone})"
    return ": ".join(filter(None, [step, cause or now.headline]))


def _removals(old: Run, keys: Collection[str]) -> dict[str, Change]:
    gone = {key: result for key, result in by_key(old).items() if key in keys}
    return {key: Change(Kind.REMOVED, key, f"was {was.status}") for key, was in gone.items()}


def _speed(judged: slowdowns.Judgement) -> str:
    now, earlier = judged.now, judged.earlier
    step, base = median(t.step for t in earlier), median(t.baseline_step for t in earlier)
    return (
        f"{judged.factor - 1:+.0%}: ratio {times(judged.usual)} → {times(now.ratio.value)}; "
        f"noise explains {judged.limit - 1:.0%}, by {counted(len(earlier), 'earlier run')}; "
        f"step {duration(step)} → {duration(now.step)}, "
        f"baseline {duration(base)} → {duration(now.baseline_step)}"
    )


def _backend_notes(old: Run, new: Run) -> Iterator[str]:
    if new.error or old.error:  # A backend that did not start does not know its version.
        return
    for aspect in ("name", "version", "device", "options"):
        if (was := getattr(old.backend, aspect)) != (now := getattr(new.backend, aspect)):
            yield f"{aspect} {was} → {now}"


def _unjudged(summaries: Sequence[Summary], run: Run) -> Iterator[str]:
    """Notes on the timings that had nothing to be compared with, lest they seem unchanged."""
    before = next((s.head for s in reversed(summaries[:-1]) if s.timings), None)
    was, now = slowdowns.conditions(before or run), slowdowns.conditions(run)
    differing = " and ".join(aspect for aspect in now if was[aspect] != now[aspect])
    causes: Counter[str] = Counter()
    for result in run.results:
        if result.benchmark and result.key not in summaries[-1].timings:
            causes[result.benchmark.no_ratio or "there is no ratio"] += 1
        elif result.benchmark and len(slowdowns.like_runs(summaries, result.key)) == 1:
            causes[f"the {differing} changed" if differing else "there is no earlier ratio"] += 1
    for cause, count in causes.items():
        yield f"speed not judged for {counted(count, 'workload')}: {cause}"
