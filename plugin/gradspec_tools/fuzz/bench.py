"""Where a campaign's programs are run: in this process, or in several others."""

from __future__ import annotations

import multiprocessing
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol, TypeVar

from gradspec.case import Case, Tolerance, Variant
from gradspec.casefile import load_text
from gradspec.expectations.gate import Gate
from gradspec.harness.judge import item_features, item_of, job_for, judge
from gradspec.harness.runner import BackendSpec, Runner
from gradspec.results.records import Item, Result
from gradspec_tools.fuzz.referee import GENERATED, Referee, Standard, Verdict
from gradspec_tools.fuzz.sample import Sample
from gradspec_tools.fuzz.shrink import Shrinker

T = TypeVar("T")


class Benches(Protocol):
    def run(self, task: Callable[[Bench], T]) -> T:
        """Do a task on any free bench. The task may have to be pickled."""


@dataclass
class Bench:
    """One backend, with the referee that judges it."""

    backend: Runner
    gate: Gate
    avoided: frozenset[str] = frozenset()

    @cached_property
    def referee(self) -> Referee:
        return Referee()

    def run(self, task: Callable[[Bench], T]) -> T:
        return task(self)

    def test(self, sample: Sample, standard: Standard = GENERATED) -> Verdict:
        features = tuple(sample.program.features)
        item = Item(id="sample", name="sample", variant=sample.dtype, features=features)
        standard = replace(standard, tolerance=self._tolerance(item))
        return self.referee.test(self.backend, sample, standard)

    def shrunk(self, failed: Verdict, seconds: float) -> Verdict:
        shrinker = Shrinker(failed, self.test, avoided=self.avoided)
        shrinker.shrink(seconds)
        return shrinker.best

    def check(self, case: Case, variant: Variant, id: str) -> Result:
        """What pytest would make of an item."""
        seen = self.backend.run(job_for(case, variant), item_features(case, variant))
        result = judge(case, variant, seen, self._tolerance(item_of(case, variant, id)))
        return result.model_copy(update={"id": id})

    def replay(self, text: str, file: str) -> Result:
        """Run a saved find in a fresh worker, since an earlier program may have spoilt this one."""
        self.backend.retire()
        (case,) = load_text(text, file)
        (variant,) = case.variants
        return self.check(case, variant, f"{file}::{case.name}[{variant.name}]")

    def _tolerance(self, item: Item) -> Tolerance | None:
        override = self.gate.tolerance(item)
        return Tolerance(override.rtol, override.atol) if override else None


class Pool:
    """Benches in other processes, for as many threads.

    A thread must hold `turn`, and gives it up only while it waits for a bench. So the threads can
    share one campaign.
    """

    def __init__(self, processes: ProcessPoolExecutor) -> None:
        self.processes = processes
        self.turn = threading.Lock()

    def run(self, task: Callable[[Bench], T]) -> T:
        future = self.processes.submit(_do, task)
        self.turn.release()
        try:
            return future.result()
        finally:
            self.turn.acquire()


@contextmanager
def pool_like(bench: Bench, size: int) -> Iterator[Pool]:
    context = multiprocessing.get_context("spawn")  # A fork would copy torch's locks.
    settings = bench.backend.spec, bench.gate, bench.avoided
    with ProcessPoolExecutor(size, context, _open_bench, settings) as processes:
        yield Pool(processes)


_bench: Bench
"""In a process of a pool, its own."""


def _open_bench(spec: BackendSpec, gate: Gate, avoided: frozenset[str]) -> None:
    global _bench
    _bench = Bench(Runner(spec), gate, avoided)
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _do(task: Callable[[Bench], T]) -> T:
    """Ctrl-C ends a task, and passes over a process that is idle."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        _bench.backend.start()
        return task(_bench)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
