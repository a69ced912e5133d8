"""`gradspec merge`: join the results files of a run's shards, and gate on the whole."""

from __future__ import annotations

import argparse
from pathlib import Path

from gradspec.results.explain import headline
from gradspec.results.merge import merge_runs
from gradspec.results.records import read_results, write_results
from gradspec.results.scores import format_scores
from gradspec.text import printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="RESULTS", help="one per shard")
    parser.add_argument("--out", "-o", type=Path, metavar="FILE", help="write the merged results")


def run(args: argparse.Namespace) -> int:
    merged = merge_runs({str(file): read_results(file) for file in args.files})
    if args.out:
        write_results(merged, args.out)
    lines = format_scores(merged)
    lines += [f"FAILED {r.id} - {headline(r)}" for r in merged.results if r.unexpected]
    if merged.error:
        lines.append(merged.error)
    if not any(result.status == "passed" for result in merged.results):
        lines.append("nothing passed")
    print(printable("\n".join(lines)))
    return 0 if merged.succeeded else 1
