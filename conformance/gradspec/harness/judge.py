"""Turns a case into a job, and what was observed into a result."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from gradspec.analysis.slices import slice_for
from gradspec.case import Case, Expected, Step, Tolerance, Variant
from gradspec.errors import ERROR_KINDS
from gradspec.harness.compare import compare, show_value
from gradspec.harness.runner import Runner
from gradspec.harness.symptoms import symptom
from gradspec.ir.graph import Value
from gradspec.results.records import Difference, Item, Raised, Result
from gradspec.worker.job import (
    COMPILE,
    OP_COUNTS,
    Failure,
    Job,
    JobStep,
    Observation,
    Observed,
    StepObservation,
    step_phase,
)

MAX_MISMATCHES = 50


def check(runner: Runner, case: Case, variant: Variant) -> Result:
    """Run one variant and judge it."""
    observation = runner.run(job_for(case, variant), item_features(case, variant))
    return judge(case, variant, observation)


def job_for(case: Case, variant: Variant) -> Job:
    steps = tuple(
        JobStep(step.feed, tuple(step.fetch), tuple(step.state), step.rewind)
        for step in _steps(case, variant)
    )
    return Job(variant.program, steps, count_ops=bool(variant.ops))


def item_features(case: Case, variant: Variant) -> frozenset[str]:
    """The program's features, and what the case asks for besides: errors, or op counts."""
    asked = {step.raises for step in _steps(case, variant) if step.raises}
    return variant.program.features | ({"op_counts"} if variant.ops else asked)


def item_of(case: Case, variant: Variant, id: str | None = None) -> Item:
    return Item(
        id=id or f"{case.name}[{variant.name}]",
        name=case.name,
        variant=variant.name,
        digest=case.digest,
        features=tuple(sorted(item_features(case, variant))),
    )


def judge(
    case: Case, variant: Variant, observation: Observation, tolerance: Tolerance | None = None
) -> Result:
    """The first thing that went wrong decides the status. `tolerance` overrides the case's."""
    steps = _steps(case, variant)
    findings = Findings(tolerance or case.tolerance)
    failure = observation.failure
    if failure and failure.phase == COMPILE and case.raises and not variant.ops:
        failure = findings.error(COMPILE, case.raises, failure)
    elif variant.ops:
        failure = failure or findings.counts(variant.ops, observation.counts or {})
    else:
        failure = findings.steps(steps, observation)

    verdict: dict[str, Any] = {"status": "passed"}
    if findings.mismatches:
        first = findings.mismatches[0]
        later = f"\nthen in {failure.phase}: {failure.message}" if failure else ""
        message = f"{first.subject}: {first.summary}{later}"
        verdict = {"status": "wrong", "phase": first.phase, "message": message}
    elif failure:
        status = "error" if failure.kind in ERROR_KINDS else failure.kind
        verdict = {"status": status, "phase": failure.phase, "message": failure.message}
    feeds = {step_phase(index): step.feed for index, step in enumerate(steps)}
    worst = max(findings.errors, default=math.inf)
    raised = failure or findings.other_error
    return Result(
        **dict(item_of(case, variant)),
        about=case.about,
        rules=case.rules,
        level="strict" if case.is_strict else "core",
        origin=case.origin,
        since=case.since,
        program=variant.program.source,
        size=sum(1 for _ in variant.program.walk()),
        feed={k: show_value(v) for k, v in feeds.get(verdict.get("phase", ""), {}).items()},
        symptom=symptom(findings.differing, failure),
        mismatches=tuple(findings.mismatches[:MAX_MISMATCHES]),
        suspects=_suspects(variant, findings),
        raised=Raised(**asdict(raised.origin)) if raised and raised.origin else None,
        frames=raised.frames if raised else (),
        output="" if verdict["status"] == "passed" else observation.output,
        missing=failure.missing if failure else (),
        emulations=dict(observation.emulations),
        worst_error=worst if math.isfinite(worst) else None,
        seconds=round(observation.seconds, 6),
        **verdict,
    )


class Findings:
    """Collects mismatches. Each method returns the failure that is still to be accounted for."""

    def __init__(self, tolerance: Tolerance | None) -> None:
        self.tolerance = tolerance
        self.mismatches: list[Difference] = []
        self.differing: list[tuple[str, str]] = []
        """The phase of each mismatch, and its name in a symptom."""
        self.errors: list[float] = []
        self.wrong_tensors: list[tuple[str, str, str]] = []
        """The phase of each, "fetch" or "state", and its name."""
        self.other_error: Failure | None = None
        """The first error that came in place of an expected one."""

    def steps(self, steps: tuple[Step, ...], observation: Observation) -> Failure | None:
        for index, (step, seen) in enumerate(zip(steps, observation.steps, strict=False)):
            if failure := self._step(step_phase(index), step, seen):
                return failure
        index, failure = len(observation.steps), observation.failure
        if index == len(steps):
            return failure
        assert failure is not None, "steps are missing, and nothing says why"
        if (expected := steps[index].raises) and failure.phase == step_phase(index):
            # It stopped the job, so whatever its kind it did not come from `run` as expected.
            return (
                failure
                if failure.kind == expected
                else self.error(failure.phase, expected, failure)
            )
        return failure

    def error(self, phase: str, expected: str, raised: Failure | None) -> Failure | None:
        if raised and raised.kind in ("crashed", "timeout", "unsupported"):
            return raised
        if raised is None or raised.kind != expected:
            actual = raised.message if raised else "no error"
            summary = f"expected {expected}, got {actual.splitlines()[0]}"
            manner = "other error" if raised else "no error"
            self._add(phase, "raises", summary, (expected, actual), manner)
            self.other_error = self.other_error or raised
            self.differing.append((phase, raised.gist or raised.kind if raised else "no error"))
        return None

    def counts(self, expected: Mapping[str, int], actual: Mapping[str, int]) -> Failure | None:
        for op, count in expected.items():
            if actual.get(op, count) != count:
                summary = f"expected {count}, got {actual[op]}"
                self._add(OP_COUNTS, f"ops {op}", summary, (str(count), str(actual[op])), "count")
                self.differing.append((OP_COUNTS, op))
        if absent := [op for op in expected if op not in actual]:
            return Failure("unsupported", OP_COUNTS, f"no count of {', '.join(absent)}")
        return None

    def _step(self, phase: str, step: Step, seen: StepObservation) -> Failure | None:
        if step.raises:
            self.error(phase, step.raises, seen.raised)
        elif seen.raised:
            return seen.raised
        self._tensors(phase, "fetch", step.fetch, seen.fetch)
        self._tensors(phase, "state", step.state, seen.state)
        return None

    def _tensors(
        self, phase: str, kind: str, expected: Mapping[str, Expected], seen: Mapping[str, Observed]
    ) -> None:
        # A name that the backend left out is there as "nothing"; only a failure leaves gaps.
        for name, actual in seen.items():
            difference, error, manner = compare(expected[name], actual, self.tolerance)
            if error is not None:
                self.errors.append(error)
            if difference:
                texts = show_value(expected[name].value), show_value(actual)
                self._add(phase, f"{kind} {name}", difference, texts, manner)
                self.wrong_tensors.append((phase, kind, name))
                subject = name if kind == "fetch" else f"state {name}"
                self.differing.append(
                    (phase, f"type of {subject}" if manner == "type" else subject)
                )

    def _add(
        self, phase: str, subject: str, summary: str, texts: tuple[str, str], manner: str
    ) -> None:
        expected, actual = texts
        self.mismatches.append(
            Difference(
                phase=phase,
                subject=subject,
                summary=summary,
                expected=expected,
                actual=actual,
                manner=manner,
            )
        )


def _suspects(variant: Variant, findings: Findings) -> tuple[str, ...]:
    """Of the wrong tensors of the first wrong step, the one that needs least says most."""
    if not findings.wrong_tensors:
        return ()
    program, first_phase = variant.program, findings.wrong_tensors[0][0]
    wrong: list[Value] = [
        program.outputs[name] if kind == "fetch" else program.states[name].handle
        for phase, kind, name in findings.wrong_tensors[:MAX_MISMATCHES]
        if phase == first_phase
    ]
    slices = (slice_for(program, value) for value in wrong)
    return tuple(sorted(min(slices, key=lambda part: len(list(part.walk()))).features))


def _steps(case: Case, variant: Variant) -> tuple[Step, ...]:
    """The steps to run: none to count ops, and only the first of a case that must fail."""
    if variant.ops:
        return ()
    if case.raises:
        return (replace(variant.steps[0] if variant.steps else Step(), raises=case.raises),)
    return variant.steps
