"""`gradspec triage`: a run's failures, grouped by likely cause."""

from __future__ import annotations

import argparse
from pathlib import Path

from gradspec.results.causes import Cause, causes, is_failure
from gradspec.results.explain import describe_cause, explain, list_causes
from gradspec.results.merge import merge_runs
from gradspec.results.records import Run, read_results
from gradspec.text import printable
from gradspec_cli.main import CommandError
from pytest_gradspec.flags import positive


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("results", nargs="+", type=Path, metavar="RESULTS", help="a results file, or its shards")
    add("--cause", type=positive, metavar="N", help="show this cause's example, and its items")
    add("--verbose", "-v", action="store_true", help="do so for every cause")
    add("--unexpected", action="store_true", help="leave out what the expectations admit")
    add("--regroup", action="store_true", help="group known failures as if they had no reason")


def run(args: argparse.Namespace) -> int:
    runs = {str(path): read_results(path) for path in args.results}
    whole = merge_runs(runs) if len(runs) > 1 else next(iter(runs.values()))
    failures = [r for r in whole.results if (r.unexpected if args.unexpected else is_failure(r))]
    if args.regroup:
        failures = [result.model_copy(update={"known": None}) for result in failures]
    found = causes(failures, whole.results)
    if args.cause and args.cause > len(found):
        raise CommandError(f"there is no cause {args.cause}: the run has {len(found)}")
    print(_heading(whole))
    if not found:
        print(f"no {'unexpected ' if args.unexpected else ''}failures")
    elif args.cause or args.verbose:
        for number, cause in enumerate(found, 1):
            if args.cause in (None, number):
                print(_in_full(number, cause))
    else:
        print("\n".join(list_causes(found)))
        print("\n--cause N shows one in full; gradspec reduce shrinks its example")
    return 0


def _heading(run: Run) -> str:
    backend = run.backend
    options = "".join(f" {name}={value}" for name, value in backend.options.items())
    lines = [f"{backend.name} {backend.version} on {backend.device}{options}"]
    if not run.complete:
        lines.append(f"incomplete: {len(run.results)} results, of {run.selected} selected items")
    return printable("\n".join(filter(None, [*lines, run.error])))


def _in_full(number: int, cause: Cause) -> str:
    items = printable("\n".join(f"    {result.id}" for result in cause.results))
    heading = "\n".join(describe_cause(number, cause))
    return f"\n{heading}\n\n{explain(cause.example)}\n\nitems:\n{items}"
