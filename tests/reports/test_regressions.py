"""A failure stays red from night to night, until it is fixed or listed."""

import errno
import os

import pytest

from gradspec.results.records import Attempt
from gradspec_cli.main import main
from gradspec_reports.history import add_record
from gradspec_tools.nightly import runs
from made_runs import entries, made_run, result, saved

STEADY, GOOD = result("steady"), result("a")
BAD = result("a", "wrong", unexpected="wrong")


@pytest.fixture
def night(tmp_path, monkeypatch, capsys):
    """Runs a nightly whose pytest gives these results. Its exit status, and what it printed."""
    monkeypatch.chdir(tmp_path)

    def night(*results, arguments="", **fields):
        run = made_run(STEADY, *results, coverage="items" if arguments else "files", **fields)
        monkeypatch.setattr(runs, "run_pytest", lambda *_: run)
        flags = "--backend=engine", "--only=suite", "--out=.", f"--suite-args={arguments}"
        return main(["nightly", *flags]), "".join(capsys.readouterr())

    return night


@pytest.mark.parametrize("end", [[GOOD], [result("a", "wrong", known="Listed.")], []])
def test_a_regression_is_red_until_it_is_fixed_listed_or_removed(night, end):
    assert [night(each)[0] for each in (GOOD, BAD)] == [0, 1]
    status, said = night(BAD, night=5)
    assert status == 1 and "a[f32]  since 2026-01-01 00:00 UTC, wrong" in said
    assert main(["compare", "."]) == 1
    assert night(*end)[0] == 0


def test_a_narrowed_night_neither_hides_nor_forgets_one(night):
    night(GOOD)
    status, said = night(arguments="-k steady")
    assert status == 0 and "1 item of the run before did not run" in said
    status, said = night(result("a", "unsupported"))
    assert status == 1 and "passed → unsupported" in said
    status, said = night(arguments="-k steady")
    assert status == 1 and "left out of this run" in said
    assert night(result("a", "unsupported"))[0] == 1


@pytest.mark.parametrize("before", [[GOOD], []], ids=["changed", "added"])
def test_a_changed_or_added_case_that_fails_stays_red(night, before):
    night(*before)
    assert [night(BAD.model_copy(update={"digest": "b"}))[0] for _ in range(2)] == [1, 1]


def test_a_broken_night_forgets_none(night):
    statuses = [night(GOOD), night(BAD), night(complete=False), night(BAD)]
    assert [status for status, _ in statuses] == [0, 1, 1, 1]


@pytest.mark.parametrize(
    ("first", "fields", "status"),
    [
        (BAD, {}, 0),
        (BAD, {"expectations": "known.yaml"}, 1),
        (BAD.model_copy(update={"alone": Attempt(status="passed")}), {}, 1),
    ],
)
def test_what_fails_from_the_first_night_on(night, first, fields, status):
    assert [night(first, **fields)[0] for _ in range(2)] == [status] * 2


def test_a_regression_in_an_older_history_is_found(night, tmp_path):
    for each in GOOD, BAD, BAD:
        add_record(tmp_path, entries(made_run(STEADY, each)))
    assert night(BAD)[0] == 1


def test_a_site_that_cannot_be_written_is_named_after_the_changes(night, monkeypatch):
    night(GOOD)

    def fail_in_the_site(descriptor):
        if "badges" in os.readlink(f"/proc/self/fd/{descriptor}"):  # noqa: PTH115
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fail_in_the_site)
        status, said = night(BAD)
    assert status == 2 and "passed → wrong" in said and "badges/engine.svg: No space" in said
    assert night(BAD)[0] == 1


def test_compare_reports_a_changed_symptom(tmp_path, capsys):
    files = [
        saved(made_run(STEADY, result("a", "wrong", symptom=symptom)), tmp_path / name)
        for name, symptom in (("old", "dx in step 1"), ("new", "dx, y in step 1"))
    ]
    main(["compare", *files])
    assert "a[f32]  wrong: dx in step 1 → dx, y in step 1" in capsys.readouterr().out
