"""Prepares a written case for the shrinker."""

from __future__ import annotations

import ast
from dataclasses import replace
from functools import partial

from gradspec.case import Case, Variant
from gradspec.harness.judge import job_for
from gradspec.harness.runner import Runner
from gradspec_tools.fuzz.referee import Conditioning, Hazard, Referee, Standard
from gradspec_tools.fuzz.sample import Sample
from gradspec_tools.fuzz.shrink import Shrinker, source_of
from gradspec_tools.oracle.runs import disagreement


class Irreducible(Exception):
    """Why a case cannot be shrunk. The message is meant for the user."""


def shrinker_for(backend: Runner, referee: Referee, case: Case, variant: Variant) -> Shrinker:
    """The smaller programs have no written values, so the oracle must be right about this one."""
    if variant.ops:
        raise Irreducible("it counts ops, and the oracle has no counts for a smaller program")
    if difference := disagreement(case, variant):
        raise Irreducible(f"the oracle fails it too, so the case may be wrong: {difference}")
    sample = Sample.of(job_for(case, variant))
    sample = replace(sample, source=source_of(ast.parse(sample.source)))
    standard = Standard(case.tolerance, margin=1)
    # A case may be about a kink or an overflow. A smaller one must not gain one that it lacked.
    hazards = frozenset(Conditioning(sample, standard).hazards()) - {Hazard.RANDOM}
    standard = replace(standard, excused=hazards)
    if referee.agree(sample, standard).outcome != "passed":
        standard = replace(standard, consults_reference=False)
    verdict = referee.test(backend, sample, standard)
    if verdict.outcome != "failed":
        raise Irreducible(
            "it did not fail a second time, against the oracle's own values: "
            "it is flaky, or at the edge of its tolerance"
        )
    return Shrinker(verdict, partial(referee.test, backend), standard)
