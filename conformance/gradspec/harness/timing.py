"""Times two workers in short alternating turns, so that both meet the same machine."""

from __future__ import annotations

import contextlib
import math
import os
import signal
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gradspec import parse
from gradspec.harness.estimates import median_of
from gradspec.harness.process import WorkerProcess
from gradspec.harness.runner import BackendSpec, InProcess, Runner
from gradspec.results.records import Figures
from gradspec.worker.job import COMPILE, Failure, Job, JobStep, Observed
from gradspec.worker.meters import allowed_cores

TURN_SECONDS = 0.01
WARM_UP_SHARE = 0.1
WARM_UP_TURNS = 3

# What an engine loads on first use must not count as the build of whichever workload comes first.
PRIMERS = (
    "w = parameter(float[2], init=1)\ny = sum(w * w)",
    "w = parameter(float[2], init=1)\ny = sum(w * w)\nminimize(y, sgd(0.1))",
)


class Budget(NamedTuple):
    seconds: float
    """The wall-clock time that each side gets."""
    min_rounds: int


class TimingRunner(Runner):
    """Its worker keeps the executable of the latest job, and runs on `cores` cores (0: all)."""

    job_request = "load"

    def __init__(self, spec: BackendSpec, cores: int) -> None:
        super().__init__(spec)
        allowed = allowed_cores()
        # The last cores are quietest, since the first tends to serve the interrupts.
        self.cores = allowed[-cores:] if cores and spec.isolation != "none" else allowed

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the worker, whose idle thread pool would spin and take time from the other."""
        worker = self._worker
        if not isinstance(worker, WorkerProcess):
            yield
            return
        worker.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            worker.send_signal(signal.SIGCONT)

    def _spawn(self) -> WorkerProcess | InProcess:
        with _held_to(self.cores):  # The worker inherits it, and sizes its thread pools by it.
            return super()._spawn()

    def _launch(self) -> WorkerProcess | InProcess:
        worker = super()._launch()
        for source in PRIMERS:
            job = Job(parse(source, outputs=["y"], dtype="f32"), (JobStep(fetch=("y",)),))
            if job.program.features.isdisjoint(self.info.unsupported):
                worker.send(("run", job))
                worker.receive(COMPILE, self.spec.timeout)
            if worker.ended:
                return super()._launch()  # The workloads will show what is wrong.
        return worker


@dataclass
class Side:
    """A runner whose latest job has passed, and what became of it."""

    runner: TimingRunner
    times: list[float] = field(default_factory=list)
    """The time of one step, in each round."""
    steps_per_turn: int = 1
    failure: Failure | None = None
    figures: Figures | None = None
    outputs: Mapping[str, Observed] = field(default_factory=dict)
    """What the last run gave."""

    def take_turn(self) -> None:
        if (seconds := self._ask("repeat", self.steps_per_turn)) is not None:
            self.times.append(seconds)

    def warm_up(self, seconds: float) -> None:
        """Take turns that do not count, and find how many steps fill one."""
        deadline = time.monotonic() + seconds
        while not self.failure and (len(self.times) < WARM_UP_TURNS or time.monotonic() < deadline):
            self.take_turn()
            self.steps_per_turn = math.ceil(TURN_SECONDS / min(self.times, default=math.inf))
        self.times.clear()

    def finish(self) -> None:
        if (reply := self._ask("report")) is not None:
            build, first_run, on_host, on_device, self.outputs = reply
            self.figures = Figures(
                build=build,
                first_run=first_run,
                step=median_of(self.times),
                peak_memory=on_host,
                device_memory=on_device,
            )

    def _ask(self, name: str, *arguments: object) -> Any:
        if self.failure is None:
            reply = self.runner.request(name, *arguments)
            if not isinstance(reply, Failure):
                return reply
            self.failure = reply
        return None


def race(ours: Side, baseline: Side | None, budget: Budget) -> None:
    """Fill in both sides. If the baseline fails, ours goes on alone."""
    sides = [ours, baseline] if baseline else [ours]
    for side in sides:
        with _alone(side, sides):
            side.warm_up(WARM_UP_SHARE * budget.seconds)
    deadline = time.monotonic() + len(sides) * budget.seconds
    rounds = max(1, budget.min_rounds)
    while not ours.failure and (len(ours.times) < rounds or time.monotonic() < deadline):
        for side in sides:  # Always in this order, so that each turn follows the other side's.
            with _alone(side, sides):
                side.take_turn()
    if not ours.failure:
        for side in sides:
            side.finish()


@contextlib.contextmanager
def _alone(side: Side, sides: list[Side]) -> Iterator[None]:
    with contextlib.ExitStack() as pauses:
        for other in sides:
            if other is not side:
                pauses.enter_context(other.runner.paused())
        yield


@contextlib.contextmanager
def _held_to(cores: list[int]) -> Iterator[None]:
    before = allowed_cores()
    if cores == before:
        yield
        return
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)
