"""Rewrites an expectations file so that it accepts a run, changing as little of it as it can.

An entry is only ever narrowed by what the run saw, so what it says of other cases, devices and
versions stands, as do the file's reasons, comments and order.
"""

from __future__ import annotations

import copy
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from gradspec.documents.edits import Draft
from gradspec.expectations.file import ExpectationsFile, Known, Listing, as_list
from gradspec.expectations.gate import Gate
from gradspec.expectations.patterns import Pattern, fits, is_glob, matches
from gradspec.expectations.written import SELECTORS, WrittenEntry
from gradspec.results.records import UNEXPLAINED, Coverage, Result, Run
from gradspec.worker.job import START_UP

FILE = "the expectations file"
MAX_REASON = 160


def updated_expectations(text: str, run: Run, reasons: ExpectationsFile | None = None) -> str:
    """The new text; the very same if the file already accepts the run and pins its symptoms.

    An item that moves to another entry takes along its reason in `reasons`, or else in `text`.
    """
    draft = Draft(text, FILE)
    update = _Update(ExpectationsFile.parse(text, FILE), draft.data, run, reasons)
    update.narrow()
    update.extend()
    update.pin_symptoms()
    update.store(draft.data)
    return draft.text()


class _Update:
    def __init__(
        self, file: ExpectationsFile, data: Any, run: Run, reasons: ExpectationsFile | None
    ) -> None:
        self.file, self.run = file, run
        self.gate = Gate(file, run.backend)
        self.reasons = Gate(reasons or file, run.backend)
        self.entries = [WrittenEntry(entry) for entry in as_list(data.get("known"))]
        # What an item does in a spoilt worker depends on the order of the run, so it is not listed.
        self.results = [result.by_itself() for result in run.results if result.phase != START_UP]
        self.variants: dict[str, list[Result]] = defaultdict(list)
        for result in self.results:
            self.variants[result.name].append(result)

    def narrow(self) -> None:
        """Take out of each entry the items that did not do as it says."""
        contradicting = [result for result in self.results if not self.gate.admitting(result)]
        for written in self._in_force():
            entry = written.model()
            if any(map(entry.selects, contradicting)):
                after = self.entries.index(written) + 1
                self.entries[after:after] = list(written.split_off_others(self.run.backend))
                self._narrow(written, [other for other in self.gate.known if other != entry])
            self._prune_exceptions(written)

    def extend(self) -> None:
        """List each item that did not pass and that no entry admits."""
        known = [written.model() for written in self._in_force()]
        gate = Gate(self.file.model_copy(update={"known": known}), self.run.backend)
        unlisted = [r for r in self.results if r.status != "passed" and not gate.admitting(r)]
        missing = self._missing_features([r for r in unlisted if r.status == "unsupported"])
        for feature, reason in sorted(missing.items()):
            self._entry("unsupported", reason).add("features", feature)
        groups: dict[tuple[str, str], list[Result]] = defaultdict(list)
        for result in unlisted:
            if result.status != "unsupported" or missing.keys().isdisjoint(result.features):
                groups[result.status, self._reason(result)].append(result)
        for (status, reason), results in sorted(groups.items()):
            written = self._entry(status, reason)
            shared = as_list(written.data.get("symptom"))
            for symptom, alike in _by_symptom(results).items():
                needs_own = shared and not any(fits(pinned, symptom) for pinned in shared)
                for pattern in self._patterns(alike):
                    written.add("cases", pattern, symptom if needs_own else None)

    def pin_symptoms(self) -> None:
        """Say how each listed item fails. An entry with several statuses is flaky, and is left."""
        for written in self._in_force():
            entry = written.model()
            if len(entry.status) > 1 or entry.status == ["unsupported"]:
                continue
            selected = (r for r in self.results if r.symptom and entry.selects(r))
            loose = [r for r in selected if entry.admits(r) and not entry.symptoms_of(r)]
            if loose and self._saw_all_of(written) and (shared := _shared_symptom(loose)):
                written.pin(shared)
                loose = [result for result in loose if result.symptom != shared]
            self._pin_each(written, loose)

    def store(self, data: Any) -> None:
        kept = [written for written in self.entries if not written.is_empty]
        for written in kept:
            written.drop_empty_lists()
        if not kept and data.get("known"):
            del data["known"]
        elif [written.data for written in kept] != as_list(data.get("known")):
            data["known"] = as_list(data.get("known"))
            data["known"][:] = [written.data for written in kept]
        if self.run.seen is Coverage.SUITE:
            data["suite"] = max(data["suite"], self.run.suite.version)

    def _in_force(self) -> list[WrittenEntry]:
        listing = (written for written in self.entries if not written.is_empty)
        return [written for written in listing if written.model().when.holds_for(self.run.backend)]

    def _narrow(self, written: WrittenEntry, others: Sequence[Known]) -> None:
        entry = written.model()
        for key, listing in written.selectors():
            chosen, seen_whole = self._reach(key, listing.pattern)
            chosen = [result for result in chosen if entry.concerns(result)]
            off = [result for result in chosen if not self.gate.admitting(result)]
            if not off:
                continue
            rest = WrittenEntry(copy.deepcopy(written.data))
            rest.remove(key, listing)
            without = others if rest.is_empty else [rest.model(), *others]
            needed = [
                result
                for result in chosen
                if entry.admits(result)
                and not any(other.selects(result) and other.admits(result) for other in without)
            ]
            # Whichever takes fewer lines: name what is still so, or what no longer is.
            if seen_whole and (len(off) >= len(needed) or listing.pattern in self.variants):
                written.remove(key, listing)
                for name in self._patterns(needed):
                    written.add("cases", name, listing.symptom)
            else:
                for name in self._patterns(off):
                    written.add("except", name)

    def _reach(self, key: str, selector: str) -> tuple[Sequence[Result], bool]:
        """The results that a feature or a pattern selects, and whether it can select no other."""
        whole_suite = self.run.seen is Coverage.SUITE
        if key == "features":
            return [result for result in self.results if selector in result.features], whole_suite
        pattern = Pattern.parse(selector)
        if is_glob(pattern.name):
            return [result for result in self.results if matches(selector, result)], whole_suite
        variants = [r for r in self.variants.get(pattern.name, []) if matches(selector, r)]
        return variants, self.run.seen is not Coverage.ITEMS or not is_glob(pattern.variant)

    def _saw_all_of(self, written: WrittenEntry) -> bool:
        """Whether the run had every item that the entry's own symptom would bind."""
        bound = [(key, each.pattern) for key, each in written.selectors() if not each.symptom]
        reaches = (self._reach(key, pattern) for key, pattern in bound)
        return all(chosen and whole for chosen, whole in reaches)

    def _pin_each(self, written: WrittenEntry, results: Sequence[Result]) -> None:
        for symptom, alike in _by_symptom(results).items():
            for pattern in self._patterns(alike):
                written.add("cases", pattern, symptom)
        # A case whose items are each listed with a symptom has no more need of its bare name.
        keys = {result.key for result in results}
        for name in {result.name for result in results}:
            if self._is_whole(name, keys) and Listing(name) in written.listings("cases"):
                written.remove("cases", Listing(name))

    def _prune_exceptions(self, written: WrittenEntry) -> None:
        """Drop those that the entry no longer selects anyway, or that do as it says again."""
        entry: Known | None = None if written.is_empty else written.model()
        for listing in written.listings("except"):
            chosen, whole = self._reach("cases", listing.pattern)
            # An item that passes must go on passing, though a flaky entry would admit it too.
            needed = entry and any(
                r.status == "passed" or not entry.admits(r)
                for r in chosen
                if entry.names(r) and entry.when.holds_in(r)
            )
            if whole and chosen and not needed and not is_glob(listing.pattern):
                written.remove("except", listing)

    def _missing_features(self, declined: Sequence[Result]) -> dict[str, str]:
        """Features that explain declines, with reasons: one line in place of hundreds of names."""
        reasons = {name: self.run.backend.unsupported[name] for r in declined for name in r.missing}
        if self.run.seen is Coverage.SUITE:
            # A decline at run time counts too, if it names a feature with which nothing ran.
            ran = {f for r in self.results if r.status != "unsupported" for f in r.features}
            for result in declined:
                words = set() if result.missing else set(re.findall(r"\w+", result.headline))
                named = words.intersection(result.features) - ran
                if len(named) == 1:
                    reasons.setdefault(named.pop(), result.headline[:MAX_REASON])
        return reasons

    def _reason(self, result: Result) -> str:
        if result.status != "unsupported":
            for entry in (*self.reasons.entries(result), *self.gate.entries(result)):
                if entry.status != ["unsupported"]:
                    return entry.reason
        if result.status in ("wrong", "timeout"):
            return UNEXPLAINED
        return result.headline[:MAX_REASON].strip() or UNEXPLAINED

    def _patterns(self, results: Sequence[Result]) -> list[str]:
        """A case's bare name where that means exactly these items, and their keys otherwise."""
        keys = {result.key for result in results}
        return sorted({r.name if self._is_whole(r.name, keys) else r.key for r in results})

    def _is_whole(self, name: str, keys: set[str]) -> bool:
        saw_all = self.run.seen is not Coverage.ITEMS
        return saw_all and all(variant.key in keys for variant in self.variants[name])

    def _entry(self, status: str, reason: str) -> WrittenEntry:
        """The entry that says just this, made if need be."""
        wanted: dict[str, Any] = {"status": status, "reason": reason or UNEXPLAINED}
        if when := self._conditions():
            wanted["when"] = when
        for written in self.entries:
            says = {k: v for k, v in written.data.items() if k not in (*SELECTORS, "symptom")}
            if says == wanted:
                if written.is_empty:
                    written.data.pop("symptom", None)
                return written
        self.entries.append(WrittenEntry(wanted))
        return self.entries[-1]

    def _conditions(self) -> dict[str, Any]:
        """A new entry's `when`: as the file already words it for this run, if it does."""
        backend, known, pin = self.run.backend, self.gate.known, self.file.pin
        devices = [entry.when.device[0] for entry in known if len(entry.when.device) == 1]
        versions = [entry.when.version for entry in known if entry.when.version]
        names = {name.removeprefix("options.") for name in pin if name.startswith("options.")}
        if "options" in pin:
            names |= {*backend.default_options, *backend.options}
        when: dict[str, Any] = {}
        if "device" in pin:
            when["device"] = next(iter(devices), backend.named_device)
        if "version" in pin:
            when["version"] = next(iter(versions), backend.version)
        if names:
            when["options"] = {name: _typed(backend.option(name)) for name in sorted(names)}
        return when


def _typed(option: str) -> object:
    """An option's text as a person would write it in YAML."""
    return {"true": True, "false": False, "": None}.get(option, option)


def _by_symptom(results: Iterable[Result]) -> dict[str, list[Result]]:
    groups = defaultdict(list)
    for result in results:
        groups[result.symptom].append(result)
    return groups


def _shared_symptom(results: Sequence[Result]) -> str | None:
    """The symptom to write once for all: the only one, or one that over half of the cases have."""
    symptom, alike = max(_by_symptom(results).items(), key=lambda group: len(group[1]))
    sharing, cases = ({result.name for result in part} for part in (alike, results))
    is_shared = len(alike) == len(results) or (len(sharing) > 1 and 2 * len(sharing) > len(cases))
    return symptom if is_shared else None
