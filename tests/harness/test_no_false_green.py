"""Faults that a rerun, or a known failure of the same status, must not hide."""

import re

import pytest

from gradspec.text import gist
from gradspec_cli.main import main
from plugin_runs import BACKENDS, case, run, write_cases

HEAD = "format: 1\nsuite: 1\n"
KNOWN = "--gradspec-expectations=known.yml"
CORRUPTS = HEAD + "corrupts_process: {reason: It frees a pool twice.}\n"
WEARING = f"{BACKENDS}:Wearing"


@pytest.mark.parametrize(
    ("how", "status"), [("every_20th", "wrong"), ("after_30", "wrong"), ("segfault", "crashed")]
)
def test_a_failure_that_passes_alone_still_fails_the_run(pytester, how, status):
    write_cases(pytester, *(case(f"c{i}") for i in range(2 if how == "segfault" else 31)))
    flags = f"--gradspec-option=how={how}", "--junitxml=junit.xml"
    outcome = run(pytester, "mine.yaml", *flags, backend=WEARING, isolation="worker")
    (failed,) = (result for result in outcome.run.results if result.status != "passed")
    assert (outcome.ret, failed.status, failed.alone.status) == (1, status, "passed")
    assert f"{status}, but passes alone" in outcome.text and "(100%)" not in outcome.text
    assert re.search(
        r'<failure message="[^"]*passes alone', (pytester.path / "junit.xml").read_text()
    )


def run_after_poison(pytester, known, *flags, victims=1, y="[2, 4]"):
    pairs = (
        case(f"c{i}", "poison at run") + case(f"v{i}", "fragile at run", y=y)
        for i in range(victims)
    )
    write_cases(pytester, "".join(pairs))
    (pytester.path / "known.yml").write_text(known)
    return run(pytester, "mine.yaml", KNOWN, *flags, isolation="worker")


def test_one_entry_admits_a_corrupted_process_whose_victims_do_not_score(pytester):
    outcome = run_after_poison(pytester, CORRUPTS, "--gradspec-reruns=1", "-rx", victims=2)
    assert outcome.ret == 0 and outcome.statuses["v1"] == "crashed"
    assert "2 of 4 passed" in outcome.text and "pool twice. (passes alone)" in outcome.text


def test_that_entry_admits_no_failure_that_is_there_alone(pytester):
    outcome = run_after_poison(pytester, CORRUPTS, y=0)
    assert outcome.ret == 1 and "alone it is wrong: y in step 1" in outcome.text


def test_an_update_lists_what_a_victim_does_alone(pytester):
    assert run_after_poison(pytester, CORRUPTS, "--gradspec-update", y=0).ret == 0
    text = (pytester.path / "known.yml").read_text()
    assert "status: wrong" in text and "crashed" not in text
    assert main(["accept", "results.json"]) == 0


def test_no_update_admits_a_corrupted_process_unasked(pytester, capsys):
    assert run_after_poison(pytester, HEAD, "--gradspec-update").ret == 1
    assert main(["accept", "results.json"]) == 1
    assert "v0[f32] - crashed in step 1 (passes alone)" in capsys.readouterr().out
    assert (pytester.path / "known.yml").read_text() == HEAD


TWO_RESULTS = """\
pair:
  dtypes: [f32]
  program: |
    x = data(float)
    y = x * {}
    dx = x * {}
  steps:
    - {{feed: {{x: 1}}, fetch: {{y: 2, dx: 3}}}}
    - {{fetch: {{y: 2, dx: 3}}}}
"""


@pytest.mark.parametrize(
    ("listed", "now", "symptoms"),
    [
        (
            case("pair", "attribute at run"),
            case("pair", "memory at run"),
            ["AttributeError: no attribute 'shape' at _ in step 1", "MemoryError in step 1"],
        ),
        (
            TWO_RESULTS.format(2, 0),
            TWO_RESULTS.format(0, 0),
            ["dx in steps 1-2", "dx, y in steps 1-2"],
        ),
    ],
    ids=["error", "wrong"],
)
def test_a_known_failure_hides_no_other_of_its_status(pytester, listed, now, symptoms):
    write_cases(pytester, case("good"), listed)
    run(pytester, "mine.yaml", KNOWN, "--gradspec-update")
    assert run(pytester, "mine.yaml", KNOWN).ret == 0
    write_cases(pytester, case("good"), now)
    outcome = run(pytester, "mine.yaml", KNOWN)
    assert (
        outcome.ret == 1 and "with '{1}', but listed with '{0}'".format(*symptoms) in outcome.text
    )

    file = pytester.path / "known.yml"
    file.write_text(re.sub(r" *symptom: .*\n", "", file.read_text()))
    assert run(pytester, "mine.yaml", KNOWN).ret == 0


@pytest.mark.parametrize(
    ("one", "other", "said"),
    [
        ("input 0x55aad61d is gone", "input 0x7fe0 is gone", "input _ is gone"),
        ("bad (at /home/a/op.cc:93)", "bad (at C:\\b\\op.cc:7)", "bad (at _"),
        ("got -1.5e-07, not [2, 3]", "got nan, not (4,)", "got _, not _"),
        ("no 'tmp_1@GRAD' in 1, 2, 3", "no 'add.tmp_22' in 4", "no '_' in _"),
        (
            "Error:\n\nf takes one of 2 types:\n int",
            "f takes one of 3 types:",
            "f takes one of _ types:",
        ),
        ("empty axis\n---\nSet FILTERING=off", "empty axis", "empty axis"),
        ('In user code:\n  File "a.py", line 1\n    f(x)\n\n  Null.', "Null.", "Null."),
    ],
)
def test_a_symptom_leaves_out_what_differs_between_machines(one, other, said):
    assert gist(one) == gist(other) == said


@pytest.mark.parametrize("isolation", ["worker", "none"])
def test_no_control_byte_of_an_engine_reaches_the_terminal(pytester, capsys, isolation):
    loud = (case(name, f"loud_{name} at run") for name in ("shout", "decline"))
    write_cases(pytester, case("good"), *loud)
    outcome = run(pytester, "mine.yaml", "-vrA", backend=f"{BACKENDS}:Loud", isolation=isolation)
    assert main(["merge", "results.json"]) == 1
    assert main(["backends", f"--backend={BACKENDS}:Loud", "--isolation=none"]) == 0
    said = outcome.text + capsys.readouterr().out
    assert "RuntimeError: red\\x1b]0;title\\x07\\x9b2J" in said
    assert not re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", said)
