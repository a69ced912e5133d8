"""What the harness costs at the extremes: one tiny case, and very large tensors. It needs Linux.

python benchmarks/harness.py   takes about a minute
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 5
PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]

DOUBLING = """
doubling:
  dtypes: [f32]
  program: |
    x = data(float[{size}])
    y = x + x
  steps: [{{feed: {{x: 1}}, fetch: {{y: 2}}}}]
"""
OVERSIZED = """
import os

import numpy as np

import gradspec

class Oversized(gradspec.Backend, gradspec.Executable):
    def compile(self, program):
        return self

    def run(self, feed, fetch):
        return {"y": np.full(int(os.environ["RETURNED"]), 2, np.float32)}
"""
PEAKS = """
import resource

def pytest_unconfigure():
    whose = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    print(*(resource.getrusage(each).ru_maxrss for each in whose))
"""


def seconds(command, folder):
    started = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - started


def one_case(folder):
    run = [*PYTEST, "--backend=reference", "-k", "zero_trips_of_scaling"]
    baseline = [sys.executable, "-c", "import torch"]
    ratios = [seconds(run, folder) / seconds(baseline, folder) for _ in range(ROUNDS)]
    return f"{statistics.median(ratios):.2f}× ({min(ratios):.2f} to {max(ratios):.2f})"


def peaks(folder, backend, size, returned, status):
    """The peak megabytes of pytest and of its worker."""
    (folder / "case.yaml").write_text(DOUBLING.format(size=size))
    command = [*PYTEST, f"--backend={backend}", "case.yaml"]
    variables = os.environ | {"RETURNED": str(returned)}
    ended = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    assert ended.returncode == status, ended.stdout + ended.stderr
    return [int(kibibytes) * 1024 / 1e6 for kibibytes in ended.stdout.split()[-2:]]


def growth(folder, backend, *, size, returned, status):
    small, large = peaks(folder, backend, 2, 2, 0), peaks(folder, backend, size, returned, status)
    in_pytest, in_worker = (after - before for before, after in zip(small, large, strict=True))
    return f"{in_pytest:+,.0f} MB in pytest, {in_worker:+,.0f} MB in the worker"


def main():
    print(f"load average {os.getloadavg()[0]:.1f}\n\n| Work | Measured |\n|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print(f"| `-k ONE_CASE` on the reference, over importing torch | {one_case(folder)} |")
        (folder / "conftest.py").write_text(PEAKS)
        (folder / "oversized.py").write_text(OVERSIZED)
        large = growth(folder, "reference", size=25_000_000, returned=0, status=0)
        print(f"| A 100 MB feed with a 100 MB result | {large} |")
        wrong = growth(folder, "oversized.py:Oversized", size=2, returned=128_000_000, status=1)
        print(f"| A backend returns 512 MB where two elements are expected | {wrong} |")


if __name__ == "__main__":
    main()
