"""`--gradspec-html`: the report's page, for this one run."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

from gradspec.documents.storage import write_atomically
from pytest_gradspec.recorder import Recorder
from pytest_gradspec.settings import is_idle


class HtmlReport:
    def __init__(self, config: pytest.Config, path: Path) -> None:
        self.path = path
        self._note: str | None = None
        if path.is_file() and not is_idle(config):
            # Emptied at once, so that an earlier run's page is never taken for this one's.
            with suppress(OSError):  # Writing the page will tell.
                write_atomically(path, "<!doctype html><p>The run has not finished.\n")

    @pytest.hookimpl(trylast=True)  # After the recorder has finished the run.
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        recorder = session.config.pluginmanager.get_plugin("gradspec-recorder")
        if not isinstance(recorder, Recorder) or recorder.run is None:
            return
        from gradspec_reports.site import write_run_page  # Matplotlib is slow to load.

        try:
            write_run_page(recorder.run, self.path)
            self._note = f"wrote {self.path}"
        except OSError as error:
            self._note = f"ERROR: cannot write {self.path}: {error}"
            session.exitstatus = pytest.ExitCode.USAGE_ERROR

    @pytest.hookimpl(trylast=True)
    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._note:
            terminalreporter.line(self._note)
