"""`gradspec verify`: check expected values against the oracle and finite differences."""

from __future__ import annotations

import argparse
import sys

from gradspec_cli.case_paths import add_paths, files_under


def configure(parser: argparse.ArgumentParser) -> None:
    add_paths(parser)


def run(args: argparse.Namespace) -> int:
    files = files_under(args.paths)
    from gradspec_tools.oracle.verifying import Verification  # Late, since it loads torch.

    verification = Verification()
    for file in files:
        verification.add_file(file)
    for fault in verification.faults:
        print(fault, file=sys.stderr)
    faults, cases = len(verification.faults), verification.counts["cases"]
    print(f"{verification.summary()}{'failed' if faults else 'ok'}: cases {cases}, faults {faults}")
    return 1 if faults else 0
