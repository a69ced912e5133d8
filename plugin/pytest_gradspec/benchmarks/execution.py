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
from pytest_gradspec.execution import STASHED_RESULT, Execution
from pytest_gradspec.flags import DEFAULT_BASELINE, DEFAULT_CORES
from pytest_gradspec.nodes import CaseItem
from pytest_gradspec.settings import Settings

NO_BASELINE = "none"
REFUSED = {"benchmark_cprofile": "the engine runs in a worker", "gradspec_nest": "run it apart"}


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
        if isinstance(item, BenchmarkItem) and (benchmark := item.stash[STASHED_RESULT].benchmark):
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

    def _run(self, item: CaseItem, tolerance: Tolerance | None) -> tuple[Result, Observation]:
        result, observation = super()._run(item, tolerance)
        if result.status == "passed":
            return self._time(item, result, observation, tolerance)
        return result, observation

    def _is_recorded(self, item: CaseItem) -> bool:
        return False  # No engine has to list the workloads that it declines.

    def _rerun_command(self, item: CaseItem) -> str:
        return super()._rerun_command(item) + " --benchmark-only"

    def _time(
        self, item: CaseItem, checked: Result, observation: Observation, tolerance: Tolerance | None
    ) -> tuple[Result, Observation]:
        ours = Side(self.runner)
        with self.runner.paused():
            baseline, no_ratio = self._load_baseline(item)
        race(ours, baseline, self.budget)

        after, seen = _judge_again(item, ours, observation, tolerance)
        if after.status != "passed" or ours.figures is None:
            message = f"when the last step was repeated: {after.message}"
            return after.model_copy(update={"message": message}), seen

        if baseline:
            # Its earlier steps have passed, as ours have, so ours can stand in for them.
            no_ratio = _fault(_judge_again(item, baseline, observation, tolerance)[0])
        theirs = baseline.figures if baseline and not no_ratio else None
        self._times = ours.times
        benchmark = Benchmark(
            figures=ours.figures,
            rounds=len(ours.times),
            ratio=ratio_of(ours.times, baseline.times) if baseline and theirs else None,
            baseline=theirs,
            no_ratio=no_ratio,
            throughput={unit: n / ours.figures.step.value for unit, n in item.case.work.items()},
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
    """Judge the last timed run, since an engine may recompile a program once it is warm.

    A program with state or readers has moved on by then, so only a failure counts against it.
    """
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
