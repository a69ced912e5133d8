"""Cases as items that pytest-benchmark takes for its own."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pytest

from gradspec.case import ListedCase
from gradspec.suite import suite_root
from pytest_gradspec.collection import Collection
from pytest_gradspec.locations import Location
from pytest_gradspec.nodes import CaseFile, CaseItem, item_name


class WorkerClock:
    """pytest-benchmark's timer. It stands still, but for the times that the worker took."""

    __name__ = "worker"

    def __init__(self) -> None:
        self.now = 0.0

    def __call__(self) -> float:
        return self.now

    def advance(self, times: Iterator[float]) -> None:
        self.now += next(times)


class PlainId(pytest.Item):
    """Drops the id that `pytest.Function` derives, which does not equal the one --lf stored."""

    def __init__(self, name: str, parent: pytest.Collector, **arguments: Any) -> None:
        arguments["nodeid"] = f"{parent.nodeid}::{name}"
        super().__init__(name, parent, **arguments)


class BenchmarkItem(CaseItem, pytest.Function, PlainId):
    """A function too, since only those can ask for a fixture."""

    def __init__(
        self, *, case: ListedCase, variant: str, place: Location, **arguments: Any
    ) -> None:
        name = item_name(case, variant)
        pytest.Function.__init__(self, name=name, callobj=lambda benchmark: None, **arguments)
        self.listed, self.variant_name, self.place = case, variant, place
        self._clock = WorkerClock()
        self.add_marker(pytest.mark.benchmark(timer=self._clock))
        self.add_marker(pytest.mark.filterwarnings("ignore:Benchmark fixture was not used"))

    def publish(self, times: Sequence[float], extra_info: dict[str, Any]) -> None:
        """Give pytest-benchmark one round for each time."""
        benchmark: Any = self.funcargs["benchmark"]
        benchmark.extra_info.update(extra_info)
        benchmark.pedantic(self._clock.advance, args=(iter(times),), rounds=len(times))


class BenchmarkFile(CaseFile):
    def item(self, case: ListedCase, variant: str) -> CaseItem | None:
        steps = case.load().variants[case.variants.index(variant)].steps
        if case.load().raises or not steps or steps[-1].raises:
            return None  # There is no step to repeat.
        return BenchmarkItem.from_parent(self, case=case, variant=variant, place=self.place)


class BenchmarkCollection(Collection):
    file_node = BenchmarkFile

    def default_path(self) -> Path:
        return suite_root() / "benchmarks"
