"""pytest's view of a case file and of its items."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from gradspec.case import Case, ListedCase, Variant
from gradspec.casefile import list_file, load_file
from gradspec.errors import LoadError
from pytest_gradspec.locations import Location

CHECK = pytest.StashKey[Callable[["CaseItem"], None]]()


class CaseFailed(Exception):
    """Its message is the whole report: a traceback would only show the harness."""


class CaseFile(pytest.Collector):
    """Not a `pytest.File`, which `--lf` drops unless its id is a real path."""

    def __init__(self, *, place: Location, **arguments: Any) -> None:
        super().__init__(name=place.id, nodeid=place.id, path=place.path, **arguments)
        self.place = place
        self.wanted: set[str] | None = set()
        """The names of cases and items to collect; None for all."""

    @cached_property
    def cases(self) -> list[ListedCase]:
        """A user's file is checked whole. Of a shipped one, only what runs need be lowered."""
        if self.place.shipped:
            return list_file(self.path)
        return [ListedCase.of(case) for case in load_file(self.path)]

    def collect(self) -> Iterator[CaseItem]:
        try:
            cases = self.cases
        except LoadError as error:
            raise self.CollectError(str(error)) from None
        for case in cases:
            for variant in case.variants:
                wanted = self.wanted is None or {case.name, item_name(case, variant)} & self.wanted
                if wanted and (item := self.item(case, variant)):
                    yield item

    def item(self, case: ListedCase, variant: str) -> CaseItem | None:
        return CaseItem.from_parent(self, case=case, variant=variant, place=self.place)


class CaseItem(pytest.Item):
    def __init__(
        self, *, case: ListedCase, variant: str, place: Location, **arguments: Any
    ) -> None:
        # An id that pytest derives from a name with brackets does not equal the one --lf stored.
        name = item_name(case, variant)
        super().__init__(name=name, nodeid=f"{place.id}::{name}", **arguments)
        self.listed, self.variant_name, self.place = case, variant, place

    @property
    def case(self) -> Case:
        return self.listed.load()

    @property
    def variant(self) -> Variant:
        return self.case.variants[self.listed.variants.index(self.variant_name)]

    def runtest(self) -> None:
        self.config.stash[CHECK](self)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, CaseFailed | pytest.xfail.Exception):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.case.line - 1, self.name


def item_name(case: ListedCase, variant: str) -> str:
    return f"{case.name}[{variant}]"
