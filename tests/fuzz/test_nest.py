"""Moving a case into a region, and `--gradspec-nest`."""

import textwrap

import pytest

from gradspec.casefile import load_file, load_text
from gradspec.harness.judge import check
from gradspec.harness.nesting import nestings
from gradspec.harness.runner import BackendSpec, Runner
from gradspec.suite import suite_root
from plugin_runs import case as doubling_case
from plugin_runs import run, write_cases

WHOLE = ["if", "for", "parallel_do", "call", "recompute", "vmap"]
FORWARD = [f"{region}, with the gradient outside" for region in WHOLE]


def case(body, g=6):
    program = textwrap.indent("x = data(float)\n" + body.replace("; ", "\n"), "    ")
    steps = f"[{{feed: {{x: 3}}, fetch: {{g: {g}}}}}]"
    return f"mine:\n  dtypes: [f32]\n  program: |\n{program}\n  steps: {steps}\n"


@pytest.mark.parametrize(
    ("body", "places"),
    [
        ("g = x + x", WHOLE),
        ("y = x * x; g = grad(y, x)", WHOLE + FORWARD),
        ("y = x * x; append_backward(y); g = x.grad", FORWARD),
        ("def d(y): return grad(y, x); y = x * x; g = d(y)", WHOLE + FORWARD),
        # Outside, `a` would be a new value from which no path leads to `y`.
        ("a = x * 1; y = a * a; g = grad(y, a)", WHOLE),
        ("a = x * 1; y = x * x + a; g = grad(y, x, no_grad=[a])", WHOLE),
        ("w = parameter(float, init=7); minimize(w, sgd(1)); g = w", ["if", "for", "recompute"]),
        ("g = x + x; w = variable(float, init=0); assign(w, g)", WHOLE),
        ("y = x * x; g = jvp(y, x, 1)", WHOLE + FORWARD),
        ("append_backward(x * x); g = x.grad", []),
    ],
)
def test_a_case_is_nested_where_the_result_stays(oracle, body, places):
    (loaded,) = load_text(case(body))
    nested = dict(nestings(loaded.variants[0]))
    assert sorted(nested) == sorted(places)
    for place, variant in nested.items():
        assert place.partition(",")[0] in variant.program.features
        assert check(oracle, loaded, variant).status == "passed"


@pytest.mark.parametrize("file", ["autodiff/stopping.yaml", "readers/reads_first.yaml"])
def test_shipped_cases_pass_nested(file):
    with Runner(BackendSpec("reference", isolation="none")) as reference:
        results = [
            (case.name, place, check(reference, case, nested).status)
            for case in load_file(suite_root() / file)
            for place, nested in nestings(case.variants[-1])
        ]
    assert len(results) > 10
    assert [result for result in results if result[2] != "passed"] == []


def test_flag_points_out_what_fails_only_inside(pytester):
    write_cases(pytester, case("y = x * x + opaque(1.0); g = grad(y, x)"))
    faulty = "mine.yaml", "--gradspec-option=fault=parallel_do_needs_every_rule"
    assert run(pytester, *faulty, backend="faulty").statuses == {"mine": "passed"}
    nested = run(pytester, *faulty, "--gradspec-nest", backend="faulty")
    assert (nested.ret, nested.statuses) == (1, {"mine": "error"})
    assert f"passes at top level, fails inside {FORWARD[2]}: mine.yaml::mine[f32]" in nested.text
    assert "inside if: 1 passed" in nested.text
    result = nested.results["mine[f32]"]
    assert "with parallel_do" in result.program and "--gradspec-nest" in result.rerun
    assert run(pytester, "mine.yaml", "--gradspec-nest", backend="reference").ret == 0


def test_an_engine_without_regions_is_not_failed(pytester):
    write_cases(pytester, case("g = x + x"))
    (pytester.path / "flat.py").write_text(
        "from gradspec_backends.eager import Eager\n"
        "class Flat(Eager):\n"
        "    unsupported = dict.fromkeys(['if', 'for', 'parallel_do'], 'no regions')\n"
    )
    outcome = run(pytester, "mine.yaml", "--gradspec-nest", backend="flat.py:Flat")
    assert outcome.ret == 0 and "inside for: 1 unsupported" in outcome.text


def test_an_item_does_not_pass_if_no_worker_starts_for_its_nested_runs(pytester):
    write_cases(pytester, doubling_case("mine"))
    (pytester.path / "once.py").write_text(
        "from pathlib import Path\n"
        "from numpy_backend import Tiny\n"
        "class Once(Tiny):\n"
        "    def __init__(self):\n"
        "        super().__init__()\n"
        "        Path('started').touch(exist_ok=False)\n"
    )
    flags = "mine.yaml", "--gradspec-nest"
    outcome = run(pytester, *flags, backend="once.py:Once", isolation="case")
    assert (outcome.ret, outcome.results["mine[f32]"].outcome) == (1, "error in start-up")


def test_nested_runs_are_not_recorded_as_expectations(pytester):
    outcome = run(pytester, "--gradspec-nest", "--gradspec-update")
    assert outcome.ret == 4 and "drop --gradspec-nest" in outcome.text
