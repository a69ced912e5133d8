"""Checks the expected values of a case file against the oracle and finite differences."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from gradspec.case import DEFAULT_TOLERANCES, Case, Tolerance, Variant
from gradspec.casefile import load_text, read_text
from gradspec.documents.document import Document
from gradspec.errors import LoadError
from gradspec.harness.judge import job_for
from gradspec.worker.job import Observed
from gradspec_backends.eager.differences import probe_gradients
from gradspec_tools.oracle.runs import (
    MASKS,
    disagreement,
    in_f64,
    is_random,
    observations,
    value_variants,
)


@dataclass
class Verification:
    faults: list[LoadError] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    """What each method confirmed. A case that the oracle disputes is in no count but "cases"."""

    def add_file(self, file: Path) -> None:
        try:
            text = read_text(file)
            cases, document = load_text(text, file), Document(text, file)
        except LoadError as error:
            self.faults.append(error)
            return
        for case in cases:
            self.counts["cases"] += 1
            if cause := self._dispute(case, document):
                self.faults.append(
                    LoadError(f"{case.name}: {cause}", file=str(file), line=case.line)
                )

    def _dispute(self, case: Case, document: Document) -> str | None:
        listed = value_variants(case)
        if not listed:
            self.counts["counts only"] += 1
            return None
        variant = in_f64(case, document)
        cause = disagreement(case, variant, like=listed[0])
        # A case that leaves out f64 may be about what a narrower dtype does, such as overflow.
        if cause and (variant is listed[0] or any(disagreement(case, own) for own in listed)):
            return f"the oracle disagrees in {cause}"
        self.counts["f64" if variant.name == "f64" and not cause else "own dtype"] += 1
        self.counts["random"] += is_random(job_for(case, variant))
        if case.raises:
            self.counts["errors"] += 1
            return None
        self._count_values(case, listed[0] if cause else variant, like=listed[0])
        return None if cause else self._dispute_gradients(variant)

    def _count_values(self, case: Case, variant: Variant, like: Variant) -> None:
        seen = next(observations(job_for(case, variant)))
        for step, got in zip(like.steps, seen.steps, strict=True):
            self.counts["errors"] += bool(step.raises)
            groups = ("values", step.fetch, got.fetch), ("states", step.state, got.state)
            for kind, expected, found in groups:
                for name, value in found.items():
                    lost = _is_lost(value, expected[name].dtype, case.tolerance)
                    self.counts["below atol" if lost else kind] += 1

    def _dispute_gradients(self, variant: Variant) -> str | None:
        probes = list(probe_gradients(variant.program, variant.steps))
        self.counts["differenced"] += any(probe.verdict == "agrees" for probe in probes)
        for probe in probes:
            self.counts["confirmed"] += probe.confirmed
            doubt = probe.verdict if probe.verdict in ("inconclusive", "custom") else "lost"
            self.counts[doubt] += probe.elements - probe.confirmed
            if probe.verdict == "differs":
                return (
                    f"in step {probe.step + 1}, the gradient on line {probe.line} of the program "
                    f"is {probe.by_autograd:.9g} along a random direction, but finite differences "
                    f"give {probe.by_difference:.9g}"
                )
        return None

    def summary(self) -> str:
        counts = self.counts
        lines = [
            (counts["f64"], "cases agree with the oracle in f64"),
            (counts["own dtype"], "cases agree with it in their own dtypes only"),
            (counts["values"], "  fetched values"),
            (counts["states"], "  states"),
            (counts["below atol"], "  more are unconfirmed: not 0, yet within atol of 0"),
            (counts["errors"], "  expected errors"),
            (counts["random"], f"  cases with dropout, each under {MASKS} sets of masks"),
            (counts["differenced"], "cases have gradients that agree with finite differences"),
            (counts["confirmed"], "  elements of gradients"),
            (counts["lost"], "gradient elements are 0, or too small for differences to confirm"),
            (counts["inconclusive"], "gradient elements are at a kink, or not finite"),
            (counts["custom"], "gradient elements follow a custom rule, and are no derivatives"),
            (counts["counts only"], "cases have only op counts, which neither method checks"),
        ]
        return "".join(f"{number:>7,} {what}\n" for number, what in lines if number)


def _is_lost(value: Observed, dtype: str, tolerance: Tolerance | None) -> bool:
    """Whether the oracle's value is not zero, though the comparison could not tell it from zero."""
    if dtype not in DEFAULT_TOLERANCES:
        return False
    largest = np.abs(np.asarray(value, np.float64)).max(initial=0)
    return bool(0 < largest <= (tolerance or DEFAULT_TOLERANCES[dtype]).atol)
