"""Selection, ids, reports and exit statuses."""

import re
import shlex
from xml.etree import ElementTree

import pytest

from gradspec.suite import rules
from gradspec_cli.main import main
from plugin_runs import BACKENDS, TINY, case, run, shipped_ids, write_cases

SHIPPED = "cases/autodiff/pruning.yaml"
RELU_COUNT = f"{SHIPPED}::skip_vjp_relu_count"
DECLINES = f"{BACKENDS}:Declines"


def collected(pytester, *arguments):
    outcome = run(pytester, "--collect-only", "-q", *arguments)
    assert outcome.ret == 0, outcome.text
    return [line for line in outcome.outlines if "::" in line]


def test_no_argument_means_the_whole_suite_which_a_new_backend_passes_as_expected(pytester):
    assert main(["new-backend", "acme", "--out=."]) == 0
    pytester.makeini("[pytest]\ntestpaths = test_own.py\npythonpath = .")
    pytester.makepyfile(test_own="def test_own(): assert False")
    outcome = run(pytester, "-q", backend="acme_gradspec:AcmeBackend")
    assert outcome.ret == 0, outcome.text
    assert {result.id.partition("[")[0] for result in outcome.run.results} == shipped_ids()
    assert all(result.id.startswith(f"cases/{result.area}/") for result in outcome.run.results)
    assert set(outcome.statuses.values()) == {"passed", "unsupported"}


def test_declining_everything_fails(pytester):
    outcome = run(pytester, RELU_COUNT, backend=DECLINES)
    outcome.assert_outcomes(skipped=3)
    assert outcome.ret == 1 and "nothing passed" in outcome.text


def test_returning_zeros_fails(pytester):
    outcome = run(pytester, RELU_COUNT, backend=f"{BACKENDS}:Zeros")
    statuses = {result.variant: result.status for result in outcome.run.results}
    assert statuses == {"f32": "wrong", "f64": "wrong", "ops": "unsupported"}
    assert outcome.ret == 1
    outcome.stdout.fnmatch_lines(["values: 0 of 2 passed (0%)", "ops: 0 of 1 passed (0%)"])


def test_a_failure_explains_itself_and_its_command_reruns_it(pytester):
    write_cases(pytester, case("good"), case("off", y="[2, 5]"), name="my cases/ü.yml")
    outcome = run(pytester, "my cases", "--gradspec-option=offset=0", "--junitxml=junit.xml")
    outcome.stdout.fnmatch_lines(
        [
            "wrong in step 1: fetch y: 1 of 2 elements differ; worst at ?1?: expected 5.0, got 4*",
            "Doubles its input.",
            "    y = x * 2",
            "    x = ?1, 2?",
            "    expected   actual",
            "    ?2, 5?     ?2, 4?",
        ]
    )
    assert "Traceback" not in outcome.text and "execution.py" not in outcome.text
    junit = ElementTree.parse(pytester.path / "junit.xml")
    failed = {test.get("name"): test.find("failure") is not None for test in junit.iter("testcase")}
    assert failed == {"good[f32]": False, "off[f32]": True}
    command = shlex.split(re.search(r"^rerun: (.*)", outcome.text, re.MULTILINE)[1])
    assert "--gradspec-option=offset=0" in command
    pytester.runpytest_inprocess(*command[1:]).assert_outcomes(failed=1)


def test_verbose_shows_every_mismatch_and_both_graphs(pytester):
    write_cases(pytester, case("off", y="[2, 5]") + "    - fetch: {y: [7, 4]}\n")
    brief, full = (run(pytester, "mine.yaml", *flags).text for flags in ((), ("-v",)))
    for part in ("step 2, fetch y:", "IR:", "multiply", "tiny graph of 2 ops"):
        assert part in full and part not in brief


def test_the_summary_groups_gaps_and_sets_emulations_apart(pytester):
    write_cases(
        pytester,
        case("plain"),
        case("sum", op="x + x"),
        case("sine", op="sin(x)"),
        case("both", op="sin(-x)"),
    )
    options = ("--gradspec-option=lacks=sin,negative", "--gradspec-option=emulates=add")
    outcome = run(pytester, "mine.yaml", *options)
    outcome.stdout.re_match_lines(
        [
            r" +2 +1  sin: not built yet",
            r" +1 +0  negative: not built yet",
            r"values: 2 of 4 passed \(50%\); 1 natively and 1 by emulation",
        ]
    )
    assert outcome.results["sum[f32]"].emulations == {"add": "done by the adapter"}
    assert outcome.ret == 0


@pytest.mark.parametrize("folder", [".", "sub/deeper"])
def test_every_printed_id_is_accepted_back(pytester, monkeypatch, folder):
    pytester.makeini("[pytest]")
    write_cases(pytester, case("mine"), name="sub/deeper/mine.yaml")
    monkeypatch.chdir(folder)
    arguments = (RELU_COUNT, str(pytester.path / "sub"))
    verbose = run(pytester, "-v", *arguments, backend=DECLINES)
    ids = [result.id for result in verbose.run.results]
    assert ids == [f"{RELU_COUNT}[{v}]" for v in ("f32", "f64", "ops")] + [
        "sub/deeper/mine.yaml::mine[f32]"
    ]
    printed = [line.split()[0] for line in verbose.outlines if " SKIPPED " in line]
    for spelling in (printed, ids):
        assert collected(pytester, *spelling) == ids


def test_an_id_printed_under_another_root_folder_is_accepted(pytester, tmp_path):
    verbose = run(pytester, "-v", f"--rootdir={tmp_path}", f"{RELU_COUNT}[f32]", backend=DECLINES)
    (printed,) = (line.split()[0] for line in verbose.outlines if " SKIPPED " in line)
    assert printed.startswith("../")
    assert collected(pytester, printed) == [f"{RELU_COUNT}[f32]"]


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("cases/autodif", "not found: cases/autodif"),
        ("elsewhere/cases/autodiff", "not found"),
        ("mine.yaml::god[f32]", "did you mean 'good[f32]'?"),
        ("mine.yaml::good[f16]", "not found"),
        ("--gradspec-feature=multipy", "did you mean 'multiply'?"),
        ("--gradspec-rule=nothing", "no case has the rule 'nothing'"),
        ("--gradspec-shard=0/2", "not I/N"),
        ("--gradspec-sample=0", "at least 1"),
        ("--gradspec-timeout=nan", "not a positive number"),
        ("--gradspec-option=flag", "not KEY=VALUE"),
        ("--gradspec-expectations=absent.yaml", "no such file"),
        ("--gradspec-update", "needs --gradspec-expectations=FILE"),
        ("--gradspec-json=mine.yaml/results.json", "cannot write"),
        ("--gradspec-python=python", "needs a worker"),
        ("--backend=refrence", "did you mean 'reference'?"),
        ("--backend=~no_such_user/mine.py:Engine", "there is no file"),
        (f"--backend={BACKENDS}", "must have the form"),
        (f"--backend={BACKENDS}:Tini", "did you mean 'Tiny'?"),
        (f"--backend={BACKENDS}:Interpreter", "not a subclass of gradspec.Backend"),
    ],
)
def test_a_mistake_is_a_usage_error(pytester, argument, message):
    write_cases(pytester, case("good"))
    outcome = run(pytester, "mine.yaml", argument)
    assert outcome.ret == pytest.ExitCode.USAGE_ERROR
    assert message in outcome.text


def test_a_faulty_case_file_is_a_collection_error_with_its_line(pytester):
    write_cases(pytester, case("typo", op="sinn(x)"))
    outcome = run(pytester, "mine.yaml::typo")
    assert outcome.ret == pytest.ExitCode.INTERRUPTED
    assert "mine.yaml:8: " in outcome.text and "loader.py" not in outcome.text
    assert not outcome.run.complete and "sinn" in outcome.run.error


def test_selection(pytester):
    first, second = list(rules())[:2]
    write_cases(
        pytester,
        case("a", extra=f"rules: [{first}]", dtypes="[f32, f64]"),
        case("b", extra=f"rules: [{second}]", op="x + x"),
    )
    for flags, keys in {
        ("-k", "f32 and not b"): ["a[f32]"],
        (f"--gradspec-rule={second}",): ["b[f32]"],
        ("--gradspec-feature=mul*",): ["a[f32]", "a[f64]"],
        ("--gradspec-feature=add", "--gradspec-feature=f64"): ["a[f64]", "b[f32]"],
        ("--gradspec-feature=f32", f"--gradspec-rule={first}"): ["a[f32]"],
        ("--deselect=mine.yaml::a", "mine.yaml::a", "."): ["b[f32]"],
    }.items():
        assert collected(pytester, "mine.yaml", *flags) == [f"mine.yaml::{key}" for key in keys]


def test_last_failed_finds_shipped_and_own_cases(pytester):
    write_cases(pytester, case("zero", y=0), case("two"))
    arguments, zeros = (RELU_COUNT, "mine.yaml"), f"{BACKENDS}:Zeros"
    run(pytester, *arguments, backend=zeros)
    again = run(pytester, *arguments, "--lf", backend=zeros)
    assert set(again.results) == {
        "skip_vjp_relu_count[f32]",
        "skip_vjp_relu_count[f64]",
        "two[f32]",
    }


def test_ordinary_tests_run_alongside_when_named(pytester):
    write_cases(pytester, case("good"))
    pytester.makepyfile(test_own="def test_own(): pass")
    outcome = run(pytester, "mine.yaml", "test_own.py")
    outcome.assert_outcomes(passed=2)
    assert outcome.run.complete and outcome.run.selected == 1


def test_stopping_early_marks_the_results_incomplete(pytester):
    write_cases(pytester, case("good"), case("off", y=0), case("unseen"))
    outcome = run(pytester, "mine.yaml", "-x")
    assert (outcome.run.complete, outcome.run.selected, len(outcome.results)) == (False, 3, 2)


def test_a_project_keeps_its_own_backend_flag(pytester):
    pytester.makeconftest("def pytest_addoption(parser): parser.addoption('--backend')")
    pytester.makepyfile("def test_it(request): assert request.config.option.backend == 'theirs'")
    write_cases(pytester, case("good"))
    pytester.runpytest_inprocess("--backend", "theirs").assert_outcomes(passed=1)
    ours = pytester.runpytest_inprocess(
        "--backend=theirs", f"--gradspec-backend={TINY}", "mine.yaml"
    )
    ours.assert_outcomes(passed=1)
    assert "values: 1 of 1 passed" in ours.stdout.str()


def test_a_plain_run_imports_nothing_heavy(pytester):
    pytester.makepyfile(
        """
        import sys

        def test_it():
            assert "pytest_gradspec" in sys.modules
            assert not {"numpy", "torch", "pydantic", "yaml", "gradspec"} & set(sys.modules)
        """
    )
    pytester.runpytest_subprocess().assert_outcomes(passed=1)


def test_our_flags_need_a_backend(pytester):
    outcome = pytester.runpytest_inprocess("--gradspec-json=results.json")
    assert outcome.ret == pytest.ExitCode.USAGE_ERROR
    assert "--gradspec-json needs --gradspec-backend=NAME" in outcome.stderr.str()


def test_a_misspelt_declaration_is_named(pytester):
    write_cases(pytester, case("good"))
    options = ("--gradspec-option=emulates=multipy", "--gradspec-option=lacks=op_counts,bf16")
    outcome = run(pytester, "mine.yaml", *options)
    outcome.stdout.fnmatch_lines(["declared * (1):", "  multipy; did you mean 'multiply'?"])


def test_a_file_name_may_start_with_a_tilde(pytester):
    write_cases(pytester, case("good"), name="~draft.yaml")
    assert run(pytester, "~draft.yaml").statuses == {"good": "passed"}


def test_the_starter_refuses_a_device_that_it_would_not_use(pytester):
    write_cases(pytester, case("good"))
    starter = "gradspec_cli.starter.interpreter:StarterBackend"
    flags = ("--gradspec-device=cuda", "--gradspec-expectations=none")
    outcome = run(pytester, "mine.yaml", *flags, backend=starter)
    assert outcome.ret == pytest.ExitCode.USAGE_ERROR and "not on cuda" in outcome.text
