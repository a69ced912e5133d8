"""`--benchmark-only`, from the command line to the files."""

import importlib
import itertools
import json
import shlex
import sys
from pathlib import Path

import pytest

from gradspec.errors import LoadError
from gradspec.results.merge import merge_runs
from plugin_runs import BACKENDS, case, run, write_cases

WATCHED = f"{Path(__file__).with_name('watched_backend.py')}:Watched"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and affinity")

# pytester forgets the modules that a run imported, and extension modules do not load twice.
importlib.import_module("gradspec_reference")


def bench(pytester, *flags, ours=(), theirs=(), baseline=WATCHED, isolation="none"):
    return run(
        pytester,
        *("--benchmark-only", "--benchmark-max-time=0.001", "--benchmark-min-rounds=3"),
        f"--gradspec-baseline={baseline}",
        *(f"--gradspec-option={option}" for option in ours),
        *(f"--gradspec-baseline-option={option}" for option in theirs),
        *flags,
        "mine.yaml",
        backend=WATCHED,
        isolation=isolation,
    )


def events(log):
    return [line.split() for line in log.read_text().splitlines()]


@pytest.fixture(autouse=True)
def one_case(pytester):
    write_cases(pytester, case("double"))


@pytest.fixture
def log(pytester):
    return pytester.path / "log.txt"


def test_a_workload_gets_every_figure(pytester):
    outcome = bench(pytester)
    outcome.assert_outcomes(passed=1)
    result = outcome.results["double[f32]"]
    figures, ratio = result.benchmark.figures, result.benchmark.ratio
    assert (outcome.run.kind, outcome.run.baseline.name) == ("benchmarks", WATCHED)
    assert min(figures.build, figures.first_run, result.benchmark.baseline.step.value) > 0
    assert 0 < figures.step.low <= figures.step.value <= figures.step.high
    assert 0 < ratio.low <= ratio.value <= ratio.high
    assert result.benchmark.rounds >= 3 and result.digest
    assert "--benchmark-only" in shlex.split(result.rerun)
    outcome.stdout.re_match_lines([r"workload +build ms", r"double\[f32\]( +[\d.-]+){5}"])


def test_an_ordinary_run_times_nothing(pytester):
    outcome = run(pytester, "mine.yaml")
    assert (outcome.run.kind, outcome.results["double[f32]"].benchmark) == ("conformance", None)


@linux_only
def test_two_workers_take_turns_on_one_core_with_the_executable_that_was_checked(pytester, log):
    sides = {"ours": ["label=ours", f"log={log}"], "theirs": ["label=theirs", f"log={log}"]}
    outcome = bench(pytester, **sides, isolation="worker")
    seen = events(log)
    rounds = outcome.results["double[f32]"].benchmark.rounds
    turns = [label for label, _ in itertools.groupby(line[0] for line in seen)]
    assert turns == ["ours", "theirs"] * (2 + rounds)  # The check and the warm-up come first.
    for side in sides:
        own = [event for label, event, *_ in seen if label == side]
        assert own == ["compile", "synchronize"] + ["run", "synchronize"] * own.count("run")
    assert len({pid for _, _, pid, _ in seen}) == 2
    assert {cores for *_, cores in seen} == {"1"} and outcome.run.environment.cores == 1


@pytest.mark.filterwarnings("ignore:Not saving anything")
def test_a_wrong_answer_is_never_timed(pytester, log):
    saved = pytester.path / "saved.json"
    outcome = bench(
        pytester, f"--benchmark-json={saved}", ours=["offset=1", "label=a", f"log={log}"]
    )
    result = outcome.results["double[f32]"]
    assert (outcome.ret, result.status, result.benchmark) == (1, "wrong", None)
    assert [event for _, event, *_ in events(log)].count("run") == 1
    assert not saved.exists() or not saved.read_text()


@pytest.mark.parametrize(
    ("then", "status", "isolation"),
    [("drift", "wrong", "none"), ("raise", "error", "none"), ("abort", "crashed", "worker")],
)
def test_an_engine_that_goes_wrong_while_it_is_timed_gets_no_time(
    pytester, then, status, isolation
):
    outcome = bench(pytester, ours=["after=2", f"then={then}"], isolation=isolation)
    result = outcome.results["double[f32]"]
    assert (outcome.ret, result.status, result.benchmark) == (1, status, None)
    outcome.assert_outcomes(failed=1, warnings=0)
    assert result.message.startswith("when the last step was repeated")


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["offset=1"], "wrong in step 1"),
        (["lacks=multiply"], "unsupported in compile"),
        (["after=2", "then=raise"], "kernel missing"),
        (["after=2", "then=drift"], "wrong in step 1"),
    ],
)
def test_a_failing_baseline_costs_the_ratio_alone(pytester, options, reason):
    outcome = bench(pytester, theirs=options)
    benchmark = outcome.results["double[f32]"].benchmark
    assert (outcome.ret, benchmark.ratio, benchmark.baseline) == (0, None, None)
    assert reason in benchmark.no_ratio and reason in outcome.text


def test_without_a_baseline(pytester):
    outcome = bench(pytester, baseline="none")
    assert (outcome.ret, outcome.run.baseline) == (0, None)
    assert outcome.results["double[f32]"].benchmark.ratio is None


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([f"--gradspec-baseline={BACKENDS}:Absent"], "the baseline backend"),
        (["--benchmark-cprofile=tottime"], "--benchmark-cprofile does not go with"),
        (["-n2"], "xdist"),
    ],
)
def test_usage_errors(pytester, flags, message):
    outcome = bench(pytester, *flags)
    assert outcome.ret == pytest.ExitCode.USAGE_ERROR and message in outcome.text


def test_a_declined_workload_need_not_be_listed(pytester):
    write_cases(pytester, case("double"), case("sum", op="x + x"))
    known = pytester.makefile(".txt", "{format: 1, suite: 1}")
    outcome = bench(pytester, f"--gradspec-expectations={known}", ours=["lacks=add"])
    assert (outcome.ret, outcome.statuses) == (0, {"double": "passed", "sum": "unsupported"})


def test_a_case_that_ends_in_an_error_is_left_out(pytester):
    write_cases(pytester, case("double"), case("refused", extra="raises: no_gradient"))
    assert bench(pytester).statuses == {"double": "passed"}


def test_last_failed(pytester):
    write_cases(pytester, case("double"), case("off", y="[0, 0]"))
    bench(pytester)
    assert bench(pytester, "--lf").statuses == {"off": "wrong"}


def test_pytest_benchmark_saves_and_compares_the_workers_times(pytester, monkeypatch):
    monkeypatch.setattr("pytest_benchmark.plugin.get_cpu_info", dict)  # It takes a second.
    file = pytester.path / "times.json"
    first = bench(pytester, f"--benchmark-json={file}", "--benchmark-save=first")
    ours = first.results["double[f32]"].benchmark
    (theirs,) = json.loads(file.read_text())["benchmarks"]
    assert theirs["fullname"] == "mine.yaml::double[f32]"
    assert theirs["stats"]["rounds"] == ours.rounds
    assert theirs["stats"]["median"] == pytest.approx(ours.figures.step.value)
    assert theirs["extra_info"]["ratio"] == ours.ratio.model_dump()
    second = bench(pytester, "--benchmark-compare=0001")
    assert "double[f32] (0001_first)" in second.text and "double[f32] (NOW)" in second.text


@linux_only
def test_each_workload_has_a_memory_peak_of_its_own(pytester):
    write_cases(pytester, case("heavy", "heavy"), case("light"))
    outcome = bench(pytester, ours=[f"ballast={2**26}"], baseline="none", isolation="worker")
    heavy, light = (result.benchmark.figures.peak_memory for result in outcome.run.results)
    assert light < 2**25 < heavy


def test_runs_of_another_kind_or_baseline_do_not_merge(pytester):
    timed, alone = bench(pytester).run, bench(pytester, baseline="none").run
    with pytest.raises(LoadError, match="its baseline is None"):
        merge_runs({"a": timed, "b": alone})
    with pytest.raises(LoadError, match="its kind is conformance"):
        merge_runs({"a": alone, "b": run(pytester, "mine.yaml", backend=WATCHED).run})


def test_isolation_by_case_gives_each_workload_a_worker(pytester, log):
    write_cases(pytester, case("first"), case("second"))
    outcome = bench(pytester, ours=["label=a", f"log={log}"], baseline="none", isolation="case")
    assert outcome.ret == 0 and len({pid for _, _, pid, _ in events(log)}) == 2


def test_a_step_that_reads_is_repeated_past_the_end_of_its_data(pytester):
    program = "source = reader(float, batches=[2, 3])\\ny = read(source)"
    steps = "[{fetch: {y: 2}}, {fetch: {y: 3}}]"
    write_cases(pytester, f'reads: {{dtypes: [f32], program: "{program}", steps: {steps}}}')
    flags = ("--benchmark-only", "--benchmark-max-time=0.001", "--gradspec-baseline=none")
    outcome = run(pytester, *flags, "mine.yaml", backend="reference")
    assert outcome.results["reads[f32]"].benchmark.rounds >= 5
