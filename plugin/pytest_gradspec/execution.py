"""Runs items on the backend, and turns each result into pytest's outcome."""

from __future__ import annotations

import contextlib
import itertools
import shlex
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from gradspec.case import Tolerance
from gradspec.casefile import read_text
from gradspec.errors import LoadError
from gradspec.expectations.file import ExpectationsFile, blank_expectations
from gradspec.expectations.gate import Gate
from gradspec.expectations.names import refuse_ambiguous_names
from gradspec.harness.environment import describe_backend, describe_environment
from gradspec.harness.judge import item_features, item_of, job_for, judge
from gradspec.harness.runner import Runner, StartupError
from gradspec.results.explain import explain
from gradspec.results.records import ACCEPTED, Attempt, Result
from gradspec.suite import SUITE_VERSION
from gradspec.text import printable
from gradspec.worker.job import COMPILE, START_UP, Failure, Observation
from pytest_gradspec import ALIASED, context
from pytest_gradspec.collection import Collection
from pytest_gradspec.context import Context, ExpectationsSource
from pytest_gradspec.nest import fails_nested
from pytest_gradspec.nodes import CaseFailed, CaseItem
from pytest_gradspec.settings import NO_EXPECTATIONS, Settings, is_xdist_worker, user_path

STASHED_RESULT = pytest.StashKey[Result]()


class Execution:
    gate: Gate
    context: Context

    def __init__(self, config: pytest.Config, settings: Settings, collection: Collection) -> None:
        self.config = config
        self.settings = settings
        self.collection = collection
        self.runner = Runner(settings.spec)
        self.reruns = settings.reruns if settings.spec.isolation == "worker" else 0
        self._introduced = False
        self._nodes = itertools.count()
        self._named: ExpectationsSource | None = None
        if workerinput := getattr(config, "workerinput", None):
            self.reruns = workerinput[context.RERUNS]
            if sent := workerinput.get(context.EXPECTATIONS):
                self._named = ExpectationsSource.model_validate_json(sent)
        elif settings.expectations not in (None, NO_EXPECTATIONS):
            with self._usage_errors():
                self._named = self._read(user_path(config, str(settings.expectations)))

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        share = len(range(next(self._nodes), self.reruns, node.workerinput["workercount"]))
        node.workerinput[context.RERUNS] = share
        if self._named:
            node.workerinput[context.EXPECTATIONS] = self._named.model_dump_json()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection(self) -> Generator[None, object, object]:
        with self._usage_errors():
            return (yield)

    def pytest_collectstart(self) -> None:
        if self.collection.files and not self.config.option.collectonly:
            self.runner.start_early()

    def pytest_sessionfinish(self) -> None:
        self.runner.retire()

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        """Start the backend before any item, so that a failure to is one error."""
        option = self.config.option
        aborted = session.testsfailed and not option.continue_on_collection_errors
        items = [item for item in session.items if isinstance(item, CaseItem)]
        try:
            if items and not option.collectonly and (is_xdist_worker(self.config) or not aborted):
                with self._usage_errors():
                    self._start(items)
            return (yield)
        finally:
            self.runner.retire()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if isinstance(item, CaseItem):  # An engine in this process prints straight into these.
            report.sections = [(title, printable(text)) for title, text in report.sections]
        if call.when == "call" and (result := item.stash.get(STASHED_RESULT, None)):
            setattr(report, context.RESULT, result.model_dump_json())
            if not self._introduced:
                setattr(report, context.CONTEXT, self.context.model_dump_json())
                self._introduced = True
            if isinstance(report.longrepr, tuple):  # A skip: point at the case, not at us.
                report.longrepr = (str(item.path), (item.location[1] or 0) + 1, report.longrepr[2])
        return report

    def check(self, item: CaseItem) -> None:
        in_used_worker = self.runner.jobs_served > 0
        recorded = self._is_recorded(item)
        result, observation = self._attempt(item)
        result = self.gate.apply(result, recorded=recorded)
        failed = result.is_fault and result.phase != START_UP
        if failed and result.unexpected and in_used_worker and self.reruns:
            result = self.gate.apply(self._rerun(item, result), recorded=recorded)
            if result.unexpected:  # What the expectations admit does not use up the reruns.
                self.reruns -= 1
        if self.settings.update and result.unexpected and self._can_be_listed(result):
            known = None if result.status == "passed" else ACCEPTED
            result = result.model_copy(update={"unexpected": None, "known": known})
        item.stash[STASHED_RESULT] = result
        item.add_report_section("call", "stdout", "" if result.output else observation.output)
        self._conclude(item, result, observation)

    def _rerun(self, item: CaseItem, result: Result) -> Result:
        """Add what the item does in a fresh worker, which tells whether others are to blame."""
        self.runner.retire()
        again, _ = self._attempt(item)
        if again.phase == START_UP:
            return result
        alone = Attempt(**{name: getattr(again, name) for name in Attempt.model_fields})
        return result.model_copy(update={"alone": alone})

    def _can_be_listed(self, result: Result) -> bool:
        if result.otherwise_alone:
            return self.gate.corruption(result) is not None
        return result.phase != START_UP

    def _attempt(self, item: CaseItem) -> tuple[Result, Observation]:
        override = self.gate.tolerance(item_of(item.case, item.variant, item.nodeid))
        tolerance = Tolerance(override.rtol, override.atol) if override else None
        result, observation = self._run(item, tolerance)
        place = {"id": item.nodeid, "area": item.place.area, "rerun": self._rerun_command(item)}
        return result.model_copy(update={**place, "tolerance": override}), observation

    def _run(self, item: CaseItem, tolerance: Tolerance | None) -> tuple[Result, Observation]:
        case, variant = item.case, item.variant
        try:
            observation = self.runner.run(job_for(case, variant), item_features(case, variant))
            result = judge(case, variant, observation, tolerance)
            if self.settings.nest and result.status == "passed":
                return fails_nested(self.runner, item, tolerance) or (result, observation)
        except StartupError as error:
            observation = Observation(failure=Failure("error", START_UP, str(error)))
            result = judge(case, variant, observation, tolerance)
            item.session.shouldfail = "the backend no longer starts"
        return result, observation

    def _is_recorded(self, item: CaseItem) -> bool:
        """Whether the author of the expectations can have seen the item."""
        source = self.context.expectations
        return item.place.shipped or not (source and source.bundled)

    def _conclude(self, item: CaseItem, result: Result, observation: Observation) -> None:
        if result.unexpected:
            verbose = self.config.get_verbosity() > 0
            text = explain(
                result, verbose=verbose, extra=self._graphs(item, result) if verbose else {}
            )
            # With the engine's own traceback, --pdb stops where it raised.
            raised = observation.failure.exception if observation.failure else None
            raise CaseFailed(text).with_traceback(raised.__traceback__ if raised else None)
        if result.status == "unsupported":
            pytest.skip(f"unsupported: {result.headline}")
        if result.status != "passed":
            reason = f"{result.status}: {result.known or 'newer than the expectations file'}"
            if self.config.getoption("runxfail", False):
                raise CaseFailed(explain(result))
            remark = f" ({result.otherwise_alone})" if result.otherwise_alone else ""
            pytest.xfail(printable(reason + remark))

    def _graphs(self, item: CaseItem, result: Result) -> dict[str, str]:
        if result.program != item.variant.program.source:  # It is a nested run's.
            return {}
        graphs = {"IR": str(item.variant.program)}
        if result.status != "unsupported" and result.phase not in (START_UP, COMPILE):
            with contextlib.suppress(StartupError):
                graphs["the engine's graph"] = self.runner.dump(item.variant.program) or ""
        return graphs

    def _rerun_command(self, item: CaseItem) -> str:
        arguments = self.settings.spec.pytest_arguments(alias=ALIASED in self.config.stash)
        if self.settings.nest:
            arguments.append("--gradspec-nest")
        if self.settings.expectations:
            arguments.append(f"--gradspec-expectations={self.settings.expectations}")
        return shlex.join(["pytest", *arguments, f"{item.place.argument}::{item.name}"])

    def _start(self, items: list[CaseItem]) -> None:
        info = self.runner.start()
        source = self._named
        if self.settings.expectations is None and info.expectations:
            source = self._read(Path(info.expectations).absolute(), bundled=True)
        if self.settings.update and source is None:
            raise pytest.UsageError("--gradspec-update needs --gradspec-expectations=FILE")
        self.context = Context(
            backend=describe_backend(self.settings.spec, info),
            environment=describe_environment(info),
            expectations=source,
            coverage=self.collection.coverage,
            selection=self.collection.selection,
        )
        self.gate = self.context.gate()
        if self.settings.update and source:
            named = [item_of(item.case, item.variant, item.nodeid) for item in items]
            refuse_ambiguous_names(named, self.gate, source.path)

    def _read(self, path: Path, *, bundled: bool = False) -> ExpectationsSource:
        if not path.exists() and not self.settings.update:
            raise pytest.UsageError(f"{path}: no such file; --gradspec-update would write it")
        text = read_text(path) if path.exists() else ""
        if self.settings.update and not text.strip():
            text = blank_expectations(SUITE_VERSION)
        ExpectationsFile.parse(text, path)
        return ExpectationsSource(path=str(path), text=text, bundled=bundled)

    @contextlib.contextmanager
    def _usage_errors(self) -> Iterator[None]:
        """End the run with one message, which an xdist worker leaves to the controller."""
        try:
            yield
        except (StartupError, LoadError, pytest.UsageError) as error:
            message = str(error) if isinstance(error, LoadError) else "\n".join(error.args)
            getattr(self.config, "workeroutput", {})[context.ERROR] = message
            raise pytest.UsageError(message) from None
