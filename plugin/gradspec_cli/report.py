"""`gradspec report`: a static site from results files or a nightly's history."""

from __future__ import annotations

import argparse
from pathlib import Path

from gradspec_cli.compare import warn_of
from gradspec_reports.history import read_sources
from gradspec_reports.site import write_site


def configure(parser: argparse.ArgumentParser) -> None:
    what = "results files, records, or a nightly's folder"
    parser.add_argument("sources", nargs="+", type=Path, metavar="RESULTS", help=what)
    parser.add_argument(
        "--out", "-o", type=Path, required=True, metavar="DIR", help="where to write the site"
    )


def run(args: argparse.Namespace) -> int:
    history = read_sources(args.sources)
    warn_of(history.skipped)
    print(write_site(history, args.out))
    return 0
