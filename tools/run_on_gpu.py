"""Runs the reference's suite and benchmarks on a device, and builds a report of them.

    python tools/run_on_gpu.py DEVICE [PYTEST FLAG...]

It uses this interpreter's packages and this checkout as they are, and installs nothing.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
OUT = ROOT / "build/gpu"


def missing_packages(project: dict[str, Any]) -> list[str]:
    names = (re.split(r"[^\w-]", requirement)[0] for requirement in project["dependencies"])
    return [name for name in names if not list(distributions(name=name))]


def write_metadata(project: dict[str, Any], folder: Path) -> None:
    """The version and the entry points, which is all that installing would add to the sources."""
    info = folder / f"gradspec-{project['version']}.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text(f"Name: gradspec\nVersion: {project['version']}\n")
    lines = []
    for group, points in project["entry-points"].items():
        lines += [f"[{group}]", *(f"{name} = {target}" for name, target in points.items())]
    (info / "entry_points.txt").write_text("\n".join(lines))


def stages(device: str) -> dict[str, list[str]]:
    import torch  # Only now is it known to be there.

    workloads = sorted(map(str, (ROOT / "cases/benchmarks").rglob("*.yaml")))
    timing = ["--benchmark-only", "--gradspec-baseline=none", "--gradspec-cores=0"]
    chosen = {"suite": [], "benchmarks": [*timing, *workloads]}
    if not device.startswith("cuda") or torch.cuda.device_count() > 1:
        chosen["ranks"] = ["--gradspec-option=ranks=2", "--gradspec-feature=parallel_do"]
    return chosen


def main(device: str, *flags: str) -> int:
    pyproject = tomllib.loads((ROOT / "pyproject.toml").read_text())
    if missing := missing_packages(pyproject["project"]):
        sys.exit(f"{sys.executable} lacks these packages: {', '.join(missing)}")
    shutil.rmtree(OUT, ignore_errors=True)
    write_metadata(pyproject["project"], OUT / "metadata")
    sources = pyproject["tool"]["hatch"]["build"]["targets"]["wheel"]["dev-mode-dirs"]
    path = [OUT / "metadata", *(ROOT / name for name in sources), os.environ.get("PYTHONPATH")]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, filter(None, path)))}

    def python(*arguments: str) -> int:
        return subprocess.run([sys.executable, *arguments], cwd=ROOT, env=environment).returncode

    pytest = ["-m", "pytest", "-q", "--backend=reference", f"--gradspec-device={device}"]
    statuses, results = [], []
    for name, arguments in stages(device).items():
        results.append(str(OUT / f"{name}.json"))
        statuses.append(python(*pytest, f"--gradspec-json={results[-1]}", *arguments, *flags))
        if statuses[-1] > 1:  # It did not run, and neither would the next.
            return statuses[-1]
    command = "import sys; from gradspec_cli.main import main; sys.exit(main())"
    return max(*statuses, python("-c", command, "report", *results, f"--out={OUT / 'report'}"))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    sys.exit(main(*sys.argv[1:]))
