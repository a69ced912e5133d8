"""`gradspec verify`: check expected values against the oracle and finite differences."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from gradspec.casefile import case_files
from gradspec.suite import suite_root
from gradspec_cli.main import CommandError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        type=Path,
        metavar="PATH",
        help="case files, or folders of them (default: the shipped suite)",
    )


def run(args: argparse.Namespace) -> int:
    paths = args.paths or [suite_root()]
    files = {file.resolve(): file for path in paths for file in case_files(path)}
    if not files:
        raise CommandError(f"no case files (.yaml or .yml) in {', '.join(map(str, paths))}")
    from gradspec_cli.oracle.verifying import Verification  # Late, since it loads torch.

    verification = Verification()
    for file in files.values():
        verification.add_file(file)
    for fault in verification.faults:
        print(fault, file=sys.stderr)
    faults, cases = len(verification.faults), verification.counts["cases"]
    print(f"{verification.summary()}{'failed' if faults else 'ok'}: cases {cases}, faults {faults}")
    return 1 if faults else 0
