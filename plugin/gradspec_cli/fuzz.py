"""`gradspec fuzz`: try generated programs on a backend, and save its failures as cases."""

from __future__ import annotations

import argparse
import math
import secrets
import shlex
import sys
import textwrap
from contextlib import suppress
from pathlib import Path

from gradspec.errors import Unsupported
from gradspec.harness.runner import Runner, StartupError
from gradspec_cli.backend_options import add_backend_options, backend_spec
from gradspec_cli.main import CommandError
from gradspec_tools.fuzz.campaign import Campaign
from gradspec_tools.fuzz.finds import Find
from gradspec_tools.fuzz.referee import Referee
from pytest_gradspec.flags import count, seconds

DEFAULT_SECONDS = 60.0
PROGRESS_SECONDS = 10
OUTCOMES = ("passed", "failed", "declined", "ill conditioned", "avoided", "ours")
FINDS, OUR_FAULTS = 1, 3


def configure(parser: argparse.ArgumentParser) -> None:
    add_backend_options(parser)
    add = parser.add_argument
    add("--seconds", type=seconds, metavar="N", help="how long (default: 60, unless --programs)")
    add("--programs", type=count, metavar="N", help="stop after this many programs")
    add("--finds", type=count, metavar="N", help="stop after this many kinds of failure")
    add("--seed", type=count, metavar="S", help="decides the programs (default: a new one)")
    add("--out", type=Path, default=Path("finds"), metavar="DIR", help="(default: finds)")
    add(
        "--shrink-seconds",
        type=seconds,
        default=30.0,
        metavar="N",
        help="the most to spend on shrinking one failure (default: 30)",
    )


def run(args: argparse.Namespace) -> int:
    seed = secrets.randbelow(10**6) if args.seed is None else args.seed
    if args.out.exists() and not args.out.is_dir():
        raise CommandError(f"--out must name a folder, and {args.out} is a file")
    try:
        with Runner(backend_spec(args)) as backend:
            args.out.mkdir(parents=True, exist_ok=True)
            print(f"fuzzing {backend.spec.name} {backend.info.version}, seed {seed}", flush=True)
            campaign = Campaign(backend, Referee(), seed, args.out, args.shrink_seconds)
            try:
                with suppress(KeyboardInterrupt):
                    _fuzz(campaign, args)
            finally:
                print(_summary(campaign))
    except StartupError as error:
        raise CommandError(str(error)) from None
    except Unsupported as error:
        raise CommandError(f"there is nothing to try on the backend: {error}") from None
    if campaign.outcomes["failed"]:
        return FINDS
    if campaign.outcomes["ours"]:
        return OUR_FAULTS
    if not campaign.outcomes["passed"]:
        raise CommandError("the backend ran no program, so nothing is known of it")
    return 0


def _fuzz(campaign: Campaign, args: argparse.Namespace) -> None:
    limit = args.seconds or (DEFAULT_SECONDS if args.programs is None else math.inf)
    reported = 0.0
    while campaign.seconds < limit and campaign.programs != args.programs:
        if find := campaign.try_next():
            program = textwrap.indent(find.verdict.sample.source, "    ")
            print(f"\n{_describe(find)}\n\n{program}\n", flush=True)
            if len(campaign.finds) == args.finds:
                return
        if campaign.seconds - reported > PROGRESS_SECONDS:
            reported = campaign.seconds
            print(_progress(campaign), file=sys.stderr, flush=True)


def _progress(campaign: Campaign) -> str:
    counts = (f"{campaign.outcomes[name]} {name}" for name in OUTCOMES if campaign.outcomes[name])
    tally = f"{campaign.outcomes.total()} programs ({', '.join(counts) or 'none judged'})"
    return f"{campaign.seconds:.0f} s: {tally}, {len(campaign.finds)} finds"


def _describe(find: Find) -> str:
    lines = [f"find: {find.verdict.symptom}"]
    if find.verdict.outcome == "ours":
        lines.append("a fault of gradspec, not of the backend: reference and eager disagree")
    if not find.reproduced:
        lines.append("it passed in a fresh worker, so it may need earlier programs")
    lines.append(f"uses: {', '.join(sorted(find.traits)) or 'only plain arithmetic'}")
    lines.append(f"{find.file} ({find.verdict.sample.lines} lines)")
    return "\n  ".join(lines)


def _summary(campaign: Campaign) -> str:
    lines = [
        f"{_describe(find)}\n  programs that failed like it: {find.failures}"
        for find in campaign.finds
    ]
    lines += [f"declined {n}: {reason}" for reason, n in campaign.declined.most_common(10)]
    lines.append(_progress(campaign))
    if any(find.verdict.outcome == "failed" for find in campaign.finds):
        flags = campaign.backend.spec.pytest_arguments(alias=True)
        lines.append(f"replay: {shlex.join(['pytest', *flags, str(campaign.folder)])}")
    return "\n".join(["", *lines])
