"""Whether the nightly's alerts can be trusted, and what a year of history costs.

    python benchmarks/reports.py noise [--backend NAME] [--python PATH] [--baseline NAME]
    python benchmarks/reports.py year NIGHTLY_FOLDER

noise: real nightlies of the shipped benchmarks on an unchanged backend, then one in which every
step burns 30% more CPU time.

year: the last night in the folder, repeated for 365 nights with jittered ratios and scores. What is
timed is `gradspec report`, as a process.
"""

from __future__ import annotations

import argparse
import json
import math
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from datetime import timedelta
from pathlib import Path

from gradspec.results.records import Estimate
from gradspec_reports import history
from gradspec_reports.changes import Kind, compare
from gradspec_reports.history import Index, Summary, read_history
from gradspec_reports.slowdowns import like_runs

GRADSPEC = Path(sys.executable).with_name("gradspec")
SLOWED = f"{Path(__file__).parents[1] / 'tests' / 'slowed_backend.py'}:Slowed"
NIGHTS, LIMIT_SECONDS = 365, 30


def noise(args: argparse.Namespace, folder: Path) -> bool:
    config = folder / "config.yaml"
    written = {"backend": SLOWED, "baseline": args.baseline}
    written |= {"python": str(args.python.absolute())} if args.python else {}
    config.write_text(json.dumps({"format": 1, "backends": {args.backend: written}}))
    command = [GRADSPEC, "nightly", "--only=benchmarks", f"--config={config}", f"--out={folder}"]
    alerts, statuses = [], []
    for night, factor in enumerate([1.0] * args.runs + [1.3], 1):
        options = [f"--option=inner={args.backend}", f"--option=factor={factor}"]
        done = subprocess.run([*command, *options], capture_output=True, text=True)
        (entries,) = read_history(folder).series.values()
        changes = compare(entries).changes
        alerts.append(sum(change.kind is Kind.SLOWER for change in changes))
        statuses.append(done.returncode)
        again = re.search("timing again (.*)", done.stderr)
        print(
            f"run {night:2}, factor {factor}, load {os.getloadavg()[0]:4.1f}: exit {statuses[-1]}, "
            f"{len(entries[-1].summary.timings)} workloads, "
            f"{len(again[1].split(', ')) if again else 0} timed again, {alerts[-1]} slow-downs",
            *(f"\n    {change.kind.one}: {change.key} {change.detail}" for change in changes),
            flush=True,
        )
    unchanged = [entry.summary for entry in entries[:-1]]
    spreads = [
        statistics.stdev(math.log(s.timings[key].ratio.value) for s in like_runs(unchanged, key))
        for key in unchanged[-1].timings
    ]
    print(f"a ratio's deviation between unchanged runs: {min(spreads):.1%} to {max(spreads):.1%}")
    return statuses == [0] * args.runs + [1] and alerts[-1] > 0


def year(args: argparse.Namespace, folder: Path) -> bool:
    night = [entries[-1] for entries in read_history(args.source).series.values()]
    record = history.add_record(folder, night)
    with zipfile.ZipFile(record) as archive:
        runs = archive.read(history.RUNS)  # Packed once, for it takes seconds.
    for age in range(1, NIGHTS):
        index = Index(format=history.FORMAT, runs=tuple(_aged(e.summary, age) for e in night))
        with zipfile.ZipFile(record.with_name(f"0-{NIGHTS - age:03}.zip"), "w") as archive:
            archive.writestr(history.SUMMARY, index.model_dump_json(), zipfile.ZIP_DEFLATED)
            archive.writestr(history.RUNS, runs)
    started = time.perf_counter()
    subprocess.run([GRADSPEC, "report", folder, "--out", folder], check=True, capture_output=True)
    seconds, spent = time.perf_counter() - started, os.times()
    stored = sum(path.stat().st_size for path in record.parent.iterdir())
    print(
        f"{NIGHTS} nights of {len({entry.summary.label for entry in night})} backends, each night "
        f"{sum(len(entry.load().results) for entry in night)} results and "
        f"{sum(len(entry.summary.timings) for entry in night)} ratios: {stored / 1e6:.0f} MB\n"
        f"rendered in {seconds:.1f} s ({spent.children_user + spent.children_system:.1f} s of CPU) "
        f"at load {os.getloadavg()[0]:.1f}, "
        f"to a page of {(folder / 'index.html').stat().st_size / 1e6:.1f} MB"
    )
    return seconds < LIMIT_SECONDS


def _aged(summary: Summary, days: int) -> Summary:
    timings = {}
    for key, timing in summary.timings.items():
        jitter = random.lognormvariate(0, 0.03)
        ratio = Estimate(**{name: value * jitter for name, value in timing.ratio})
        timings[key] = timing.model_copy(update={"ratio": ratio})
    head = summary.head.model_copy(update={"started": summary.head.started - timedelta(days)})
    passed = round(summary.passed * (1 - days // 20 / 100))
    return summary.model_copy(update={"head": head, "passed": passed, "timings": timings})


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder to work in")
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("noise")
    command.add_argument("--backend", default="reference")
    command.add_argument("--python", type=Path)
    command.add_argument("--baseline", default="eager")
    command.add_argument("--runs", type=int, default=10)
    command.set_defaults(measure=noise)
    command = commands.add_parser("year")
    command.add_argument("source", type=Path, metavar="NIGHTLY_FOLDER")
    command.set_defaults(measure=year)
    args = parser.parse_args()
    if args.keep:
        args.keep.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        return 0 if args.measure(args, args.keep or Path(scratch)) else 1


if __name__ == "__main__":
    raise SystemExit(main())
