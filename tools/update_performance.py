"""Measures the reference, and rewrites the generated tables of docs/performance.md.

python tools/update_performance.py [peers] [own]      both by default; about ten minutes

The peers are the engines of gradspec-nightly.yaml in their default modes, whose environments
`make nightly` builds.
"""

from __future__ import annotations

import runpy
import sys
from collections.abc import Callable, Iterable, Iterator
from statistics import geometric_mean

from generated import DOCS, fill, table

from gradspec.results.records import Benchmark
from gradspec_tools.nightly.config import listed_targets
from gradspec_tools.nightly.runs import run_pytest

ROOT = DOCS.parent
SECONDS_FOR_EACH_WORKLOAD = 0.5


def peer_tables() -> Iterator[str]:
    peers: dict[str, dict[str, Benchmark]] = {}
    for target in listed_targets(ROOT / "gradspec-nightly.yaml"):
        if target.label == target.spec.name != "reference" and not target.spec.options:
            limit = f"--benchmark-max-time={SECONDS_FOR_EACH_WORKLOAD}"
            run = run_pytest(target, "benchmarks", [limit])
            if run.error:
                raise SystemExit(f"{target.label}: {run.error}")
            timed = {r.name: r.benchmark for r in run.results if r.benchmark and r.benchmark.ratio}
            peers[f"{target.label} {run.backend.version.partition('+')[0]}"] = timed
    workloads = list(dict.fromkeys(name for timed in peers.values() for name in timed))

    def mean_of(ratio: Callable[[Benchmark], float]) -> Iterable[str]:
        return (
            f"{geometric_mean(map(ratio, t.values())):.3g}" if t else "" for t in peers.values()
        )

    rows = [
        [f"`{name}`", *(f"{step(t[name]):.2f}" if name in t else "" for t in peers.values())]
        for name in workloads
    ]
    rows.append(["**A step**, geometric mean", *mean_of(step)])
    rows.append(["**Building and the first step**, geometric mean", *mean_of(start)])
    yield table(["The reference's time over that of", *peers], rows)


def step(timed: Benchmark) -> float:
    assert timed.ratio
    return 1 / timed.ratio.value


def start(timed: Benchmark) -> float:
    """An engine that compiles lazily pays in its first step."""
    ours, theirs = timed.baseline, timed.figures
    assert ours
    return (ours.build + ours.first_run) / (theirs.build + theirs.first_run)


def own_tables() -> Iterator[str]:
    rows = runpy.run_path(str(ROOT / "benchmarks" / "reference.py"))["ROWS"]
    yield table(["Work", "Measured", "Target"], ([r.work, r.measure(), r.target] for r in rows))


if __name__ == "__main__":
    sections = {"peers": peer_tables, "own": own_tables}
    if unknown := set(sys.argv[1:]).difference(sections):
        raise SystemExit(f"there is no table '{min(unknown)}'; there are {' and '.join(sections)}")
    for name in sys.argv[1:] or sections:
        fill(DOCS / "performance.md", **{name: list(sections[name]())})
