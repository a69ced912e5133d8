"""Decides which results fail a run."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from gradspec.expectations.file import NAMES, Corruption, ExpectationsFile, Known
from gradspec.expectations.patterns import Pattern, is_glob, matches
from gradspec.results.records import BackendRecord, Item, Result, ToleranceOverride
from gradspec.worker.job import START_UP


class Gate:
    """Decides which results fail a run. Without a file, every failure does and no decline does."""

    def __init__(self, file: ExpectationsFile | None, backend: BackendRecord) -> None:
        self.file = file
        self.known = [e for e in (file.known if file else ()) if e.when.holds_for(backend)]
        self.overrides = [e for e in (file.tolerances if file else ()) if e.when.holds_for(backend)]
        corruptions = file.corrupts_process if file else ()
        self.corruptions = [entry for entry in corruptions if entry.when.holds_for(backend)]
        # Most patterns name one case, and a long file must not slow every item down.
        self._by_name: dict[str, set[int]] = {}
        for index, entry in enumerate(self.known):
            names = [Pattern.parse(text).name for text in entry.cases]
            for name in ["*"] if entry.features or any(map(is_glob, names)) else names:
                self._by_name.setdefault(name, set()).add(index)

    def tolerance(self, item: Item) -> ToleranceOverride | None:
        """The last override that selects the item."""
        for entry in reversed(self.overrides):
            if item.variant != "ops" and entry.selects(item):
                return ToleranceOverride(rtol=entry.rtol, atol=entry.atol, reason=entry.reason)
        return None

    def entries(self, item: Item) -> list[Known]:
        indices = self._by_name.get("*", set()) | self._by_name.get(item.name, set())
        return [self.known[i] for i in sorted(indices) if self.known[i].selects(item)]

    def admitting(self, result: Result) -> Known | None:
        return next((entry for entry in self.entries(result) if entry.admits(result)), None)

    def corruption(self, item: Item) -> Corruption | None:
        """The entry by which the item may fail in a used worker otherwise than it does alone."""
        return next((entry for entry in self.corruptions if entry.when.holds_in(item)), None)

    def apply(self, result: Result, *, recorded: bool = True) -> Result:
        """The result with `known`, `new` and `unexpected` filled in.

        `recorded` is false for a case that the file's author cannot have seen, so that being
        unlisted does not mean that it used to run.
        """
        ruling = self._rule(result, recorded)
        if "unexpected" in ruling and result.otherwise_alone:
            is_expected_alone = "unexpected" not in self._rule(result.by_itself(), recorded)
            if is_expected_alone and (corruption := self.corruption(result)):
                ruling = {"known": corruption.reason}
            else:
                ruling = {"unexpected": f"{ruling['unexpected']} ({result.otherwise_alone})"}
        return result.model_copy(update={"known": None, "new": False, "unexpected": None, **ruling})

    def _rule(self, result: Result, recorded: bool) -> dict[str, Any]:
        if met := self.admitting(result):
            return {"known": met.reason}
        if self.file and result.since > self.file.suite and result.phase != START_UP:
            return {"new": True}
        entries = self.entries(result)
        if similar := next((entry for entry in entries if entry.admits_outcome(result)), None):
            pinned = " or ".join(f"'{symptom}'" for symptom in similar.symptoms_of(result))
            listed = f"listed with {pinned} ({similar.reason})"
            return {"unexpected": f"{result.status} with '{result.symptom}', but {listed}"}
        if entries:
            prefix = "unexpected pass" if result.status == "passed" else result.outcome
            listed = f"listed as {entries[0].describe()} ({entries[0].reason})"
            return {"unexpected": f"{prefix}, but {listed}"}
        if result.status == "unsupported":
            held = self.file is not None and recorded
            return {"unexpected": "unsupported, but expected to run"} if held else {}
        return {} if result.status == "passed" else {"unexpected": result.outcome}

    def stale(self, results: Iterable[Result], absent: Iterable[tuple[str, str]]) -> Iterator[str]:
        """Unknown features, and patterns that match neither a result nor an absent (path, name)."""
        results, absent = list(results), list(absent)
        keys = {key for result in results for key in (result.name, result.key)}
        for entry in (*self.known, *self.overrides):
            yield from (f"{name} ({entry.reason})" for name in entry.features if name not in NAMES)
            for text in entry.cases:
                if text in keys or any(matches(text, result) for result in results):
                    continue
                if not any(Pattern.parse(text).covers(*case) for case in absent):
                    yield f"{text} ({entry.reason})"
