"""Recognises, in a generated program, a fault that an expectations file lists.

The file names cases, so a listed case that may be like the failure is run, and the two are compared
as any two failures are.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from gradspec.analysis.slices import slice_for
from gradspec.case import Case, Variant
from gradspec.casefile import case_files, load_file
from gradspec.expectations.file import Known
from gradspec.expectations.gate import Gate
from gradspec.expectations.patterns import fits
from gradspec.harness.judge import item_of
from gradspec.ir.table import SIGNATURES
from gradspec.results.causes import INCIDENTAL, explains, signature, traits
from gradspec.results.records import Item, Result
from gradspec.suite import case_names, suite_root
from gradspec_tools.fuzz.generate import DTYPES

REQUESTS = frozenset(name for name, op in SIGNATURES.items() if op.requests_gradient)

Check = Callable[[Case, Variant, str], Result]
"""Runs a variant on the backend, as the item with this id."""


@dataclass
class _Listed:
    """A shipped case that an entry lists."""

    entry: Known
    item: Item
    case: Case
    variant: Variant

    @cached_property
    def parts(self) -> list[frozenset[str]]:
        """The traits of the program, and of what computes each of its results."""
        program = self.variant.program
        checked = (*program.outputs.values(), *(s.handle for s in program.states.values()))
        slices = (slice_for(program, value) for value in checked)
        return [part.features - INCIDENTAL for part in (program, *slices)]

    def may_explain(self, failure: Result) -> bool:
        """A cheap guess, so that few of the listed cases have to be run."""
        pinned = self.entry.symptoms_of(self.item)
        if pinned and signature(failure).names_the_cause:
            error = failure.symptom.removesuffix(f" in {failure.phase}")
            return any(error in symptom or fits(symptom, failure.symptom) for symptom in pinned)
        has_features = any(part.issubset(failure.features) for part in self.parts)
        return failure.status in self.entry.status and has_features


class KnownFaults:
    def __init__(self, gate: Gate, check: Check) -> None:
        self.gate, self.check = gate, check
        self._examples: dict[str, Result] = {}

    def add(self, example: Result) -> bool:
        """Keep a case's result as an example, and tell whether the expectations admit it."""
        entry = self.gate.admitting(example)
        self._examples[example.id] = example.model_copy(update={"known": entry and entry.reason})
        return entry is not None

    def example_for(self, failure: Result) -> Result | None:
        """A listed failure that is like this one. Its `known` is the reason."""
        if entry := self.gate.admitting(failure):
            return failure.model_copy(update={"known": entry.reason})
        return next((known for known in self._candidates(failure) if _covers(known, failure)), None)

    def _candidates(self, failure: Result) -> Iterator[Result]:
        yield from list(self._examples.values())
        for listed in self._listed:
            if listed.item.id not in self._examples and listed.may_explain(failure):
                self.add(self.check(listed.case, listed.variant, listed.item.id))
                yield self._examples[listed.item.id]

    @cached_property
    def _listed(self) -> list[_Listed]:
        """The smallest first. Only the files that hold one are loaded."""
        found = []
        for file in case_files(suite_root()) if self.gate.known else ():
            path = f"cases/{file.relative_to(suite_root()).as_posix()}"
            items = (
                Item(id=f"{path}::{name}[{dtype}]", name=name, variant=dtype)
                for name in case_names(file)
                for dtype in DTYPES
            )
            for case in load_file(file) if any(map(self._entries, items)) else ():
                for variant in (variant for variant in case.variants if variant.name in DTYPES):
                    item = item_of(case, variant, f"{path}::{case.name}[{variant.name}]")
                    found += [_Listed(entry, item, case, variant) for entry in self._entries(item)]
        return sorted(found, key=lambda listed: len(listed.variant.program.source))

    def _entries(self, item: Item) -> list[Known]:
        entries = self.gate.entries(item)
        return [e for e in entries if e.cases and not {"passed", "unsupported"} >= set(e.status)]


def _covers(known: Result, failure: Result) -> bool:
    """A wrong value or gradient in plain arithmetic must not hide every other one."""
    is_specific = signature(known).names_the_cause or not traits(known) <= REQUESTS
    return bool(known.known) and is_specific and explains(known, failure)
