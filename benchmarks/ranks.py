"""The reference's step time on one rank and on two, with a core each. It needs two idle cores.

python benchmarks/ranks.py   takes about a minute
"""

import os
import statistics
import time

import numpy as np
import psutil
import torch

import gradspec
from gradspec.case import DEFAULT_TOLERANCES
from gradspec.suite import find_case

WORKLOADS = {
    "cases/benchmarks/large/data_parallel.yaml::data_parallel_training": 7,
    "cases/benchmarks/training.yaml::ssd_training": 101,
}
"""Each with its number of rounds."""


def engines():
    """One rank shares its core with the first of the two, since they never run together."""
    first, second = sorted(os.sched_getaffinity(0))[-2:]
    torch.set_num_threads(1)
    two = gradspec.load_backend("reference", ranks=2)
    hold(psutil.Process(), first)
    for rank, core in zip(psutil.Process().children(), (first, second), strict=True):
        hold(rank, core)
    return gradspec.load_backend("reference"), two


def hold(process, core):
    for thread in process.threads():
        os.sched_setaffinity(thread.id, [core])


def checked(engine, variant):
    executable = engine.compile(variant.program)
    for step in variant.steps:
        loss = executable.run(step.feed, ["loss"])["loss"]
        np.testing.assert_allclose(loss, step.fetch["loss"].value, *DEFAULT_TOLERANCES["f32"])
    return executable


def seconds(executable, feed):
    started = time.perf_counter()
    executable.run(feed, ["loss"])
    return time.perf_counter() - started


def main():
    print(f"torch {torch.__version__}, load average {os.getloadavg()[0]:.1f}\n")
    print("| Workload | One rank | Two ranks | Speed-up | Collectives a step |")
    print("|---|---|---|---|---|")
    both = engines()
    for id, rounds in WORKLOADS.items():
        case, variant = find_case(id)
        one, two = (checked(engine, variant) for engine in both)
        feed = variant.steps[-1].feed
        times = [(seconds(one, feed), seconds(two, feed)) for _ in range(rounds)]
        alone, shared = (statistics.median(side) * 1e3 for side in zip(*times, strict=True))
        low, gain, high = statistics.quantiles([a / b for a, b in times], method="inclusive")
        print(
            f"| `{case.name}` | {alone:,.1f} ms | {shared:,.1f} ms "
            f"| {gain:.2f}× ({low:.2f} to {high:.2f}) | {len(two.collectives())} |"
        )


if __name__ == "__main__":
    main()
