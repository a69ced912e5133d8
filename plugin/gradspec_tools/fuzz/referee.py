"""Decides what a sample must give, and who is to blame when a backend gives something else."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Literal, Protocol, TypeAlias

import numpy as np

from gradspec.case import DEFAULT_TOLERANCES, Case, Expected, Step, Tolerance, Variant
from gradspec.errors import LoadError
from gradspec.harness.judge import item_features, job_for, judge
from gradspec.harness.runner import BackendSpec, Runner
from gradspec.ir.types import FLOATS, Type
from gradspec.results.causes import Signature, signature
from gradspec.results.records import Result
from gradspec.worker.job import Job, Observation, Observed
from gradspec_tools.fuzz.sample import Sample, rows_of, with_rows
from gradspec_tools.fuzz.watching import Watch
from gradspec_tools.oracle.runs import MASKS, is_random

Outcome: TypeAlias = Literal["passed", "failed", "ours", "declined", "ill conditioned"]

REFERENCE = BackendSpec("reference", isolation="none")

MARGIN = 10
"""A generated program's value is wrong only if it is off by this many tolerances."""
NUDGES = {"f64": 1e-9, "f32": 1e-5, "f16": 1e-3, "bf16": 4e-3}
"""How far inputs are moved: by rounding or more, and 100 times or more below a wrong value."""
LARGEST_RESULT = 1e4
LARGEST_INTERMEDIATE = 1e9


class Hazard(StrEnum):
    """Why two right engines might disagree on a sample."""

    LARGE_RESULT = "a result is large or not finite"
    LARGE_INTERMEDIATE = "an intermediate value is large"
    NOT_FINITE = "an intermediate value is not finite"
    SENSITIVE = "a result jumps when the inputs and kinks move a little"
    ROUNDING = "a result depends on rounding"
    RANDOM = "a result depends on a dropout mask"


@dataclass(frozen=True)
class Standard:
    """What is asked of a sample, and of a backend on it. The default suits generated programs."""

    tolerance: Tolerance | None = None
    margin: float = MARGIN
    excused: frozenset[Hazard] = frozenset()
    """The hazards that do not disqualify it, since the case that it was cut from had them too."""
    consults_reference: bool = True
    most_work: float = math.inf
    """For the oracle, in the units of `Watch`."""

    def bounds(self, dtype: str) -> Tolerance | None:
        if self.margin == 1:
            return self.tolerance
        return Tolerance(*(self.margin * x for x in self.tolerance or DEFAULT_TOLERANCES[dtype]))


GENERATED = Standard()


class RunsJobs(Protocol):
    """A `Runner`, or a backend in this process."""

    def run(self, job: Job, features: Iterable[str] | None = None) -> Observation: ...


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    sample: Sample
    case: Case | None = None
    """The sample with the oracle's values, if it gave any."""
    result: Result | None = None
    """The backend's result; or, where the fault is ours, the reference's or the oracle's."""
    work: float = 0.0
    """What the sample cost the oracle."""

    @property
    def signature(self) -> Signature | None:
        """How it failed, if it did."""
        failed = self.outcome in ("failed", "ours")
        return signature(self.result) if self.result and failed else None


class Referee:
    """Runs the oracle and the reference in this process."""

    def __init__(self, reference: BackendSpec = REFERENCE) -> None:
        self.reference = Runner(reference)
        self.reference.start()

    def agree(self, sample: Sample, standard: Standard = GENERATED) -> Verdict:
        """Whether the reference gives what the oracle does."""
        watch = Watch(standard.most_work)
        seen = watch.run(sample.job)
        is_too_large = Hazard.LARGE_RESULT not in standard.excused and _has_large_result(seen)
        if watch.work > standard.most_work or is_too_large:
            return Verdict("ill conditioned", sample)
        if seen.failure and seen.failure.kind != "no_gradient":
            empty = expecting(sample.job, Observation())
            return Verdict("ours", sample, None, judge(empty, empty.variants[0], seen), watch.work)
        verdict = Verdict("passed", sample, expecting(sample.job, seen), work=watch.work)
        if not standard.consults_reference:
            return verdict
        return _check(self.reference, "ours", verdict, standard)

    def test(self, backend: RunsJobs, sample: Sample, standard: Standard = GENERATED) -> Verdict:
        """The backend runs only what the oracle and the reference agree on."""
        agreed = self.agree(sample, standard)
        return _check(backend, "failed", agreed, standard) if agreed.outcome == "passed" else agreed


def _check(engine: RunsJobs, blame: Outcome, agreed: Verdict, standard: Standard) -> Verdict:
    sample, case = agreed.sample, agreed.case
    assert case is not None
    (variant,), bounds = case.variants, standard.bounds(sample.dtype)
    seen = engine.run(job_for(case, variant), item_features(case, variant))
    result = judge(case, variant, seen, bounds)
    if result.status in ("passed", "unsupported"):
        outcome: Outcome = "passed" if result.status == "passed" else "declined"
        return replace(agreed, outcome=outcome, result=result)
    # Hazards are looked for only after a failure, since that takes several more runs.
    conditioning = Conditioning(sample, standard)
    if any(hazard not in standard.excused for hazard in conditioning.hazards()):
        return replace(agreed, outcome="ill conditioned", result=result)
    if Hazard.ROUNDING not in standard.excused:
        case = conditioning.exact
        result = judge(case, case.variants[0], seen, bounds)
    outcome = "passed" if result.status == "passed" else blame
    return replace(agreed, outcome=outcome, case=case, result=result)


class Conditioning:
    """Runs a sample on the oracle in f64, and in ways that should not change its results."""

    def __init__(self, sample: Sample, standard: Standard) -> None:
        self.sample, self.standard = sample, standard
        self.precise = _in_f64(sample)
        self.watch = Watch(standard.most_work, measures=True)
        self.seen = self.watch.run(self.precise.job)
        self.exact = expecting(sample.job, self.seen)
        """The sample, with the values that it has in f64."""

    def hazards(self) -> Iterator[Hazard]:
        """The cheapest first."""
        sample, precise, standard = self.sample, self.precise, self.standard
        if _has_large_result(self.seen):
            yield Hazard.LARGE_RESULT
        if self.watch.largest >= LARGEST_INTERMEDIATE:
            yield Hazard.LARGE_INTERMEDIATE
        if not self.watch.finite:
            yield Hazard.NOT_FINITE
        in_f64, wide = expecting(precise.job, self.seen), GENERATED.bounds(sample.dtype)
        nudges = NUDGES[sample.dtype], -NUDGES[sample.dtype]
        if any(self._differs(in_f64, _scaled(precise, 1 + by), wide, nudge=by) for by in nudges):
            yield Hazard.SENSITIVE
        if self._differs(self.exact, sample, standard.tolerance):
            yield Hazard.ROUNDING
        seeds = range(1, MASKS if is_random(sample.job) else 0)
        if any(self._differs(in_f64, precise, standard.tolerance, seed=seed) for seed in seeds):
            yield Hazard.RANDOM

    def _differs(
        self, case: Case, twin: Sample, bounds: Tolerance | None, nudge: float = 0, seed: int = 0
    ) -> bool:
        # A twin's loop may never end, though the sample's does.
        seen = Watch(2 * self.watch.work + 100, nudge, seed=seed).run(twin.job)
        return judge(case, case.variants[0], seen, bounds).status != "passed"


def _in_f64(sample: Sample) -> Sample:
    precise = replace(sample, dtype="f64")
    try:
        return precise if sample.dtype != "f64" and precise.program else sample
    except LoadError:  # It mixes `float` with a dtype that it names.
        return sample


def _scaled(sample: Sample, factor: float) -> Sample:
    steps = (
        step.feeding(
            {
                name: with_rows(fed, rows_of(fed) * factor)
                for name, fed in step.feed.items()
                if rows_of(fed).dtype == float
            }
        )
        for step in sample.steps
    )
    return replace(sample, steps=tuple(steps))


def expecting(job: Job, seen: Observation) -> Case:
    """The case that expects of a job what was seen."""
    program = job.program
    outputs = {name: value.type for name, value in program.outputs.items()}
    states = {name: state.type for name, state in program.states.items()}
    steps = [
        Step(
            asked.feed,
            _expected(got.fetch, outputs),
            _expected(got.state, states),
            asked.rewind,
            got.raised.kind if got.raised else None,
        )
        for asked, got in zip(job.steps, seen.steps, strict=False)
    ]
    variant = Variant(program.dtype, program, tuple(steps or [Step(job.steps[0].feed)]))
    return Case("sample", (variant,), Path(), raises=seen.failure.kind if seen.failure else None)


def _expected(values: Mapping[str, Observed], types: Mapping[str, Type]) -> dict[str, Expected]:
    return {
        name: Expected(
            types[name].dtype, np.asarray(x, float if types[name].dtype in FLOATS else None)
        )
        for name, x in values.items()
    }


def _has_large_result(seen: Observation) -> bool:
    arrays = (x for step in seen.steps for x in (*step.fetch.values(), *step.state.values()))
    return not all((np.abs(np.asarray(x, float)) < LARGEST_RESULT).all() for x in arrays)
