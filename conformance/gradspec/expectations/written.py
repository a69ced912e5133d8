"""An entry of `known` as the plain data that an update edits."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from gradspec.expectations.file import Known, Listing, When, as_list
from gradspec.results.records import BackendRecord
from gradspec.text import option_text

SELECTORS = ("features", "cases")


@dataclass(frozen=True, eq=False)
class WrittenEntry:
    data: dict[str, Any]

    @property
    def is_empty(self) -> bool:
        return not any(self.data.get(key) for key in SELECTORS)

    def model(self) -> Known:
        return Known.model_validate(self.data)

    def listings(self, key: str) -> list[Listing]:
        """What stands under `cases`, `features` or `except`."""
        return list(map(Listing.parse, as_list(self.data.get(key))))

    def selectors(self) -> list[tuple[str, Listing]]:
        """Each feature and each pattern of `cases`, after its key."""
        return [(key, listing) for key in SELECTORS for listing in self.listings(key)]

    def add(self, key: str, name: str, symptom: str | None = None) -> None:
        """List a name in alphabetical order, or pin the symptom of one that has none."""
        listed = self.listings(key)
        written = {name: symptom} if symptom else name
        if Listing(name, symptom) in listed:
            return
        if Listing(name) in listed:
            self._list(key)[listed.index(Listing(name))] = written
        else:
            later = (index for index, other in enumerate(listed) if other.pattern > name)
            self._list(key).insert(next(later, len(listed)), written)

    def remove(self, key: str, listing: Listing) -> None:
        del self._list(key)[self.listings(key).index(listing)]

    def pin(self, symptom: str) -> None:
        """Give the entry as a whole a symptom, ahead of its long lists."""
        lists = {key: self.data.pop(key) for key in list(self.data)[self._first_list() :]}
        self.data.update({"symptom": symptom, **lists})

    def drop_empty_lists(self) -> None:
        for key in (*SELECTORS, "except"):
            if self.data.get(key) == []:
                del self.data[key]

    def split_off_others(self, backend: BackendRecord) -> Iterator[WrittenEntry]:
        """Keep the entry to this backend's device and options, and yield copies for the others."""
        when = self.model().when
        own = [device for device in when.device if When(device=[device]).holds_for(backend)]
        yield from self._split(["when", "device"], own)
        for name in when.options:
            yield from self._split(["when", "options", name], [backend.option(name)])

    def _split(self, keys: Sequence[str], own: Sequence[str]) -> Iterator[WrittenEntry]:
        *path, last = keys

        def holder(data: Any) -> Any:
            for key in path:
                data = data.get(key, {})
            return data

        values = as_list(holder(self.data).get(last))
        if others := [value for value in values if option_text(value) not in own]:
            twin = copy.deepcopy(self.data)
            ours = [value for value in values if value not in others]
            for data, part in (self.data, ours), (twin, others):
                holder(data)[last] = part[0] if len(part) == 1 else part
            yield WrittenEntry(twin)

    def _first_list(self) -> int:
        return next(index for index, key in enumerate(self.data) if key in SELECTORS)

    def _list(self, key: str) -> list[Any]:
        self.data[key] = items = as_list(self.data.get(key))
        return items
