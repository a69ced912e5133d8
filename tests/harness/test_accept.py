"""Pinned symptoms, conditions on options, and `gradspec accept`."""

import shutil

import pytest

from gradspec.results.records import BackendRecord, Coverage, SuiteRecord
from gradspec_cli.main import main
from made_gates import HEAD, changes, gate, result, update
from made_runs import made_run, saved
from plugin_runs import case, run, write_cases


def wrong(key, symptom="dx in step 2"):
    return result(key, "wrong", symptom=symptom)


@pytest.mark.parametrize(
    ("entry", "accepted"),
    [
        ("cases: a", True),
        ("cases: a, symptom: dx in step 2", True),
        ("cases: a, symptom: y in step 2", False),
        ("cases: a, symptom: [y in step 2, 'dx in *']", True),
        ("cases: [a: dx in step 2], symptom: other", True),
        ("cases: [a: other], symptom: dx in step 2", False),
        ("cases: ['*', 'a[f32]': other]", False),
        ("cases: ['*', 'a[f64]': other]", True),
    ],
)
def test_an_items_own_symptom_goes_before_its_entrys(entry, accepted):
    judged = gate(f"{HEAD}known: [{{reason: r, status: wrong, {entry}}}]").apply(wrong("a[f32]"))
    assert (judged.unexpected is None) == accepted


LISTED = HEAD + "known:\n- status: wrong\n  reason: r\n  cases:\n  - a  # First.\n  - b\n  - c\n"
A, B, C = wrong("a[f32]"), wrong("b[f32]"), wrong("c[f32]")


@pytest.mark.parametrize(
    ("results", "scope", "diff"),
    [
        ([A, B, C], Coverage.FILES, ["+ symptom: dx in step 2"]),
        (
            [wrong("a[f32]", "y"), B, C],
            Coverage.FILES,
            ["+ symptom: dx in step 2", "- - a # First.", "+ - a: y # First."],
        ),
        ([B], Coverage.FILES, ["- - b", "+ - b: dx in step 2"]),
        ([B], Coverage.ITEMS, ["+ - b[f32]: dx in step 2"]),
        (
            [B, wrong("b[f64]", "y")],
            Coverage.FILES,
            ["- - b", "+ - b[f32]: dx in step 2", "+ - b[f64]: y"],
        ),
    ],
)
def test_an_update_pins_what_it_saw_in_few_lines(results, scope, diff):
    after = update(LISTED, *results, scope=scope)
    assert sorted(changes(LISTED, after)) == sorted(diff)
    assert update(after, *results, scope=scope) == after


def test_a_changed_symptom_is_pinned_anew_in_its_place():
    text = update(LISTED, A, B, C)
    assert changes(text, update(text, A, wrong("b[f32]", "y"), C)) == ["- - b", "+ - b: y"]
    after = update(text, *(wrong(each.key, "y") for each in (A, B, C)))
    assert changes(text, after) == ["- symptom: dx in step 2", "+ symptom: y"]


@pytest.mark.parametrize("says", ["status: [wrong, passed]", "status: wrong, symptom: '*'"])
def test_an_update_pins_nothing_that_is_said_to_vary(says):
    text = f"{HEAD}known: [{{{says}, reason: r, cases: a}}]\n"
    assert update(text, A) == text


@pytest.mark.parametrize(
    ("when", "flags", "holds"),
    [
        ("{offset: 0}", [], True),
        ("{offset: 0}", ["--gradspec-option=offset=0.0"], False),
        ("{offset: [0, 0.0], bundled: null}", ["--gradspec-option=offset=0.0"], True),
        ("{lacks: true}", ["--gradspec-option=lacks=True"], True),
        ("{lacks: true}", [], False),
    ],
)
def test_when_selects_on_options_and_their_defaults(pytester, when, flags, holds):
    write_cases(pytester, case("good"), case("off", y=0))
    entry = f"{{status: wrong, reason: r, cases: 'off', when: {{options: {when}}}}}"
    pytester.makefile(".yml", known=f"{HEAD}known: [{entry}]")
    outcome = run(pytester, "mine.yaml", "--gradspec-expectations=known.yml", *flags)
    assert (outcome.ret == 0) == holds


def with_jit(value=None):
    options = {"jit": value} if value else {}
    return BackendRecord(name="e", options=options, default_options={"jit": "false"})


def test_an_update_under_one_option_leaves_what_is_said_of_another():
    entry = "- {status: wrong, reason: r, cases: [a, b], when: {options: {jit: [true, false]}}}\n"
    after = update(f"{HEAD}known:\n{entry}", result("a[f32]", "passed"), backend=with_jit())
    assert [entry.cases for entry in gate(after, with_jit()).known] == [["b"]]
    assert [entry.cases for entry in gate(after, with_jit("true")).known] == [["a", "b"]]


@pytest.fixture
def matrix(tmp_path):
    """Two runs that disagree on the item `a`."""
    plain = made_run(A, B, backend=with_jit(), coverage="files")
    jitted = made_run(result("a[f32]", "passed"), B, backend=with_jit("true"), coverage="files")
    return [saved(plain, tmp_path / "plain.json"), saved(jitted, tmp_path / "jit.json")]


@pytest.mark.parametrize("pin", ["options", "options.jit"])
def test_one_file_accepts_a_matrix_and_keeps_its_reasons(tmp_path, matrix, pin):
    file = tmp_path / "known.yaml"
    file.write_text(f"{LISTED}pin: {pin}\n")
    assert main(["accept", *matrix, f"--expectations={file}"]) == 0
    assert gate(file.read_text(), with_jit()).apply(A).known == "r"
    assert gate(file.read_text(), with_jit("true")).apply(A).unexpected


def test_runs_that_no_condition_tells_apart_are_refused(tmp_path, matrix, capsys):
    file = tmp_path / "known.yaml"
    assert main(["accept", *matrix, f"--expectations={file}"]) == 2
    assert "disagree on a[f32]" in capsys.readouterr().err and not file.exists()


def test_a_later_run_of_some_items_is_folded_into_a_whole_one(tmp_path):
    whole = made_run(A, B, coverage="suite", suite=SuiteRecord(version=2, hash=""))
    fixed = made_run(result("a[f32]", "passed"), night=1)
    files = saved(fixed, tmp_path / "fixed.json"), saved(whole, tmp_path / "whole.json")
    file = tmp_path / "known.yaml"
    file.write_text(HEAD)
    assert main(["accept", *files, f"--expectations={file}"]) == 0
    after = gate(file.read_text())
    assert ([entry.cases for entry in after.known], after.file.suite) == ([["b"]], 2)


def test_accepting_shards_writes_what_an_update_does(pytester):
    write_cases(
        pytester, case("good"), case("off", y=0, dtypes="[f32, f64]"), case("s", op="sin(x)")
    )
    run(pytester, "mine.yaml", "--gradspec-expectations=updated.yml", "--gradspec-update")
    updated = (pytester.path / "updated.yml").read_text()
    file = pytester.path / "known.yml"
    for shard in "12":
        file.write_text(updated.partition("known:")[0])
        run(
            pytester,
            "mine.yaml",
            "--gradspec-expectations=known.yml",
            f"--gradspec-shard={shard}/2",
        )
        shutil.move("results.json", f"{shard}.json")
    main(["merge", "1.json", "2.json", "--out=merged.json"])
    for files in ["1.json", "2.json"], ["merged.json"]:
        file.write_text(updated.partition("known:")[0])
        assert main(["accept", *files]) == 0 and file.read_text() == updated
    file.write_text(HEAD)
    assert main(["accept", "1.json"]) == 0
    assert [entry.cases for entry in gate(file.read_text()).known] == [["off[f64]"]]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"complete": False}, "did not finish"),
        ({"nested": True}, "is nested"),
        ({}, "--expectations"),
    ],
)
def test_accept_refuses(tmp_path, capsys, fields, cause):
    flags = [f"--expectations={tmp_path / 'known.yaml'}"] if fields else []
    assert main(["accept", saved(made_run(A, **fields), tmp_path / "r.json"), *flags]) == 2
    assert cause in capsys.readouterr().err and len(list(tmp_path.iterdir())) == 1
