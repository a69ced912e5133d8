"""`gradspec fuzz`: try generated programs on a backend, and save its failures as cases."""

from __future__ import annotations

import argparse
import math
import secrets
import sys
import textwrap
from collections import Counter
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

from gradspec.casefile import read_text
from gradspec.errors import Unsupported, suggestion
from gradspec.expectations.file import NAMES, ExpectationsFile
from gradspec.expectations.gate import Gate
from gradspec.harness.environment import describe_backend
from gradspec.harness.runner import Runner, StartupError
from gradspec.text import printable
from gradspec_cli.backend_options import add_backend_options, backend_spec
from gradspec_cli.main import CommandError
from gradspec_tools.fuzz.bench import Bench, pool_like
from gradspec_tools.fuzz.campaign import Campaign
from gradspec_tools.fuzz.case_text import replay_command
from gradspec_tools.fuzz.finds import Find
from pytest_gradspec.flags import FLAGS, count, positive, seconds
from pytest_gradspec.settings import NO_EXPECTATIONS

DEFAULT_SECONDS = 60.0
PROGRESS_SECONDS = 10
SHOWN_REASONS = 10
OUTCOMES = ("passed", "failed", "known", "declined", "ill conditioned", "avoided", "ours")
FINDS, OUR_FAULTS = 1, 3


def configure(parser: argparse.ArgumentParser) -> None:
    add_backend_options(parser)
    add = parser.add_argument
    add("--expectations", **FLAGS["expectations"])
    add(
        "--avoid",
        type=_feature,
        action="append",
        default=[],
        metavar="FEATURE",
        help="generate no program with this feature, op or dtype; may be repeated",
    )
    add("-n", type=positive, default=1, metavar="N", help="try this many programs at a time")
    add("--seconds", type=seconds, metavar="N", help="how long (default: 60, unless --programs)")
    add("--programs", type=count, metavar="N", help="stop after this many programs")
    add("--finds", type=count, metavar="N", help="stop after this many new kinds of failure")
    add("--seed", type=count, metavar="S", help="decides the programs (default: a new one)")
    add("--out", type=Path, default=Path("finds"), metavar="DIR", help="(default: finds)")
    add(
        "--shrink-seconds",
        type=seconds,
        default=30.0,
        metavar="N",
        help="the most to spend on shrinking one failure (default: 30)",
    )


def _feature(name: str) -> str:
    if name not in NAMES:
        cause = f"'{name}' is not a feature, op or dtype{suggestion(name, NAMES)}"
        raise argparse.ArgumentTypeError(cause)
    return name


def run(args: argparse.Namespace) -> int:
    seed = secrets.randbelow(10**6) if args.seed is None else args.seed
    if args.out.exists() and not args.out.is_dir():
        raise CommandError(f"--out must name a folder, and {args.out} is a file")
    try:
        with Runner(backend_spec(args)) as backend:
            bench = Bench(backend, _gate(backend, args.expectations), frozenset(args.avoid))
            args.out.mkdir(parents=True, exist_ok=True)
            print(f"fuzzing {backend.spec.name} {backend.info.version}, seed {seed}", flush=True)
            campaign = Campaign(bench, seed, args.out, args.shrink_seconds)
            campaign.resume()
            try:
                with suppress(KeyboardInterrupt):
                    _Loop(campaign, args).run(bench)
            finally:
                print(printable(_summary(campaign)))
    except StartupError as error:
        raise CommandError(str(error)) from None
    except Unsupported as error:
        raise CommandError(f"there is nothing to try on the backend: {error}") from None
    if campaign.outcomes["failed"] or any(not find.is_ours for find in campaign.finds):
        return FINDS
    if campaign.outcomes["ours"]:
        return OUR_FAULTS
    if not campaign.outcomes["passed"]:
        raise CommandError("the backend ran no program rightly, so nothing new is known of it")
    return 0


def _gate(backend: Runner, flag: str | None) -> Gate:
    path = None if flag == NO_EXPECTATIONS else flag or backend.info.expectations
    file = ExpectationsFile.parse(read_text(path), path) if path else None
    return Gate(file, describe_backend(backend.spec, backend.info))


class _Loop:
    """Tries programs until a limit is reached, and prints as it goes."""

    def __init__(self, campaign: Campaign, args: argparse.Namespace) -> None:
        self.campaign, self.args = campaign, args
        self.limit = args.seconds or (DEFAULT_SECONDS if args.programs is None else math.inf)
        self.reported = 0.0

    def run(self, bench: Bench) -> None:
        count = self.args.n
        if count == 1:
            return self._work()
        bench.backend.retire()
        with pool_like(bench, count) as pool, ThreadPoolExecutor(count) as threads:
            self.campaign.benches = pool

            def work() -> None:
                with pool.turn:
                    self._work()

            try:
                working = [threads.submit(work) for _ in range(count)]
                for ended in wait(working, return_when=FIRST_EXCEPTION).done:
                    ended.result()
            finally:
                self.limit = 0  # The other threads start no more programs.

    def _work(self) -> None:
        campaign = self.campaign
        while campaign.seconds < self.limit and campaign.programs != self.args.programs:
            if find := campaign.try_next():
                program = textwrap.indent(find.example.program, "    ")
                print(printable(f"\n{_describe(find)}\n\n{program}\n"), flush=True)
                if sum(not each.is_earlier for each in campaign.finds) == self.args.finds:
                    self.limit = 0
            if campaign.seconds - self.reported > PROGRESS_SECONDS:
                self.reported = campaign.seconds
                print(_progress(campaign), file=sys.stderr, flush=True)


def _progress(campaign: Campaign) -> str:
    counts = (f"{campaign.outcomes[name]} {name}" for name in OUTCOMES if campaign.outcomes[name])
    tally = f"{campaign.outcomes.total()} programs ({', '.join(counts) or 'none judged'})"
    return f"{campaign.seconds:.0f} s: {tally}, {len(campaign.finds)} finds"


def _describe(find: Find) -> str:
    lines = [f"{'earlier find' if find.is_earlier else 'find'}: {find.signature}"]
    if find.signature.site:
        lines.append(f"raised in {find.signature.site}")
    if find.is_ours:
        lines.append("a fault of gradspec, not of the backend: reference and eager disagree")
    if not find.reproduced:
        lines.append("it passed in a fresh worker, so it may need earlier programs")
    lines.append(f"uses: {', '.join(sorted(find.traits)) or 'only plain arithmetic'}")
    lines.append(f"{find.file} ({len(find.example.program.splitlines())} lines)")
    return "\n  ".join(lines)


def _summary(campaign: Campaign) -> str:
    finds = sorted(campaign.finds, key=lambda find: -find.failures)
    lines = [
        f"{_describe(find)}\n  programs that failed like it: {find.failures}" for find in finds
    ]
    lines += [f"passes now: {id}" for id in campaign.fixed]
    known: Counter[str] = Counter()
    for (reason, _), kind in campaign.known.items():
        known[reason] += kind.failures
    for word, reasons in ("known", known), ("declined", campaign.declined):
        lines += [f"{word} {n}: {reason}" for reason, n in reasons.most_common(SHOWN_REASONS)]
    lines.append(_progress(campaign))
    if any(not find.is_ours for find in finds):
        lines.append(f"replay: {replay_command(campaign.backend, campaign.folder)}")
    return "\n".join(["", *lines])
