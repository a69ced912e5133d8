"""`gradspec nightly`: run every backend, add a record to the history, and rebuild the site."""

from __future__ import annotations

import argparse
import shlex
import signal
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from filelock import FileLock

from gradspec_cli.backend_options import add_backend_options
from gradspec_cli.compare import add_output_options, conclude
from gradspec_cli.nightly.config import DEFAULT_FILE, Target, read_targets
from gradspec_cli.nightly.runs import run_pytest, time_again
from gradspec_reports.changes import Kind, breakage, compare, speed_changes
from gradspec_reports.history import FOLDER, Entry, Series, add_record, read_history
from gradspec_reports.site import write_site

KINDS = {"suite": "conformance", "benchmarks": "benchmarks"}


def configure(parser: argparse.ArgumentParser) -> None:
    add_backend_options(parser, repeatable=True)
    parser.add_argument(
        "--config", type=Path, metavar="FILE", help=f"default: {DEFAULT_FILE}, if there is one"
    )
    parser.add_argument(
        "--out",
        "-o",
        type=Path,
        default=Path("reports/nightly"),
        metavar="DIR",
        help="the folder of the history and the site (default: %(default)s)",
    )
    parser.add_argument("--only", choices=KINDS, help="run one of the two")
    for part in ("suite", "benchmark"):
        parser.add_argument(
            f"--{part}-args",
            type=shlex.split,
            default=[],
            metavar="'ARG...'",
            help=f"more arguments for pytest in each {part} run; write it with =",
        )
    add_output_options(parser)


def run(args: argparse.Namespace) -> int:
    targets = read_targets(args)
    (args.out / FOLDER).mkdir(parents=True, exist_ok=True)  # Fail now, and not after the runs.
    kinds = [KINDS[args.only]] if args.only else list(KINDS.values())
    # As for Ctrl-C, so that a scheduler's time limit leaves no pytest running.
    handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        entries = list(_run_all(targets, kinds, args.out))
    finally:
        signal.signal(signal.SIGTERM, handler)
    # The lock is for the site alone: without it, the slower of two could leave out the other.
    with FileLock(args.out / ".lock"):
        history = read_history(args.out)
        _progress(f"added {add_record(args.out, entries)}")
        history.add(entries)
        _progress(f"wrote {write_site(history.current(), args.out)}")
    ran = [history.series[Series(target.label, kind)] for target in targets for kind in kinds]
    return conclude([compare(series) for series in ran], history.skipped, args)


def _run_all(targets: Sequence[Target], kinds: Sequence[str], out: Path) -> Iterator[Entry]:
    history = read_history(out)
    for target in targets:
        for kind in kinds:
            entry = Entry.of(target.label, run_pytest(target, kind))
            summaries = [e.summary for e in history.series.get(Series(target.label, kind), [])]
            changes = speed_changes([*summaries, entry.summary])
            if suspects := [change.key for change in changes if change.kind is Kind.SLOWER]:
                _progress(f"{target.label}, {kind}: timing again {', '.join(suspects)}")
                entry = Entry.of(target.label, time_again(target, entry.load(), suspects))
            state = "broken" if breakage(entry.summary) else "done"
            _progress(f"{target.label}, {kind}: {state} after {entry.summary.head.seconds:.0f} s")
            yield entry


def _progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
