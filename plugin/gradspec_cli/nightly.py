"""`gradspec nightly`: run every backend, add a record to the history, and rebuild the site."""

from __future__ import annotations

import argparse
import shlex
import signal
import sys
from pathlib import Path

from gradspec_cli.backend_options import add_backend_options
from gradspec_cli.compare import add_output_options, conclude
from gradspec_cli.main import CommandError
from gradspec_tools.nightly.config import DEFAULT_FILE, read_targets
from gradspec_tools.nightly.night import Night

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
    kinds = [KINDS[args.only]] if args.only else list(KINDS.values())
    night = Night(args.out, _progress)
    # A scheduler's time limit ends the night as Ctrl-C does.
    handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        comparisons = [night.run(target, kind) for target in targets for kind in kinds]
    finally:
        signal.signal(signal.SIGTERM, handler)
    status = conclude(comparisons, night.history.skipped, args)
    try:
        night.publish()
    except OSError as error:
        cause = f"cannot write {error.filename or args.out}: {error.strerror}"
        raise CommandError(f"the night is in the history, but not on the site: {cause}") from None
    return status


def _progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
