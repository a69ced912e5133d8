"""`gradspec compare`: what broke, what was fixed and what got slower."""

from __future__ import annotations

import argparse
import itertools
import sys
from collections.abc import Sequence
from pathlib import Path

from gradspec_cli.main import CommandError
from gradspec_reports.changes import Comparison, compare
from gradspec_reports.history import Entry, History, Series, read_record, read_sources, record_paths
from gradspec_reports.text import as_markdown, as_text

FORMATS = {"text": as_text, "markdown": as_markdown}


def configure(parser: argparse.ArgumentParser) -> None:
    what = "a results file, a record, or a nightly's folder"
    parser.add_argument("old", type=Path, metavar="OLD", help=what)
    parser.add_argument(
        "new", type=Path, metavar="NEW", nargs="?", help="the same (default: OLD's last runs)"
    )
    add_output_options(parser)


def add_output_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=FORMATS, default="text", help="default: text")
    parser.add_argument("--verbose", "-v", action="store_true", help="list every change")


def run(args: argparse.Namespace) -> int:
    old = read_sources([args.old])
    if (judged := args.new or args.old).is_dir() and (records := record_paths(judged)):
        read_record(records[-1])  # If it were skipped, an earlier night would answer for it.
    if args.new is None:
        if not args.old.is_dir():
            raise CommandError(f"{args.old} is not a nightly's folder, so NEW is needed")
        return conclude([compare(entries) for entries in old.series.values()], old.skipped, args)
    new = read_sources([args.new])
    pairs = [(_earlier(old, new, key), entries[-1]) for key, entries in new.series.items()]
    if not any(earlier for earlier, _ in pairs):
        raise CommandError(
            f"nothing to compare: {args.old} has {_names(old)}, and {args.new} has {_names(new)}"
        )
    comparisons = [compare([*earlier, last]) for earlier, last in pairs]
    unpaired = [key for key in old.series if key not in new.series and len(old.series) > 1]
    absent = [f"{label} ({kind}): {args.new} has no run of it" for label, kind in unpaired]
    return conclude(comparisons, [*old.skipped, *new.skipped, *absent], args)


def conclude(
    comparisons: Sequence[Comparison], skipped: Sequence[str], args: argparse.Namespace
) -> int:
    """Print the comparisons, and give the exit status."""
    warn_of(skipped)
    text = FORMATS[args.format](comparisons, verbose=args.verbose)
    encoding = sys.stdout.encoding or "utf-8"  # A log that lacks our marks still gets the words.
    print(text.encode(encoding, "replace").decode(encoding), flush=True)
    return 1 if any(comparison.regressed for comparison in comparisons) else 0


def warn_of(skipped: Sequence[str]) -> None:
    for cause in dict.fromkeys(skipped):
        print(f"gradspec: skipped {cause}", file=sys.stderr)


def _earlier(old: History, new: History, key: Series) -> list[Entry]:
    """One run on each side is a pair, whatever their backends. Otherwise labels must agree."""
    if len(old.series) == len(new.series) == 1:
        (only,) = old.series
        entries = old.series[only] if only.kind == key.kind else []
    else:
        entries = old.series.get(key, [])
    last = new.series[key][-1].summary  # A folder may hold this very run, and later ones.
    return list(itertools.takewhile(lambda entry: entry.summary != last, entries)) or entries[:1]


def _names(history: History) -> str:
    return ", ".join(f"{label} ({kind})" for label, kind in history.series)
