"""`gradspec check`: validate case files without running them."""

from __future__ import annotations

import argparse
import json
import sys

from gradspec.casefile.model import json_schema
from gradspec.text import counted
from gradspec_cli.case_paths import add_paths, files_under
from gradspec_cli.main import CommandError
from gradspec_tools.checking import check_files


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
    cases, faults = check_files(files)
    for fault in faults:
        print(fault, file=sys.stderr)
    checked = counted(len(files), "file")
    if faults:
        print(f"{counted(len(faults), 'fault')} in {checked}")
        return 1
    tests = counted(sum(len(case.variants) for case in cases), "test")
    print(f"ok: {counted(len(cases), 'case')} ({tests}) in {checked}")
    return 0
