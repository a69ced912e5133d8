"""The fuzzer's programs for property tests with Hypothesis. This module is public.

backend = gradspec.load_backend("mine")

@settings(deadline=None)
@given(samples(backend.unsupported))
def test_generated_programs(sample):
    assert_conforms(backend, sample)
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache

from hypothesis import assume
from hypothesis import strategies as st

from gradspec import Backend
from gradspec.results.explain import explain
from gradspec.worker.job import Job, Observation
from gradspec_tools.fuzz.case_text import case_text
from gradspec_tools.fuzz.choices import Choices
from gradspec_tools.fuzz.generate import draft, is_usable
from gradspec_tools.fuzz.referee import Referee
from gradspec_tools.fuzz.sample import Sample
from gradspec_tools.oracle.runs import run_on

__all__ = ["Sample", "assert_conforms", "samples"]


@st.composite
def samples(draw: st.DrawFn, avoid: Collection[str] = ()) -> Sample:
    """Programs with their steps, which use none of the features, dtypes and ops in `avoid`."""
    sample = draft(Choices(lambda n: draw(st.integers(0, n - 1))), avoid)
    assume(is_usable(sample, avoid))
    return sample


def assert_conforms(backend: Backend, sample: Sample) -> None:
    """Run a sample on a backend in this process, and compare what it gives with the oracle.

    Hypothesis is told to pass over a sample that the backend declines, or that settles nothing.
    """
    assume(sample.program.features.isdisjoint(backend.unsupported))
    verdict = _referee().test(_InProcess(backend), sample)
    assume(verdict.outcome in ("passed", "failed"))
    if verdict.outcome == "failed" and verdict.result:
        as_case = case_text("generated_program", verdict)
        raise AssertionError(f"{explain(verdict.result)}\n\nas a case file:\n\n{as_case}")


@cache
def _referee() -> Referee:
    return Referee()


@dataclass
class _InProcess:
    backend: Backend

    def run(self, job: Job, features: Iterable[str] | None = None) -> Observation:
        return run_on(self.backend, job)
