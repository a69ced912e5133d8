"""Runs each engine's configurations as the nightly does, and the scripts that confirm its faults.

Each run leaves build/results/LABEL.json. A fault's script fails once its engine stops showing it.
"""

from __future__ import annotations

import argparse
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from gradspec_tools.nightly.config import DEFAULT_FILE, Target, listed_targets

ROOT = Path(__file__).resolve().parents[1]
CORES = 2

SAMPLES = {
    "jax": 18,
    "jax-oldest": 18,
    "torch": 25,
    "torch-quick": 8,
    "torch-aot-eager": 70,
    "torch-inductor": 400,
    "tensorflow": 14,
    "tensorflow-xla": 20,
    "tensorflow-tape": 20,
    "paddle": 12,
    "paddle2": 8,
    "paddle-to-static": 8,
    "paddle-prim": 8,
    "onnxruntime": 2,
    "openvino": 8,
    "iree": 130,
}
"""What `--sample` runs: one item in so many, which takes each configuration about half a minute."""


def commands(target: Target, *, sample: bool) -> Iterator[list[str]]:
    suite = [sys.executable, "-m", "pytest", "-q", *target.arguments["conformance"]]
    if sample:
        yield [*suite, f"--gradspec-sample={SAMPLES[target.label]}"]
    else:
        yield [*suite, f"--gradspec-json=build/results/{target.label}.json"]
    for script in sorted(ROOT.glob(f"tests/engine_faults/{target.label}/[!_]*.py")):
        yield [target.spec.python or sys.executable, str(script.relative_to(ROOT))]


def succeeds(command: list[str]) -> bool:
    started = time.monotonic()
    ended = subprocess.run(
        command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
    )
    verdict = f"FAILED with status {ended.returncode}\n{ended.stdout}" if ended.returncode else "ok"
    print(f"{time.monotonic() - started:4.0f} s  {shlex.join(command)}: {verdict}", flush=True)
    return ended.returncode == 0


def main() -> int:
    targets = {target.label: target for target in listed_targets(ROOT / DEFAULT_FILE)}
    del targets["reference"]  # `make test` runs it.
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", nargs="*", metavar="LABEL", help=", ".join(targets))
    parser.add_argument("--sample", action="store_true", help="run a small sample of each")
    args = parser.parse_args()
    if unknown := [label for label in args.labels if label not in targets]:
        parser.error(f"{DEFAULT_FILE} lists no {unknown[0]}, only {', '.join(targets)}")
    chosen = [targets[label] for label in args.labels or targets]
    queue = [command for target in chosen for command in commands(target, sample=args.sample)]
    with ThreadPoolExecutor(CORES) as pool:
        failures = list(pool.map(succeeds, queue)).count(False)
    print(f"{failures} of {len(queue)} commands failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
