"""Measures the fuzzer: what its programs hold, and which faulty engines it catches.

python benchmarks/fuzzing.py agreement --programs 10000 --seed 1
python benchmarks/fuzzing.py faults --seconds 60 --seed 2 [AREA or FAULT ...]
python benchmarks/fuzzing.py reduction --every 3
"""

import argparse
import re
import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from gradspec.analysis.features import FEATURES
from gradspec.expectations.gate import Gate
from gradspec.harness.environment import describe_backend
from gradspec.harness.judge import check
from gradspec.harness.runner import BackendSpec, Runner
from gradspec.suite import load_suite
from gradspec_backends.faulty import FAULTS
from gradspec_tools.fuzz.bench import Bench
from gradspec_tools.fuzz.campaign import Campaign, choices
from gradspec_tools.fuzz.generate import generate
from gradspec_tools.fuzz.referee import Referee
from gradspec_tools.reduce.locating import Locator
from gradspec_tools.reduce.reducing import Irreducible, shrinker_for

AREAS = ("autodiff", "regions", "ordering")
STRUCTURE = ("if", "for", "while", "parallel_do", "all_sum", "array", "append_backward", "minimize")
TRANSFORMS = ("call", "recompute", "custom_gradient", "jvp", "vmap", "index_update")


def agreement(args):
    """Until `--programs` have had a verdict that rounding does not spoil, or `--seconds` are up."""
    deadline = time.monotonic() + args.seconds
    referee = Referee(BackendSpec(args.engine, isolation="none"))
    outcomes, features, lines = Counter(), Counter(), []
    while outcomes["passed"] + outcomes["ours"] < args.programs and time.monotonic() < deadline:
        number = outcomes.total()
        verdict = referee.agree(generate(choices(args.seed, number)))
        outcome = verdict.outcome
        if outcome == "ill conditioned":
            outcome = "differs near a kink or by rounding" if verdict.result else "overflows"
        if verdict.result and outcome != "passed":
            print(f"program {number}: {outcome}: {verdict.result.headline}", flush=True)
        if outcome == "passed":
            features.update(verdict.sample.program.features)
            features["any transform"] += not verdict.sample.program.features.isdisjoint(TRANSFORMS)
            lines.append(verdict.sample.lines)
        outcomes[outcome] += 1
        if outcomes.total() % 500 == 0:
            print(dict(outcomes), file=sys.stderr, flush=True)
    print(dict(outcomes), f"in {time.process_time():.0f} s of CPU")
    print(f"lines: median {statistics.median(lines):g}, most {max(lines)}")
    for name in (*STRUCTURE, *TRANSFORMS, "any transform", *FEATURES):
        print(f"{name:28}{features[name] / len(lines):6.1%}")


def faults(args):
    """Each engine has a seed of its own, and stops at its first find."""
    wanted = args.names or AREAS
    names = [name for name, fault in FAULTS.items() if name in wanted or fault.area in wanted]
    sizes, missed = [], []
    clock, isolation = (time.process_time, "none") if args.cpu else (time.monotonic, "worker")
    for name in names:
        seed = args.seed * 1000 + list(FAULTS).index(name)
        spec = BackendSpec("faulty", options={"fault": name}, timeout=20, isolation=isolation)
        with Runner(spec) as backend, tempfile.TemporaryDirectory() as folder:
            bench = Bench(backend, Gate(None, describe_backend(spec)))
            campaign = Campaign(bench, seed, Path(folder), args.shrink_seconds)
            started = clock()
            while (
                not campaign.outcomes["failed"] and (searched := clock() - started) < args.seconds
            ):
                campaign.try_next()
        row = f"{FAULTS[name].area:9}{name:44}{campaign.programs:5} programs {searched:4.0f} s"
        if found := [find for find in campaign.finds if not find.is_ours]:
            sizes.append(len(found[0].example.program.splitlines()))
            print(f"{row} {sizes[-1]:3} lines  {str(found[0].signature)[:40]}", flush=True)
            if args.show:
                print(found[0].example.program, flush=True)
        else:
            missed.append(name)
            print(f"{row} missed", flush=True)
    print(f"caught {len(sizes)} of {len(names)}; missed: {', '.join(missed) or 'none'}")
    if sizes:
        short = sum(size <= 12 for size in sizes)
        print(f"lines: median {statistics.median(sizes):g}, most {max(sizes)}; {short} within 12")


def reduction(args):
    """For each fault, the longest of the cases that docs/faults.md names as catching it."""
    page = (Path(__file__).parents[1] / "docs" / "faults.md").read_text("utf-8")
    cases, referee, rows = {case.name: case for case in load_suite()}, Referee(), []
    for name in args.names or list(FAULTS)[:: args.every]:
        (row,) = re.findall(rf"^\| `{name}` .*", page, re.MULTILINE)
        named = [cases[each] for each in re.findall(r"`(\w+)`", row.split("|")[-2])]
        items = [(case, variant) for case in named for variant in case.variants if not variant.ops]
        items.sort(key=lambda item: -len(item[1].program.source))
        with Runner(
            BackendSpec("faulty", options={"fault": name}, timeout=20, isolation=args.isolation)
        ) as backend:
            failing = (item for item in items if check(backend, *item).status != "passed")
            if (item := next(failing, None)) is None:
                print(f"{name}: only op counts catch it")
                continue
            try:
                shrinker = shrinker_for(backend, referee, *item)
            except Irreducible as error:
                print(f"{name}: {item[0].name}: {error}")
                continue
            before = shrinker.best.sample.lines
            shrinker.shrink(args.shrink_seconds)
            sample, result = shrinker.best.sample, shrinker.best.result
            said = result.headline
            if result.is_silently_wrong:
                said = (
                    Locator(backend, sample.job, item[0].tolerance)
                    .culprit(result.mismatches[0])
                    .what
                )
        rows.append((before, sample.lines, shrinker.tries))
        print(
            f"{name}: {before} -> {sample.lines} lines, {shrinker.tries} tries: {said[:80]}",
            flush=True,
        )
        if args.show:
            print(sample.source, flush=True)
    for title, column in zip(
        ("lines before", "lines after", "tries"), zip(*rows, strict=True), strict=True
    ):
        print(f"{title}: median {statistics.median(column):g}, most {max(column)}, of {len(rows)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    commands = parser.add_subparsers(required=True)
    agree, catch = commands.add_parser("agreement"), commands.add_parser("faults")
    agree.add_argument("--programs", type=int, default=10_000)
    agree.add_argument("--engine", default="reference", help="what is compared with the oracle")
    agree.add_argument("--seconds", type=float, default=float("inf"))
    catch.add_argument("names", nargs="*", metavar="AREA or FAULT")
    catch.add_argument("--seconds", type=float, default=60)
    catch.add_argument(
        "--cpu", action="store_true", help="count seconds of CPU, for a busy machine; no worker"
    )
    reduce = commands.add_parser("reduction")
    reduce.add_argument("names", nargs="*", metavar="FAULT")
    reduce.add_argument("--every", type=int, default=1, help="take one fault in so many")
    reduce.add_argument("--isolation", default="none")
    for command in catch, reduce:
        command.add_argument("--shrink-seconds", type=float, default=30)
        command.add_argument("--show", action="store_true", help="print each shrunk program")
    for command, measure in (agree, agreement), (catch, faults), (reduce, reduction):
        command.add_argument("--seed", type=int, default=1)
        command.set_defaults(measure=measure)
    args = parser.parse_args()
    args.measure(args)


if __name__ == "__main__":
    main()
