"""What a worker process adds to each item, over running the backend in this process.

    python benchmarks/isolation.py [--backend NAME] [--rounds N]

Each item of the suite that the backend passes is checked in both ways, one straight after the other
and in alternating order, so that both meet the same machine. An item's time is its median over the
rounds. Start-up is measured apart.
"""

from __future__ import annotations

import argparse
import statistics
import time
from dataclasses import replace

from gradspec.harness.judge import check
from gradspec.harness.runner import Runner
from gradspec.suite import load_suite
from gradspec_cli.backend_options import add_backend_options, backend_spec

LIMIT_MS = 2.0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_backend_options(parser, default="reference")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    spec = backend_spec(args)
    direct, isolated = Runner(replace(spec, isolation="none")), Runner(spec)
    start_up = {}
    for runner in (direct, isolated):
        started = time.perf_counter()
        runner.start()
        start_up[runner] = time.perf_counter() - started

    with direct, isolated:
        items = [(case, variant) for case in load_suite() for variant in case.variants]
        items = [i for i in items if all(check(r, *i).status == "passed" for r in start_up)]
        times: dict[Runner, list[list[float]]] = {r: [[] for _ in items] for r in start_up}
        for turn in range(args.rounds):
            for index, item in enumerate(items):
                for runner in (direct, isolated)[:: 1 if (turn + index) % 2 else -1]:
                    started = time.perf_counter()
                    check(runner, *item)
                    times[runner][index].append(1000 * (time.perf_counter() - started))

    mean = {r: statistics.fmean(map(statistics.median, times[r])) for r in times}
    added = mean[isolated] - mean[direct]
    print(f"{spec.name}: {len(items)} items, {args.rounds} rounds")
    for name, runner in (("in process", direct), ("in a worker", isolated)):
        print(f"{name:<12} {mean[runner]:6.2f} ms per item, start-up {start_up[runner]:.2f} s")
    print(f"{'added':<12} {added:6.2f} ms per item (limit {LIMIT_MS:g})")
    return int(added > LIMIT_MS)


if __name__ == "__main__":
    raise SystemExit(main())
