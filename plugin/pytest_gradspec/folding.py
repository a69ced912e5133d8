"""In a run with many failures, pytest prints one for each cause."""

from __future__ import annotations

import copy
from collections.abc import Generator, Sequence
from typing import Any

import pytest

from gradspec.results.causes import Cause
from pytest_gradspec.recorder import Recorder

FEW_FAILURES = 5
"""Up to this many are all printed."""


class Folding:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: Any) -> Generator[None]:
        """The reports are set aside only while pytest prints, so that its counts stay whole."""
        stats, causes = terminalreporter.stats, self.recorder.causes
        failed = stats.get("failed", [])
        if terminalreporter.verbosity > 0 or len(failed) <= FEW_FAILURES or not causes:
            return (yield)
        stats["failed"] = shown = _one_for_each(causes, failed)
        try:
            yield
        finally:
            stats["failed"] = failed
        if hidden := len(failed) - len(shown):
            terminalreporter.line(f"and {hidden} more with the same likely causes; -v shows them")


def _one_for_each(
    causes: Sequence[Cause], failed: Sequence[pytest.TestReport]
) -> list[pytest.TestReport]:
    """Each cause's smallest example, and then the failures of tests that are no cases."""
    reports = {report.nodeid: report for report in failed}
    examples = []
    for number, cause in enumerate(causes, 1):
        if report := copy.copy(reports.get(cause.example.id)):
            if len(cause.results) > 1:
                note = f"cause {number}: this is the smallest of {len(cause.results)} like it"
                report.longrepr = f"{report.longrepr}\n{note}"
            examples.append(report)
    grouped = {result.id for cause in causes for result in cause.results}
    return [*examples, *(report for report in failed if report.nodeid not in grouped)]
