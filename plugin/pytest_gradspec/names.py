"""Expectations go by case name, so an update needs each name to mean one case."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import pytest

from gradspec.casefile import case_files, load_file
from gradspec.expectations.gate import Gate
from gradspec.expectations.patterns import Pattern, is_glob
from gradspec.suite import case_names, suite_root
from pytest_gradspec.nodes import CaseItem


def refuse_ambiguous_names(items: Sequence[CaseItem], gate: Gate) -> None:
    for item, cause in _ambiguities(items, gate):
        raise pytest.UsageError(f"expectations go by case name, and {item.nodeid} {cause}")


def _ambiguities(items: Sequence[CaseItem], gate: Gate) -> Iterator[tuple[CaseItem, str]]:
    seen: dict[str, CaseItem] = {}
    for item in items:
        if (other := seen.setdefault(item.name, item)) is not item:
            yield other, f"shares its with {item.nodeid}"
        if is_glob(item.case.name):
            yield item, "has a '*' or '?' in its, which would match others; rename it"
    listed = {Pattern.parse(text).name for entry in gate.known for text in entry.cases}
    own = {i.case.name: i for i in items if not i.place.shipped and i.case.name in listed}
    for file in case_files(suite_root()) if own else ():
        for case in load_file(file) if own.keys() & case_names(file) else ():
            if case.name in own and case.digest != own[case.name].case.digest:
                yield own[case.name], "shares its with another, shipped case; rename it"
