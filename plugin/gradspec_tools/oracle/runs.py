"""Runs cases on the oracle, in this process."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from gradspec.backend import Backend
from gradspec.case import Case, Expected, Variant
from gradspec.casefile import load_in_dtype
from gradspec.documents.document import Document
from gradspec.errors import LoadError
from gradspec.harness.judge import job_for, judge
from gradspec.ir.types import numpy_dtype
from gradspec.worker.job import Job, Observation, Observed
from gradspec.worker.observe import Host, observe
from gradspec_backends.eager import Eager

MASKS = 8
"""How many sets of dropout masks a fact must hold for, to count as independent of them."""

_BY_PRECISION = ("f64", "f32", "f16", "bf16")


def value_variants(case: Case) -> list[Variant]:
    """The variants that check values, the most precise first."""
    variants = {variant.name: variant for variant in case.variants}
    return [variants[dtype] for dtype in _BY_PRECISION if dtype in variants]


def in_f64(case: Case, document: Document) -> Variant:
    """The case with `float` as f64, listed or not, unless its program cannot be read that way."""
    listed = value_variants(case)[0]
    if listed.name == "f64":
        return listed
    # Loaded again, so that the inputs are as written and not as rounded.
    try:
        return load_in_dtype(document, case.name, "f64").variants[0]
    except LoadError:
        return listed


def is_random(job: Job) -> bool:
    return any(op.name == "dropout" and op.attrs["training"] for op in job.program.walk())


def run_on(backend: Backend, job: Job) -> Observation:
    host = Host()
    host.backend = backend
    return observe(host, job)


def observations(job: Job) -> Iterator[Observation]:
    """What the oracle gives: once, or for each of several sets of dropout masks."""
    for seed in range(MASKS if is_random(job) else 1):
        yield run_on(Eager(seed=seed), job)


def disagreement(case: Case, variant: Variant, like: Variant | None = None) -> str | None:
    """How the oracle differs from the variant's expected values, if it does.

    With `like`, each value has the tolerance of its dtype in that variant.
    """
    job = job_for(case, variant)
    for seen in observations(job):
        if like is not None:
            seen = _retyped(seen, like)
        result = judge(case, like or variant, seen)
        if result.status != "passed":
            return f"{result.phase}: {result.message}"
    return None


def _retyped(seen: Observation, like: Variant) -> Observation:
    def rounded(
        values: Mapping[str, Observed], expected: Mapping[str, Expected]
    ) -> dict[str, Observed]:
        with np.errstate(over="ignore"):
            return {
                name: x if isinstance(x, str) else x.astype(numpy_dtype(expected[name].dtype))
                for name, x in values.items()
            }

    steps = (
        replace(got, fetch=rounded(got.fetch, step.fetch), state=rounded(got.state, step.state))
        for got, step in zip(seen.steps, like.steps, strict=False)
    )
    return replace(seen, steps=tuple(steps))
