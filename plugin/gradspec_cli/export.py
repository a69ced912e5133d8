"""`gradspec export`: write cases as tests that need no gradspec."""

from __future__ import annotations

import argparse
from collections import Counter
from pathlib import Path

from gradspec.casefile import load_file
from gradspec.text import counted
from gradspec_cli.case_paths import add_paths, files_under
from gradspec_cli.main import CommandError
from gradspec_tools.export.formats import FORMATS


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", required=True, choices=FORMATS)
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="a new folder")
    add_paths(parser)


def run(args: argparse.Namespace) -> int:
    if args.out.exists() and any(args.out.iterdir()):
        raise CommandError(f"{args.out} is not empty, so nothing was written")
    cases = [case for file in files_under(args.paths) for case in load_file(file)]
    try:
        format = FORMATS[args.format]()
    except ModuleNotFoundError as error:
        raise CommandError(f"{error}; install gradspec with the extra [{args.format}]") from error
    from gradspec_tools.export.writing import Export  # Late, since it loads torch.

    args.out.mkdir(parents=True, exist_ok=True)
    export = Export(format, args.out)
    for case in cases:
        export.add(case)
    listing = args.out / "left_out.txt"
    listing.write_text("".join(f"{item}: {why}\n" for item, why in export.left_out), "utf-8")
    print(f"wrote {counted(len(export.tests), 'test')} to {args.out}")
    if export.left_out:
        print(f"left out, as {listing} lists:")
    for why, count in Counter(why for _, why in export.left_out).most_common():
        print(f"{count:>7,} {why}")
    return 0
