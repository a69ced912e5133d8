"""The engine on the stand-in for CUDA, and that the stand-in has the rules which it claims.

Registering a device changes torch for good, so each test has a process of its own.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import gradspec
from gradspec.harness.runner import BackendSpec, Runner
from gradspec.worker.job import Job, JobStep
from plugin_runs import run

ROOT = Path(__file__).parents[2]
MODULE = "tests.reference.stand_in"


def test_its_rules_and_what_the_engine_does_about_them():
    script = [sys.executable, "-m", "pytest", "-q", "tests/reference/stand_in_checks.py"]
    checks = subprocess.run(script, cwd=ROOT, capture_output=True, text=True)
    assert checks.returncode == 0, checks.stdout + checks.stderr


def test_a_worker_is_replaced_after_a_device_side_assertion_and_kept_after_another_error(
    monkeypatch,
):
    source = "x = data(float[None])\ni = data(i64[1])\ny = take(x, i) + [1, 2] * x"
    program = gradspec.parse(source, ["y"])

    def job(x, i):
        return Job(program, (JobStep({"x": np.float32(x), "i": np.int64([i])}, ("y",)),))

    monkeypatch.chdir(ROOT)  # `import` finds the module in the working directory.
    with Runner(BackendSpec("reference", device="standin", options={"import": MODULE})) as runner:
        assert "must match" in runner.run(job([1, 2, 3], 0)).failure.message
        assert runner.jobs_served
        assert "device-side assert" in runner.run(job([1, 2], 5)).failure.message
        assert runner.run(job([1, 2], 1)).steps[0].fetch["y"].tolist() == [3, 6]


WORKLOADS = """
wide:
  work: {rows: 512}
  dtypes: [f32]
  program: |
    x = data(float[512, 512])
    y = sum(x + x)
  steps: [{feed: {x: 1}, fetch: {y: 524288}}]
narrow:
  dtypes: [f32]
  program: |
    x = data(float[2])
    y = sum(x + x)
  steps: [{feed: {x: 1}, fetch: {y: 4}}]
"""


def test_a_benchmark_reports_each_workloads_own_device_memory_and_throughput(pytester):
    pytester.syspathinsert(ROOT)
    pytester.makefile(".yaml", mine=WORKLOADS)
    outcome = run(
        pytester,
        *("--benchmark-only", "--benchmark-max-time=0.001", "--gradspec-baseline=none"),
        *("--gradspec-device=standin", f"--gradspec-option=import={MODULE}", "mine.yaml"),
        backend="reference",
        isolation="worker",
    )
    wide, narrow = (result.benchmark for result in outcome.run.results)
    assert wide.figures.device_memory == pytest.approx(2 * 2**20, abs=100)  # x and x + x.
    assert 0 < narrow.figures.device_memory < 100
    assert wide.throughput == {"rows": 512 / wide.figures.step.value} and not narrow.throughput
    outcome.stdout.re_match_lines([r"wide\[f32\] .* 2\.0 +[\d,.]+ rows"])
