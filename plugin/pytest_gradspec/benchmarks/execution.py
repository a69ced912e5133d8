"""Checks an item as any other run does, and times it only if it passed."""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import replace

import pytest

from gradspec.case import Tolerance
from gradspec.harness.environment import describe_backend
from gradspec.harness.estimates import ratio_of
from gradspec.harness.judge import check, judge
from gradspec.harness.runner import BackendSpec, StartupError
from gradspec.harness.timing import Budget, Side, TimingRunner, race
from gradspec.results.records import BackendRecord, Benchmark, Result
from gradspec.worker.job import Observation
from pytest_gradspec.benchmarks.collection import BenchmarkItem
from pytest_gradspec.collection import Collection
from pytest_gradspec.execution import RESULT, Execution
from pytest_gradspec.flags import DEFAULT_BASELINE, DEFAULT_CORES
from pytest_gradspec.nodes import CaseItem
from pytest_gradspec.settings import Settings

NO_BASELINE = "none"
REFUSED = {"benchmark_cprofile": "the engine runs in a worker", "gradspec_nest": "run it apart"}
VERDICT = ("status", "phase", "message", "feed", "mismatches", "frames", "output", "worst_error")


class BenchmarkExecution(Execution):
    runner: TimingRunner

    def __init__(self, config: pytest.Config, settings: Settings, collection: Collection) -> None:
        super().__init__(config, settings, collection)
        for name, reason in REFUSED.items():
            if config.getoption(name, None):
                flag = "--" + name.replace("_", "-")
                raise pytest.UsageError(f"{flag} does not go with gradspec's benchmarks: {reason}")
        option = config.option
        cores = DEFAULT_CORES if option.gradspec_cores is None else option.gradspec_cores
        spec = _baseline_spec(config, settings.spec)
        self.runner = TimingRunner(settings.spec, cores)
        # In pytest's process the backend has all cores, so the baseline gets as many.
        self.baseline = TimingRunner(spec, len(self.runner.cores)) if spec else None
        self.baseline_record: BackendRecord | None = None
        self.budget = Budget(float(option.benchmark_max_time), option.benchmark_min_rounds)
        self._times: list[float] = []

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        try:
            return (yield from super().pytest_runtestloop(session))
        finally:
            if self.baseline:
                self.baseline.retire()

    def check(self, item: CaseItem) -> None:
        super().check(item)
        if isinstance(item, BenchmarkItem) and (benchmark := item.stash[RESULT].benchmark):
            about = {"backend": self.context.backend.name, "digest": item.case.digest}
            item.publish(self._times, about | benchmark.model_dump())

    def _start(self, items: list[CaseItem]) -> None:
        super()._start(items)
        if self.runner.cores:  # Times on different numbers of cores do not compare.
            held = self.context.environment.model_copy(update={"cores": len(self.runner.cores)})
            self.context = self.context.model_copy(update={"environment": held})
        if self.baseline:
            try:
                self.baseline_record = describe_backend(self.baseline.spec, self.baseline.start())
            except StartupError as error:
                remedy = "Choose another with --gradspec-baseline, or 'none'."
                raise StartupError(f"the baseline {error}\n{remedy}") from None

    def _attempt(self, item: CaseItem) -> tuple[Result, Observation]:
        result, observation = super()._attempt(item)
        if result.status == "passed":
            result, observation = self._time(item, result, observation)
        # Judged anew: timing may have failed, and no engine has to list the workloads it declines.
        result = result.model_copy(update={"known": None, "new": False, "unexpected": None})
        return self.gate.apply(result, recorded=False), observation

    def _rerun_command(self, item: CaseItem) -> str:
        return super()._rerun_command(item) + " --benchmark-only"

    def _time(
        self, item: CaseItem, checked: Result, observation: Observation
    ) -> tuple[Result, Observation]:
        ours = Side(self.runner)
        with self.runner.paused():
            baseline, no_ratio = self._load_baseline(item)
        race(ours, baseline, self.budget)

        override = checked.tolerance
        loosened = Tolerance(override.rtol, override.atol) if override else None
        after, seen = _judge_again(item, ours, observation, loosened)
        if after.status != "passed" or ours.figures is None:
            verdict = {name: getattr(after, name) for name in VERDICT}
            verdict["message"] = f"when the last step was repeated: {after.message}"
            return checked.model_copy(update=verdict), seen

        if baseline:
            # Its earlier steps have passed, as ours have, so ours can stand in for them.
            no_ratio = _fault(_judge_again(item, baseline, observation, loosened)[0])
        theirs = baseline.figures if baseline and not no_ratio else None
        self._times = ours.times
        benchmark = Benchmark(
            figures=ours.figures,
            rounds=len(ours.times),
            ratio=ratio_of(ours.times, baseline.times) if baseline and theirs else None,
            baseline=theirs,
            no_ratio=no_ratio,
        )
        return checked.model_copy(update={"benchmark": benchmark}), observation

    def _load_baseline(self, item: CaseItem) -> tuple[Side | None, str | None]:
        """The baseline, if it too has the right answer; or why there is none."""
        if self.baseline is None:
            return None, "the run has no baseline"
        try:
            result = check(self.baseline, item.case, item.variant)
        except StartupError as error:
            return None, f"the baseline {error}"
        return (None, fault) if (fault := _fault(result)) else (Side(self.baseline), None)


def _judge_again(
    item: CaseItem, side: Side, checked: Observation, tolerance: Tolerance | None
) -> tuple[Result, Observation]:
    """Without state the answer must not have changed, though an engine may recompile once warm."""
    program, steps = item.variant.program, checked.steps
    if not (side.failure or program.states or program.readers):
        steps = (*steps[:-1], replace(steps[-1], fetch=side.outputs))
    seen = replace(checked, steps=steps, failure=side.failure)
    return judge(item.case, item.variant, seen, tolerance), seen


def _fault(baseline: Result) -> str | None:
    passed = baseline.status == "passed"
    return None if passed else f"the baseline: {baseline.outcome}: {baseline.headline}"


def _baseline_spec(config: pytest.Config, backend: BackendSpec) -> BackendSpec | None:
    option = config.option
    if option.gradspec_baseline == NO_BASELINE:
        return None
    return replace(
        backend,
        name=option.gradspec_baseline or DEFAULT_BASELINE,
        python=option.gradspec_baseline_python,
        device=option.gradspec_baseline_device,
        options=dict(option.gradspec_baseline_option or ()),
    )
