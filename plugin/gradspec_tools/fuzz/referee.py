"""Decides what a sample must give, and who is to blame when a backend gives something else."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np

from gradspec.case import DEFAULT_TOLERANCES, Case, Expected, Step, Tolerance, Variant
from gradspec.errors import LoadError
from gradspec.harness.judge import item_features, job_for, judge
from gradspec.harness.runner import BackendSpec, Runner
from gradspec.ir.types import FLOATS, Type
from gradspec.results.records import Result
from gradspec.text import gist
from gradspec.worker.job import COMPILE, Observation, Observed
from gradspec_tools.fuzz.left_open import metered, nudged
from gradspec_tools.fuzz.sample import Sample

Outcome: TypeAlias = Literal["passed", "failed", "ours", "declined", "ill conditioned"]

ORACLE = BackendSpec("eager", isolation="none")
REFERENCE = BackendSpec("reference", isolation="none")

MARGIN = 10
"""A value is wrong only if it is off by this many default tolerances."""
NUDGES = {"f64": 1e-9, "f32": 1e-5}
"""How far inputs are moved: far above rounding, and 100 times or more below a wrong value."""
LARGEST_RESULT = 1e4
LARGEST_INTERMEDIATE = 1e9


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    sample: Sample
    case: Case | None = None
    """The sample with the oracle's values, if it gave any."""
    result: Result | None = None
    """The backend's result; or, where the fault is ours, the reference's or the oracle's."""

    @property
    def symptom(self) -> str:
        """How it failed, less whatever depends on the program's names, sizes and values."""
        result = self.result
        if result is None or self.outcome not in ("failed", "ours"):
            return ""
        if result.status != "wrong":
            when = "building" if result.phase == COMPILE else "running"
            return f"{result.status} in {when}: {gist(result.message)}"
        first = result.mismatches[0]
        if first.subject == "raises":
            return f"wrong error: {gist(first.summary)}"
        is_type = re.match(r"expected (b?f\d|i\d|bool)", first.summary)
        return "wrong shape or dtype" if is_type else "wrong value"


class Referee:
    """Runs the oracle and the reference in this process."""

    def __init__(self, oracle: BackendSpec = ORACLE, reference: BackendSpec = REFERENCE) -> None:
        self.oracle, self.reference = Runner(oracle), Runner(reference)
        self.oracle.start()
        self.reference.start()

    def agree(self, sample: Sample) -> Verdict:
        """Whether the reference gives what the oracle does."""
        seen = self.oracle.run(sample.job)
        if seen.failure and seen.failure.kind != "no_gradient":
            empty = _case(sample, Observation())
            return Verdict("ours", sample, None, judge(empty, empty.variants[0], seen))
        if not _is_within(seen, LARGEST_RESULT):
            return Verdict("ill conditioned", sample)
        return self._check(self.reference, "ours", sample, _case(sample, seen))

    def test(self, backend: Runner, sample: Sample) -> Verdict:
        """The backend runs only what the oracle and the reference agree on."""
        agreed = self.agree(sample)
        if agreed.outcome != "passed" or agreed.case is None:
            return agreed
        return self._check(backend, "failed", sample, agreed.case)

    def _check(self, runner: Runner, blame: Outcome, sample: Sample, case: Case) -> Verdict:
        (variant,) = case.variants
        seen = runner.run(job_for(case, variant), item_features(case, variant))
        result = _judge(case, seen, sample.dtype)
        if result.status in ("passed", "unsupported"):
            outcome: Outcome = "passed" if result.status == "passed" else "declined"
            return Verdict(outcome, sample, case, result)
        # Conditioning is checked only after a failure, since that takes several more runs.
        if exact := self._if_well_conditioned(sample):
            result = _judge(exact, seen, sample.dtype)
            return Verdict("passed" if result.status == "passed" else blame, sample, exact, result)
        return Verdict("ill conditioned", sample, case, result)

    def _if_well_conditioned(self, sample: Sample) -> Case | None:
        """The case with values from f64, unless it overflows or they are easily moved."""
        try:
            meter = metered(sample).job
            twins = [nudged(sample, sign * NUDGES[sample.dtype]).job for sign in (1, -1)]
        except LoadError:  # Shrinking has put an integer where the generator puts floats.
            return None
        if not _is_within(self.oracle.run(meter), LARGEST_INTERMEDIATE):
            return None
        in_f64 = replace(sample, dtype="f64")
        seen = self.oracle.run(in_f64.job)
        exact = _case(in_f64, seen)
        if any(_judge(exact, self.oracle.run(t), sample.dtype).status != "passed" for t in twins):
            return None
        case = _case(sample, seen)
        rounded = judge(case, case.variants[0], self.oracle.run(sample.job))
        return case if rounded.status == "passed" else None


def _judge(case: Case, seen: Observation, dtype: str) -> Result:
    tolerance = Tolerance(*(MARGIN * bound for bound in DEFAULT_TOLERANCES[dtype]))
    return judge(case, case.variants[0], seen, tolerance)


def _case(sample: Sample, seen: Observation) -> Case:
    """The case that expects what was seen."""
    program = sample.program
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
        for asked, got in zip(sample.job.steps, seen.steps, strict=False)
    ]
    variant = Variant(sample.dtype, program, tuple(steps or [Step(sample.job.steps[0].feed)]))
    return Case("sample", (variant,), Path(), raises=seen.failure.kind if seen.failure else None)


def _expected(values: Mapping[str, Observed], types: Mapping[str, Type]) -> dict[str, Expected]:
    return {
        name: Expected(
            types[name].dtype, np.asarray(x, float if types[name].dtype in FLOATS else None)
        )
        for name, x in values.items()
    }


def _is_within(seen: Observation, limit: float) -> bool:
    arrays = (x for step in seen.steps for x in (*step.fetch.values(), *step.state.values()))
    return all((np.abs(np.asarray(x, float)) < limit).all() for x in arrays)
