"""`--gradspec-nest`: an item that passes at top level must also pass inside each kind of region."""

from __future__ import annotations

from collections import Counter
from typing import Any

import pytest

from gradspec.case import Tolerance
from gradspec.harness.judge import item_features, job_for, judge
from gradspec.harness.nesting import nestings
from gradspec.harness.runner import Runner, StartupError
from gradspec.results.records import Result
from gradspec.worker.job import Observation
from pytest_gradspec.nodes import CaseItem

STATUSES = "gradspec_nested"
"""A property of an item's reports: the status of each nested run, by where it ran."""
SHOWN_ITEMS = 20


def fails_nested(
    runner: Runner, item: CaseItem, tolerance: Tolerance | None
) -> tuple[Result, Observation] | None:
    """The first nested run that fails, with a message that names all that do."""
    runs: dict[str, tuple[Result, Observation]] = {}
    statuses: dict[str, str] = {}
    for place, variant in nestings(item.variant):
        try:
            seen = runner.run(job_for(item.case, variant), item_features(item.case, variant))
        except StartupError:
            if not _failed(statuses):  # The item must not pass on runs that never took place.
                raise
            break  # A nested run lost the worker, which says more than the failure to replace it.
        result = judge(item.case, variant, seen, tolerance)
        runs[place], statuses[place] = (result, seen), result.status
    others = [(name, value) for name, value in item.user_properties if name != STATUSES]
    item.user_properties[:] = [*others, (STATUSES, statuses)]
    if not (failed := _failed(statuses)):
        return None
    result, seen = runs[failed[0]]
    message = f"passes at top level, fails inside {'; '.join(failed)}: {result.message}"
    return result.model_copy(update={"message": message}), seen


class NestSummary:
    def __init__(self) -> None:
        self.statuses: dict[str, dict[str, Any]] = {}

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if isinstance(statuses := dict(report.user_properties).get(STATUSES), dict):
            self.statuses[report.nodeid] = statuses

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if not self.statuses:
            return
        terminalreporter.section("gradspec: nested runs")
        for place in sorted({place for statuses in self.statuses.values() for place in statuses}):
            by_item = {id: runs[place] for id, runs in self.statuses.items() if place in runs}
            counts = ", ".join(f"{n} {status}" for status, n in Counter(by_item.values()).items())
            terminalreporter.line(f"inside {place}: {counts}")
            failed = sorted(_failed(by_item))
            shown = failed if terminalreporter.verbosity > 0 else failed[:SHOWN_ITEMS]
            for id in shown:
                terminalreporter.line(f"  passes at top level, fails inside {place}: {id}")
            if len(shown) < len(failed):
                terminalreporter.line("  ... (-v lists them all)")
        if left := sum(not statuses for statuses in self.statuses.values()):
            terminalreporter.line(f"{left} passed, but cannot be nested with the same result")


def _failed(statuses: dict[str, Any]) -> list[str]:
    return [key for key, status in statuses.items() if status not in ("passed", "unsupported")]
