"""Whether a slow-down stands out from the noise between benchmark runs.

    python benchmarks/steadiness.py [--runs N] [--factor F] [PYTEST FLAG...]

It times the reference N times as it is, and once slowed down by F. It fails unless each workload's
slowed ratio lies further from the unchanged ones than those lie from each other.
"""

from __future__ import annotations

import argparse
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from gradspec.results.records import read_results
from gradspec.results.scores import format_table

SLOWED = Path(__file__).parents[1] / "tests" / "slowed_backend.py"


def measure(*flags: str) -> dict[str, tuple[float, float]]:
    """Each workload's ratio and step time."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "results.json"
        command = [sys.executable, "-m", "pytest", "--benchmark-only", f"--gradspec-json={file}"]
        subprocess.run([*command, *flags], stdout=subprocess.DEVNULL, check=True)
        run = read_results(file)
    figures = {
        result.name: (benchmark.ratio.value, benchmark.figures.step.value)
        for result in run.results
        if (benchmark := result.benchmark) and benchmark.ratio
    }
    print(f"{run.seconds:4.0f} s:", *(f"{ratio:.3f}" for ratio, _ in figures.values()), flush=True)
    return figures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--factor", type=float, default=1.3)
    args, flags = parser.parse_known_args()
    runs = [measure("--backend=reference", *flags) for _ in range(args.runs)]
    slowed = measure(
        f"--backend={SLOWED}:Slowed", f"--gradspec-option=factor={args.factor}", *flags
    )

    rows, clear = [], True
    for name, (ratio, _) in slowed.items():
        ratios, steps = zip(*(run[name] for run in runs), strict=True)
        clear &= ratio - max(ratios) > max(ratios) - min(ratios)
        figures = (min(ratios), statistics.median(ratios), max(ratios), ratio)
        rows.append((name, *(f"{x:.3f}" for x in figures), f"{max(steps) / min(steps):.2f}"))
    header = ("workload", "lowest", "median", "highest", "slowed", "step time, max/min")
    print(*format_table(header, rows), sep="\n")
    return int(not clear)


if __name__ == "__main__":
    raise SystemExit(main())
