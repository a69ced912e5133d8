"""Follows each item through a series of runs, so that no failure is lost between two of them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

from gradspec.results.records import Coverage, Result, Run
from gradspec_reports.history import Entry, OpenFailure, Summary

LOOKBACK = 30
"""How many runs are unpacked, at most, in search of an item's past."""


def breakage(summary: Summary) -> str | None:
    """Why the run says little about the engine, if so."""
    run = summary.head
    if run.error or not run.complete:
        return run.error or "the run did not finish"
    if not run.selected:
        return "no item was selected"
    # An engine may decline every workload; it may not get them all wrong.
    attempted = summary.total - (summary.declined if run.kind == "benchmarks" else 0)
    if attempted and not summary.passed:
        return "nothing passed"
    return None


def by_key(run: Run) -> dict[str, Result]:
    """The results by key; or by id, where cases in two files share a name."""
    counts = Counter(result.key for result in run.results)
    return {(r.key if counts[r.key] == 1 else r.id): r for r in run.results}


def comparable(earlier: Sequence[Entry]) -> Sequence[Entry]:
    """The runs to compare with: those that were not broken, if there are any."""
    return [entry for entry in earlier if not breakage(entry.summary)] or earlier


def has_past(earlier: Sequence[Entry]) -> bool:
    """Whether an item that these runs lack is new, and not one that they never reached."""
    return any(entry.summary.head.complete for entry in comparable(earlier))


def last_results(earlier: Sequence[Entry], last: Entry) -> dict[str, Result]:
    """For each item of `last`, its own latest result before, even if some runs left it out."""
    wanted = by_key(last.load())
    found: dict[str, Result] = {}
    for entry in reversed(comparable(earlier)[-LOOKBACK:]):
        run = entry.load()
        known = by_key(run) | {result.id: result for result in run.results}
        for key in wanted.keys() - found.keys():
            if result := known.get(wanted[key].id) or known.get(key):
                found[key] = result
        # What a run with the same selection lacked did not exist yet.
        is_alike = entry.summary.selection == last.summary.selection
        if len(found) == len(wanted) or (run.complete and is_alike):
            break
    return found


def is_unlisted_failure(result: Result) -> bool:
    return result.status != "passed" and not result.known


def is_new_failure(was: Result | None, now: Result) -> bool:
    """Whether an item has got worse, in a way that the expectations do not admit."""
    if not is_unlisted_failure(now):
        return False
    if was is None:
        return bool(now.unexpected)
    if was.status == "passed":
        # An engine may well decline what a case has newly come to use.
        return was.digest == now.digest or now.status != "unsupported" or bool(now.unexpected)
    differs = was.digest != now.digest or fails_differently(was, now)
    return differs and bool(now.unexpected) and not was.unexpected


def fails_differently(was: Result, now: Result) -> bool:
    """Older results have no symptom, and then only the status tells."""
    has_other_symptom = bool(was.symptom and now.symptom) and was.symptom != now.symptom
    return was.status != now.status or has_other_symptom


def open_failures(entries: Sequence[Entry]) -> dict[str, OpenFailure]:
    """The new failures of the series that are neither fixed nor listed after its last run."""
    stored = [i for i, entry in enumerate(entries) if entry.summary.open_failures is not None]
    start = max([0, len(entries) - LOOKBACK, *stored])
    failures = dict(entries[start].summary.open_failures or {}) if entries else {}
    for index in range(start + 1, len(entries)):
        failures = carried_on(failures, entries[:index], entries[index])
    return failures


def carried_on(
    failures: Mapping[str, OpenFailure], earlier: Sequence[Entry], last: Entry
) -> dict[str, OpenFailure]:
    """The failures that are open after `last`, given those that were before it."""
    summary, results = last.summary, by_key(last.load())
    before = last_results(earlier, last)
    knows_past = has_past(earlier)
    keys = {result.id: key for key, result in results.items()}
    known = {keys.get(failure.id, key): failure for key, failure in failures.items()}
    after = {k: f for k, f in known.items() if k not in results and not _is_removed(f, summary)}
    for key, now in results.items():
        is_new = (knows_past or key in before) and is_new_failure(before.get(key), now)
        if is_new or (key in known and is_unlisted_failure(now)):
            after[key] = _opened(now, summary, known.get(key))
    return {**(summary.open_failures or {}), **after}


def with_open_failures(earlier: Sequence[Entry], last: Entry) -> Entry:
    """A nightly's entry, which stores its open failures so that no later night works them out.

    Being there from the first night excuses a failure only if there is no file to list it in, and
    never if it depends on the cases that ran before it.
    """
    failures = carried_on(open_failures(earlier), earlier, last)
    has_file = last.summary.head.expectations is not None
    for key, result in by_key(last.load()).items():
        if result.unexpected and result.status != "passed" and (has_file or result.otherwise_alone):
            failures.setdefault(key, _opened(result, last.summary, None))
    return Entry(last.summary.model_copy(update={"open_failures": failures}), last.load)


def _opened(result: Result, summary: Summary, known: OpenFailure | None) -> OpenFailure:
    since = known.since if known else summary.head.started
    return OpenFailure(id=result.id, since=since, selection=summary.selection)


def _is_removed(failure: OpenFailure, summary: Summary) -> bool:
    """Whether an item that the run lacks is gone, and not just left out this time."""
    in_whole_suite = summary.head.seen is Coverage.SUITE and failure.id.startswith("cases/")
    return in_whole_suite or (not breakage(summary) and failure.selection == summary.selection)
