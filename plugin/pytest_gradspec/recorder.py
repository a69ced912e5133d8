"""Gathers results from reports, and ends the run: files, summary and exit status."""

from __future__ import annotations

import shlex
import time
from collections.abc import Generator, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pytest

from gradspec.casefile import case_files
from gradspec.casefile.files import SUFFIXES
from gradspec.errors import LoadError, suggestion
from gradspec.expectations.accept import accept
from gradspec.expectations.file import NAMES
from gradspec.harness.environment import describe_backend
from gradspec.results.causes import Cause, causes
from gradspec.results.explain import list_causes
from gradspec.results.records import Coverage, Environment, Result, Run, SuiteRecord, write_results
from gradspec.results.scores import format_scores
from gradspec.suite import SUITE_VERSION, case_names, suite_hash, suite_root
from gradspec.text import printable
from pytest_gradspec import context
from pytest_gradspec.context import Context
from pytest_gradspec.locations import location_of
from pytest_gradspec.settings import Settings, is_idle

CHECKPOINT_SECONDS = 5.0
SHOWN_NAMES = 20
SHOWN_CAUSES = 15


class Recorder:
    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        self.config = config
        self.settings = settings
        self.run: Run | None = None
        """The finished run, once `pytest_sessionfinish` has been called."""
        self.causes: list[Cause] = []
        """Those of its unexpected results."""
        self._results: dict[str, Result] = {}
        self._selected: Sequence[str] = ()
        self._context: Context | None = None
        self._error: str | None = None
        self._notes: list[str] = []
        self._suite = SuiteRecord(version=SUITE_VERSION, hash=suite_hash())
        self._started = datetime.now(UTC)
        self._clock = self._saved = time.monotonic()
        self._idle = is_idle(config)

    def record_refusal(self, error: pytest.UsageError) -> None:
        """A run that ends before it collects must not leave an earlier run's file either."""
        self._error = str(error)
        self._save(self._snapshot())

    def pytest_report_header(self) -> str:
        suite = f"suite {self._suite.version} ({self._suite.hash})"
        return f"gradspec: backend {self.settings.spec.name}, {suite}"

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection(self) -> Generator[None, object, object]:
        # The file is written at once, so that an earlier run's is never taken for this one's.
        self._save(self._snapshot())
        return (yield from self._noting_errors())

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        return (yield from self._noting_errors())

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._select([item.nodeid for item in session.items])

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._select(ids)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        if error := getattr(node, "workeroutput", {}).get(context.ERROR):
            raise pytest.UsageError(error)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._error = self._error or report.longreprtext

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if self._context is None and (sent := getattr(report, context.CONTEXT, None)):
            self._context = Context.model_validate_json(sent)
        if sent := getattr(report, context.RESULT, None):
            self._results[report.nodeid] = Result.model_validate_json(sent)
            if time.monotonic() - self._saved > CHECKPOINT_SECONDS:
                self._save(self._snapshot())

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._idle:
            return
        ended = session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)
        ended |= session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED
        whole = all(id in self._results for id in self._selected)
        self.run = run = self._snapshot(complete=ended and whole and self._error is None)
        self.causes = causes((result for result in run.results if result.unexpected), run.results)
        try:
            self._save(run)
            if self.settings.update:
                self._update(run)
        except (pytest.UsageError, LoadError, OSError) as error:
            self._notes.append(f"ERROR: {error}")
            session.exitstatus = pytest.ExitCode.USAGE_ERROR
        if session.exitstatus == pytest.ExitCode.OK and not run.succeeded:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
            cause = "nothing passed" if run.complete else "it is incomplete"
            self._notes.append(f"the run fails: {cause}")

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.run is None or not (self.run.results or self._notes):
            return
        backend, verbose = self.run.backend, self.config.get_verbosity() > 0
        terminalreporter.section(f"gradspec: {backend.name} {backend.version} on {backend.device}")
        lines = self._figures(self.run, verbose=verbose) if self.run.results else []
        for title, names in self._remarks(self.run):
            if names:
                shown = names if verbose else names[:SHOWN_NAMES]
                lines += ["", f"{title} ({len(names)}):", *(f"  {name}" for name in shown)]
                if len(shown) < len(names):
                    lines.append("  ... (-v lists them all)")
        if sum(len(cause.results) for cause in self.causes) > 1:
            lines += ["", *list_causes(self.causes, None if verbose else SHOWN_CAUSES)]
        if any(cause.example.is_fault for cause in self.causes):
            flags = shlex.join(self.settings.spec.command_arguments())
            lines.append(f"to shrink a failure: gradspec reduce ID {flags} --out small.yaml")
        for line in (*lines, *self._notes):
            terminalreporter.line(printable(line))

    def _figures(self, run: Run, *, verbose: bool) -> list[str]:
        return format_scores(run, verbose=verbose)

    def _remarks(self, run: Run) -> Iterator[tuple[str, list[str]]]:
        yield (
            "otherwise in a fresh worker: flaky, or an earlier case corrupts the process",
            [
                f"{r.id}: {r.status}, but {r.otherwise_alone}"
                for r in run.results
                if r.otherwise_alone
            ],
        )
        declared = sorted({*run.backend.unsupported, *run.backend.emulated} - NAMES)
        yield (
            "declared by the backend to no effect: not a feature, op or dtype",
            [name + suggestion(name, NAMES) for name in declared],
        )
        if self._context is None or (source := self._context.expectations) is None:
            return
        if not self.settings.update:
            yield (
                f"newer than {source.path}, and not gating until --gradspec-update accepts them",
                [f"{result.id}: {result.status}" for result in run.results if result.new],
            )
        if run.seen is Coverage.SUITE or (run.seen is Coverage.FILES and not source.bundled):
            files = [] if run.seen is Coverage.SUITE else case_files(suite_root())
            absent = [
                (location_of(self.config, file).id, name)
                for file in (*files, *suite_root().glob("benchmarks/**/*.yaml"))
                for name in case_names(file)
            ]
            stale = self._context.gate().stale(run.results, absent)
            yield f"stale in {source.path}: no such item here or in the suite", list(stale)

    def _noting_errors(self) -> Generator[None, object, object]:
        try:
            return (yield)
        except pytest.UsageError as error:
            self._error = "\n".join(map(str, error.args))
            raise

    def _select(self, ids: Sequence[str]) -> None:
        """Ordinary tests may run alongside, and under xdist only their ids tell them apart."""
        files = (id.partition("::")[0].lower() for id in ids)
        self._selected = [
            id for id, file in zip(ids, files, strict=True) if file.endswith(SUFFIXES)
        ]

    def _snapshot(self, *, complete: bool = False) -> Run:
        seen = self._context
        return Run(
            complete=complete,
            error=self._error,
            backend=seen.backend if seen else describe_backend(self.settings.spec),
            environment=seen.environment if seen else Environment(),
            suite=self._suite,
            started=self._started,
            seconds=round(time.monotonic() - self._clock, 3),
            selected=len(self._selected),
            shard=self.settings.shard,
            selection=seen.selection if seen else None,
            coverage=seen.coverage if seen else Coverage.ITEMS,
            nested=self.settings.nest,
            expectations=self._expectations_path(),
            results=tuple(self._results[id] for id in self._selected if id in self._results),
        )

    def _expectations_path(self) -> str | None:
        """Relative to the working folder if it can be, so that another checkout finds it too."""
        if self._context is None or self._context.expectations is None:
            return None
        path, here = Path(self._context.expectations.path), self.config.invocation_params.dir
        return str(path.relative_to(here) if path.is_relative_to(here) else path)

    def _save(self, run: Run) -> None:
        if self.settings.json and not self._idle:
            try:
                write_results(run, self.settings.json)
            except OSError as error:
                raise pytest.UsageError(f"cannot write {self.settings.json}: {error}") from None
        self._saved = time.monotonic()

    def _update(self, run: Run) -> None:
        if not run.complete or self._context is None or self._context.expectations is None:
            self._notes.append("the expectations were not updated, since the run did not finish")
            return
        # The file is read again, since a person or another run may have changed it meanwhile.
        path = Path(self._context.expectations.path)
        self._notes.append(f"updated {path}" if accept(path, [run]) else f"{path} is up to date")
