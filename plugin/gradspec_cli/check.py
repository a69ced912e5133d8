"""`gradspec check`: validate case files without running them."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Iterator

from gradspec import LoadError
from gradspec.case import Case
from gradspec.casefile import load_file
from gradspec.casefile.model import json_schema
from gradspec.suite import SUITE_VERSION, suite_root
from gradspec_cli.case_paths import add_paths, files_under
from gradspec_cli.main import CommandError
from gradspec_reports.units import counted


def configure(parser: argparse.ArgumentParser) -> None:
    add_paths(parser)
    parser.add_argument(
        "--schema", action="store_true", help="print the JSON Schema of case files instead"
    )


def run(args: argparse.Namespace) -> int:
    if args.schema:
        if args.paths:
            raise CommandError("--schema checks nothing, so it takes no PATH")
        print(json.dumps(json_schema(), indent=2))
        return 0
    files = files_under(args.paths)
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
    for fault in faults:
        print(fault, file=sys.stderr)
    checked = counted(len(files), "file")
    if faults:
        print(f"{counted(len(faults), 'fault')} in {checked}")
        return 1
    tests = counted(sum(len(case.variants) for case in cases), "test")
    print(f"ok: {counted(len(cases), 'case')} ({tests}) in {checked}")
    return 0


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
