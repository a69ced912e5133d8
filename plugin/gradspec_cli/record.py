"""`gradspec record`: fill in the expected values that case files leave as `null`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from gradspec import LoadError
from gradspec.casefile import read_text
from gradspec.documents.storage import write_edited
from gradspec.text import counted
from gradspec_cli.case_paths import files_under


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", type=Path, metavar="FILE", help="case files, or folders of them"
    )


def run(args: argparse.Namespace) -> int:
    files = files_under(args.paths)
    faults = [fault for file in files for fault in _record_file(file)]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


def _record_file(file: Path) -> list[LoadError]:
    from gradspec_tools.oracle.recording import record  # Here, so that --help need not load torch.

    try:
        original = read_text(file)
        text, filled, faults = record(original, file)
        if filled and read_text(file) != original:
            raise LoadError("it changed while the oracle ran; nothing is written", file=str(file))
    except LoadError as error:
        return [error]
    if filled:
        write_edited(file, text)
    print(f"{file}: recorded {counted(filled, 'value')}")
    return faults
