"""Rewrites an expectations file so that it accepts a run, changing as little of it as it can.

An entry is only ever narrowed by what the run saw, so what it says of other cases, devices and
versions stands, as do the file's reasons, comments and order.
"""

from __future__ import annotations

import copy
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from gradspec.documents.edits import Draft
from gradspec.expectations.file import ExpectationsFile, Known, When
from gradspec.expectations.gate import Coverage, Gate
from gradspec.expectations.patterns import Pattern, is_glob, matches
from gradspec.results.records import Result, Run

FILE = "the expectations file"
UNEXPLAINED = "Not yet explained."
MAX_REASON = 160


def updated_expectations(text: str, run: Run, coverage: Coverage) -> str:
    """The new text; the very same if the file already accepts the run."""
    editor = Editor(text, run, coverage)
    editor.narrow()
    editor.extend()
    if coverage is Coverage.SUITE:
        editor.document["suite"] = max(editor.document["suite"], run.suite.version)
    return editor.text()


class Editor:
    def __init__(self, text: str, run: Run, coverage: Coverage) -> None:
        self.run, self.coverage = run, coverage
        self.file = ExpectationsFile.parse(text, FILE)
        self.gate = Gate(self.file, run.backend)
        self.draft = Draft(text, FILE)
        self.document = self.draft.data
        self.variants: dict[str, list[Result]] = defaultdict(list)
        for result in run.results:
            self.variants[result.name].append(result)

    def text(self) -> str:
        return self.draft.text()

    def narrow(self) -> None:
        """Take out of each entry the items that did not do as it says."""
        contradicting = [r for r in self.run.results if not _admitted(self.gate, r)]
        for index, entry in reversed(list(enumerate(self.file.known))):
            if entry.when.holds_for(self.run.backend):
                written = _list(self.document, "known")
                if any(entry.selects(result) for result in contradicting):
                    self._set_apart(entry, written, index)
                self._narrow(entry, written[index])
                if not written[index].get("cases") and not written[index].get("features"):
                    del written[index]
        _drop_empty(self.document, "known")

    def extend(self) -> None:
        """List each item that did not pass and that no entry admits."""
        file = ExpectationsFile.model_validate(self.document)
        gate = Gate(file, self.run.backend)
        unlisted = [r for r in self.run.results if r.status != "passed" and not _admitted(gate, r)]
        missing = self._missing_features([r for r in unlisted if r.status == "unsupported"])
        for feature, reason in sorted(missing.items()):
            _insert(_list(self._entry("unsupported", reason), "features"), feature)
        groups: dict[tuple[str, str], list[Result]] = defaultdict(list)
        for result in unlisted:
            if result.status != "unsupported" or missing.keys().isdisjoint(result.features):
                groups[result.status, self._reason(result)].append(result)
        for (status, reason), results in sorted(groups.items()):
            cases = _list(self._entry(status, reason), "cases")
            for pattern in self._patterns(results):
                _insert(cases, pattern)

    def _set_apart(self, entry: Known, entries: Any, index: int) -> None:
        """Before an entry changes, its other devices get a copy."""
        written = entries[index]
        own = [d for d in entry.when.device if When(device=[d]).holds_for(self.run.backend)]
        if others := [device for device in entry.when.device if device not in own]:
            entries.insert(index + 1, copy.deepcopy(written))
            for part, devices in (written, own), (entries[index + 1], others):
                part["when"]["device"] = devices[0] if len(devices) == 1 else devices

    def _narrow(self, entry: Known, written: Any) -> None:
        for key, selectors in (("features", entry.features), ("cases", entry.cases)):
            for selector in selectors:
                chosen, seen_whole = self._reach(key, selector)
                chosen = [result for result in chosen if entry.concerns(result)]
                off = [result for result in chosen if not _admitted(self.gate, result)]
                if not off:
                    continue
                rest = entry.model_copy(update={key: [s for s in selectors if s != selector]})
                others = [rest, *(other for other in self.gate.known if other is not entry)]
                needed = [
                    result
                    for result in chosen
                    if entry.admits(result)
                    and not any(other.admits(result) and other.selects(result) for other in others)
                ]
                # Whichever takes fewer lines: name what is still so, or what no longer is.
                replace = seen_whole and (len(off) >= len(needed) or selector in self.variants)
                if replace:
                    _list(written, key).remove(selector)
                for name in self._patterns(needed if replace else off):
                    _insert(_list(written, "cases" if replace else "except"), name)
        if entry.except_ or "except" in written:
            self._prune_exceptions(entry, written)
        _drop_empty(written, "cases", "features", "except")

    def _reach(self, key: str, selector: str) -> tuple[Sequence[Result], bool]:
        """The results that a feature or a pattern selects, and whether it can select no other."""
        if key == "features":
            using = [result for result in self.run.results if selector in result.features]
            return using, self.coverage is Coverage.SUITE
        pattern = Pattern.parse(selector)
        if is_glob(pattern.name):
            return [
                r for r in self.run.results if matches(selector, r)
            ], self.coverage is Coverage.SUITE
        variants = [r for r in self.variants.get(pattern.name, []) if matches(selector, r)]
        return variants, self.coverage >= Coverage.FILES or not is_glob(pattern.variant)

    def _prune_exceptions(self, entry: Known, written: Any) -> None:
        """Drop those that the entry no longer selects anyway, or that do as it says again."""
        selectors = {
            key: list(_items(written, key)) for key in ("cases", "features") if key in written
        }
        wide = entry.model_copy(update={"cases": [], "features": [], "except_": [], **selectors})
        for text in list(_items(written, "except")):
            chosen, whole = self._reach("cases", text)
            if (
                whole
                and chosen
                and not is_glob(text)
                and all(wide.admits(r) or not wide.selects(r) for r in chosen)
            ):
                _list(written, "except").remove(text)

    def _missing_features(self, declined: Sequence[Result]) -> dict[str, str]:
        """Features that explain declines, with reasons: one line in place of hundreds of names."""
        reasons = {name: self.run.backend.unsupported[name] for r in declined for name in r.missing}
        if self.coverage is Coverage.SUITE:
            # A decline at run time counts too, if it names a feature with which nothing ran.
            ran = {f for r in self.run.results if r.status != "unsupported" for f in r.features}
            for result in declined:
                words = set() if result.missing else set(re.findall(r"\w+", result.headline))
                named = words.intersection(result.features) - ran
                if len(named) == 1:
                    reasons.setdefault(named.pop(), result.headline[:MAX_REASON])
        return reasons

    def _reason(self, result: Result) -> str:
        if result.status != "unsupported":
            for entry in self.gate.entries(result):
                if entry.status != ["unsupported"]:
                    return entry.reason
        if result.status in ("wrong", "timeout"):
            return UNEXPLAINED
        return result.headline[:MAX_REASON].strip() or UNEXPLAINED

    def _patterns(self, results: Sequence[Result]) -> list[str]:
        """A case's bare name where that means exactly these items, and their keys otherwise."""
        keys = {result.key for result in results}
        whole = self.coverage >= Coverage.FILES
        return sorted(
            {
                r.name if whole and all(v.key in keys for v in self.variants[r.name]) else r.key
                for r in results
            }
        )

    def _entry(self, status: str, reason: str) -> Any:
        """The entry that says just this, made if need be."""
        entry: dict[str, Any] = {"status": status, "reason": reason or UNEXPLAINED}
        if when := self._pinned():
            entry["when"] = when
        entries = _list(self.document, "known")
        for written in entries:
            if {k: v for k, v in written.items() if k not in ("cases", "features")} == dict(entry):
                return written
        entries.append(entry)
        return entry

    def _pinned(self) -> dict[str, Any]:
        """A new entry's conditions: as the file already words them for this run, if it does."""
        wordings = {
            "device": [e.when.device[0] for e in self.gate.known if len(e.when.device) == 1],
            "version": [e.when.version for e in self.gate.known if e.when.version],
        }
        when: dict[str, Any] = {}
        for key in self.file.pin:
            value = next(
                iter(wordings[key]),
                getattr(self.run.backend, key.replace("device", "named_device")),
            )
            when[key] = value
        return when


def _admitted(gate: Gate, result: Result) -> bool:
    return any(entry.admits(result) for entry in gate.entries(result))


def _items(mapping: Any, key: str) -> Any:
    value = mapping.get(key)
    return value if isinstance(value, list) else [] if value is None else [value]


def _list(mapping: Any, key: str) -> Any:
    """The list under `key`, which the file may give as one value, or not at all."""
    if not isinstance(value := mapping.get(key), list):
        mapping[key] = [] if value is None else [value]
    return mapping[key]


def _drop_empty(mapping: Any, *keys: str) -> None:
    for key in keys:
        if mapping.get(key) == []:
            del mapping[key]


def _insert(items: Any, name: str) -> None:
    if name not in items:
        items.insert(next((i for i, item in enumerate(items) if item > name), len(items)), name)
