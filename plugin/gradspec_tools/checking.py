"""Finds what is wrong with case files, without running them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from gradspec.case import Case
from gradspec.casefile import load_file
from gradspec.errors import LoadError
from gradspec.suite import SUITE_VERSION, suite_root


def check_files(files: Iterable[Path]) -> tuple[list[Case], list[LoadError]]:
    """The cases that load, and every fault."""
    cases: list[Case] = []
    faults: list[LoadError] = []
    for file in files:
        try:
            cases += load_file(file)
        except LoadError as error:
            faults.append(error)
    faults += [
        LoadError(cause, file=str(case.file), line=case.line) for case, cause in _flaws(cases)
    ]
    return cases, faults


def _flaws(cases: list[Case]) -> Iterator[tuple[Case, str]]:
    """What loading one file does not refuse: shared names, and the shipped suite's own demands."""
    firsts: dict[str, Case] = {}
    root = suite_root()
    for case in cases:
        if (first := firsts.setdefault(case.name, case)) is not case:
            yield case, f"the name '{case.name}' is already used at {first.file}:{first.line}"
        if case.file.resolve().is_relative_to(root):
            if not (case.about and case.rules):
                yield case, f"'{case.name}' is a shipped case, so it needs 'about' and 'rules'"
            if case.since > SUITE_VERSION:
                yield case, f"'since' is {case.since}, but the suite's version is {SUITE_VERSION}"
