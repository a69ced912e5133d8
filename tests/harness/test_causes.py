"""The facts that a failure records, and the causes that they give."""

import json

import numpy as np
import pytest

import gradspec
from gradspec.adapting import Refusal, translating
from gradspec.case import Expected
from gradspec.casefile import load_text
from gradspec.harness.compare import compare
from gradspec.harness.judge import job_for, judge
from gradspec.results.causes import causes
from gradspec.results.explain import explain
from gradspec.results.records import UNEXPLAINED, Raised
from gradspec.worker import channel
from gradspec.worker.observe import Host, observe
from gradspec_cli.main import main
from made_runs import made_run, result, saved
from plugin_runs import case, run, write_cases

CASE = """
c:
  program: |
    x = data(f32)
    w = parameter(f32, init=1)
    y = exp(x)
    dx = grad(relu(x), x)
    z = x * w
    assign(w, tanh(x))
  steps: [{feed: {x: 0}, fetch: {y: 1, dx: 0, z: 0}}]
"""
RIGHT = {"y": 1, "dx": 0, "z": 0}


class Answering(gradspec.Backend, gradspec.Executable):
    def __init__(self, answer):
        self.answer = answer

    def compile(self, program):
        return self

    def run(self, feed, fetch):
        return {name: np.float32(value) for name, value in self.answer().items()}


def result_of(answer):
    (loaded,) = load_text(CASE, "c.yaml")
    host = Host()
    host.backend = Answering(answer)
    seen = channel.decode(channel.encode(observe(host, job_for(loaded, loaded.variants[0]))))
    return judge(loaded, loaded.variants[0], seen)


def engine_kernel():
    return json.loads("no rule for op 17")


@pytest.mark.parametrize("kind", [gradspec.NoGradient, gradspec.Unsupported])
def test_a_translated_error_keeps_the_engines_stack(kind):
    def adapter():
        with translating([Refusal("Expecting", kind, "no rule")]):
            engine_kernel()

    seen = result_of(adapter)
    raised = seen.raised
    assert (raised.type, raised.site) == ("JSONDecodeError", f"{__name__}:engine_kernel")
    assert any("in engine_kernel" in frame for frame in seen.frames)
    assert "translated from the engine's JSONDecodeError (Expecting value" in explain(seen)


@pytest.mark.parametrize(
    ("names", "present", "absent"),
    [
        (["y"], {"exp"}, {"gradient", "relu", "state"}),
        (["dx"], {"gradient", "relu"}, {"exp", "state"}),
        (["z"], {"state", "tanh"}, {"exp", "gradient"}),
        (["dx", "y"], {"exp"}, {"gradient"}),
    ],
)
def test_the_suspects_are_what_the_wrong_value_needs(names, present, absent):
    suspects = set(result_of(lambda: RIGHT | dict.fromkeys(names, 5)).suspects)
    assert present <= suspects and not absent & suspects


@pytest.mark.parametrize(
    ("actual", "manner"),
    [
        ([1, 2], ""),
        ([1], "type"),
        ([1, np.nan], "non-finite"),
        ([1, 0], "zeros"),
        ([1.001, 2], "imprecise"),
        ([1.001, 4], "value"),
    ],
)
def test_the_manner_of_a_difference(actual, manner):
    assert compare(Expected("f32", np.array([1.0, 2.0])), np.float32(actual)).manner == manner


def wrong(name, *features, **fields):
    return result(name, "wrong", features=("add", *features), **fields)


def error(name, site, **fields):
    return result(name, "error", raised=Raised(type="KeyError", site=site, gist="'_'"), **fields)


def grouped(failures, *passing):
    passes = [result(f"p{k}", features=("add", *names)) for k, names in enumerate(passing * 9)]
    found = causes(failures, [*failures, *passes])
    return [(cause.title, [each.name for each in cause.results]) for cause in found]


def test_errors_go_by_where_they_were_raised_and_known_failures_by_their_reason():
    failures = [
        error("alone", "engine:load", message="KeyError: 'x1'"),
        error("large", "engine:fuse", message="KeyError: 'x1'", size=9),
        error("small", "engine:fuse", message="KeyError: 'y2'", size=2, known=UNEXPLAINED),
        error("listed", "engine:fuse", size=5, known="Fusion forgets names."),
    ]
    assert grouped(failures) == [
        ("KeyError: '_'", ["small", "large"]),
        ("KeyError: '_'", ["alone"]),
        ("Fusion forgets names.", ["listed"]),
    ]


def test_wrong_values_go_by_what_the_passes_lack():
    failures = [
        wrong("a", "while", "state", "exp"),
        wrong("b", "while", "state", "log"),
        wrong("c", "while", "state", "pow", suspects=("pow",)),
    ]
    assert grouped(failures, ["while", "exp"], ["state", "log"]) == [
        ("a wrong value with state, while", ["a", "b"]),
        ("a wrong value with pow", ["c"]),
    ]


def test_without_passes_a_failure_joins_only_a_smaller_one_whose_features_it_has():
    failures = [
        wrong("a", "if", size=1),
        wrong("b", "if", "for", size=3),
        wrong("c", "for", size=2),
    ]
    assert [names for _, names in grouped(failures)] == [["a", "b"], ["c"]]


def test_older_results_go_by_their_message():
    failures = [
        result(name, "error", message=f"{name[:-1]}: at {name}") for name in ["A1", "A2", "B3"]
    ]
    assert grouped(failures) == [("A: at _", ["A1", "A2"]), ("B: at _", ["B3"])]


def test_a_long_run_prints_one_failure_for_each_cause(pytester, capsys, monkeypatch):
    monkeypatch.delenv("CI", raising=False)  # With it, pytest's summary repeats each failure whole.
    doubled_wrongly = [case(f"off_{k}", op="x * 3" + " * 1" * (6 - k)) for k in range(6)]
    write_cases(pytester, *doubled_wrongly, case("raising", op="-x"), case("fine"))
    (pytester.path / "odd.py").write_text(
        "from numpy_backend import Tiny\n"
        "class Odd(Tiny):\n"
        "    def compile(self, program):\n"
        "        assert 'negative' not in program.features\n"
        "        return super().compile(program)\n"
    )
    brief, whole = (run(pytester, "mine.yaml", *v, backend="odd.py:Odd") for v in ([], ["-v"]))
    assert (brief.text.count("\nprogram:"), whole.text.count("\nprogram:")) == (2, 7)
    brief.assert_outcomes(failed=7, passed=1)
    assert "1. 6 items: a wrong value" in brief.text and "odd:compile" in brief.text.replace(
        "_", ""
    )
    assert "smallest: mine.yaml::off_5[f32]" in brief.text and "and 5 more" in brief.text

    capsys.readouterr()
    results = str(pytester.path / "results.json")
    assert main(["triage", results, "--cause=2"]) == 0
    shown = capsys.readouterr().out
    assert "y = -x" in shown and "off_5" not in shown
    assert main(["triage", results, "--cause=3"]) == 2


def test_compare_groups_many_new_failures(tmp_path, capsys):
    old = saved(made_run(*(result(f"c{k}") for k in range(8))), tmp_path / "old.json")
    broken = (error(f"c{k}", "engine:fuse", size=9 - k, unexpected="error") for k in range(8))
    new = saved(made_run(*broken, night=1), tmp_path / "new.json")
    assert main(["compare", old, new]) == 1
    shown = capsys.readouterr().out
    assert "c7[f32] and 7 like it  KeyError: '_' (in engine:fuse)" in shown and "c0" not in shown


def test_pdb_says_how_to_debug_in_another_interpreter(pytester):
    outcome = run(pytester, "--pdb", "--gradspec-python=other/python")
    assert outcome.ret == 4 and "other/python -m pdb bug.py" in outcome.text
