"""The shipped workloads."""

from pathlib import Path

import pytest

from gradspec.casefile import case_files, load_file
from gradspec.harness.judge import check
from gradspec.harness.runner import BackendSpec, Runner
from gradspec.suite import case_names, suite_root
from plugin_runs import run

FILES = case_files(suite_root() / "benchmarks")
LARGE = [
    name for file in case_files(suite_root() / "benchmarks/large") for name in case_names(file)
]
NAMES = [name for file in FILES for name in case_names(file)]


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_the_default_baseline_gives_the_oracles_values(file):
    with Runner(BackendSpec("reference", isolation="none")) as runner:
        results = [check(runner, case, v) for case in load_file(file) for v in case.variants]
    assert {result.key: result.message for result in results if result.status != "passed"} == {}


def test_they_are_what_a_benchmark_run_collects(pytester):
    outcome = run(pytester, "--benchmark-only", "--collect-only", "-q")
    ids = [line for line in outcome.outlines if "::" in line]
    assert [id.partition("::")[2] for id in ids] == [f"{name}[f32]" for name in NAMES]
    assert ids and all(id.startswith("cases/benchmarks/") for id in ids)


def test_the_large_ones_run_only_on_request():
    by_default = [name for file in case_files(suite_root()) for name in case_names(file)]
    assert len(LARGE) == 4 and set(LARGE).isdisjoint(NAMES + by_default)


def test_the_large_ones_have_all_their_expected_values():
    files = case_files(suite_root() / "benchmarks/large")
    assert [case.name for file in files for case in load_file(file)] == LARGE


def test_the_manual_lists_each():
    page = (Path(__file__).parents[2] / "docs/benchmarks.md").read_text()
    assert [name for name in NAMES + LARGE if f"`{name}`" not in page] == []
