"""`gradspec accept`: update an expectations file from results, with no second run."""

from __future__ import annotations

import argparse
from collections.abc import Iterable
from pathlib import Path

from gradspec.expectations.accept import accept, runs_to_accept, still_unexpected
from gradspec.results.explain import headline
from gradspec.results.records import Run, read_results
from gradspec_cli.main import CommandError


def configure(parser: argparse.ArgumentParser) -> None:
    what = "results files: shards, reruns of some items, or runs under other conditions"
    parser.add_argument("files", nargs="+", type=Path, metavar="RESULTS", help=what)
    parser.add_argument(
        "--expectations",
        type=Path,
        metavar="FILE",
        help="the file to create or update (default: the one that the runs used)",
    )


def run(args: argparse.Namespace) -> int:
    files = {str(file): read_results(file) for file in args.files}
    path = args.expectations or _file_used(files.values())
    runs = runs_to_accept(files, path)
    print(f"updated {path}" if accept(path, runs) else f"{path} is up to date")
    left = still_unexpected(path, runs)
    for result in left:
        print(f"FAILED {result.id} - {headline(result)}")
    return 1 if left else 0


def _file_used(runs: Iterable[Run]) -> Path:
    used, *others = {run.expectations for run in runs}
    if others or used is None or not Path(used).is_file():
        raise CommandError("the runs name no one file that is here; give --expectations FILE")
    return Path(used)
