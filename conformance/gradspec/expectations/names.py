"""Expectations go by case name, so an update needs each name to mean one case."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gradspec.casefile import case_files, load_file
from gradspec.errors import LoadError
from gradspec.expectations.gate import Gate
from gradspec.expectations.patterns import Pattern, is_glob
from gradspec.results.records import Item
from gradspec.suite import case_names, suite_root


def refuse_ambiguous_names(items: Sequence[Item], gate: Gate, file: str) -> None:
    for item, cause in _ambiguities(items, gate):
        raise LoadError(f"expectations go by case name, and {item.id} {cause}", file=file)


def _ambiguities(items: Sequence[Item], gate: Gate) -> Iterator[tuple[Item, str]]:
    seen: dict[str, Item] = {}
    for item in items:
        if (other := seen.setdefault(item.key, item)) is not item:
            yield other, f"has the same name as {item.id}"
        if is_glob(item.name):
            yield item, "has a '*' or '?' in its name, which would match others; rename it"
    listed = {Pattern.parse(text).name for entry in gate.known for text in entry.cases}
    suspects = {item.name: item for item in items if item.name in listed}
    for file in case_files(suite_root()) if suspects else ():
        home = f"cases/{file.relative_to(suite_root()).as_posix()}::"
        namesakes = suspects.keys() & case_names(file)
        strangers = {name for name in namesakes if not suspects[name].id.startswith(home)}
        for case in load_file(file) if strangers else ():
            if case.name in strangers and case.digest != suspects[case.name].digest:
                yield suspects[case.name], "has the same name as another, shipped case; rename it"
