import io
import math
import random
import sys
from pathlib import Path

import pytest

from gradspec.results.records import BackendRecord, ToleranceOverride
from gradspec_cli.main import main
from gradspec_reports.changes import Kind, compare, verdict
from gradspec_reports.history import add_record, read_sources
from made_runs import entries, made_run, result, saved, timed

STEADY = result("steady")
LOOSE = ToleranceOverride(rtol=1, atol=1, reason="TF32.")


def changes(*runs):
    return {change.key: change.kind for change in compare(entries(*runs)).changes}


def speed(*ratios, **last):
    *earlier, now = ratios
    runs = [*(made_run(timed(ratio)) for ratio in earlier), made_run(timed(now, **last))]
    return changes(*runs).get("loop[f32]")


@pytest.mark.parametrize(
    ("was", "now", "kind", "gates"),
    [
        (result("a"), result("a"), None, False),
        (result("a", "wrong"), result("a", "wrong"), None, False),
        (result("a"), result("a", id="moved.yaml::a[f32]", area="moved"), None, False),
        (result("a"), result("a", "wrong"), Kind.NEW_FAILURE, True),
        (result("a"), result("a", "unsupported"), Kind.NEW_FAILURE, True),
        (result("a"), result("a", "crashed", known="A race."), Kind.ACCEPTED, False),
        (result("a", "error"), result("a"), Kind.FIXED, False),
        (result("a", "wrong"), result("a", tolerance=LOOSE), Kind.LOOSENED, False),
        (result("a", "wrong", tolerance=LOOSE), result("a", tolerance=LOOSE), Kind.FIXED, False),
        (result("a", "error"), result("a", "crashed"), Kind.OTHER_FAILURE, False),
        (
            result("a", "unsupported"),
            result("a", "crashed", unexpected="x"),
            Kind.NEW_FAILURE,
            True,
        ),
        (result("a"), result("a", "wrong", digest="b"), Kind.NEW_FAILURE, True),
        (result("a"), result("a", "wrong", digest="b", known="Listed."), Kind.CHANGED, False),
        (result("a"), result("a", "unsupported", digest="b"), Kind.CHANGED, False),
        (
            result("a", "wrong", symptom="x"),
            result("a", "wrong", symptom="y"),
            Kind.OTHER_FAILURE,
            False,
        ),
        (result("a", "wrong"), result("a", "wrong", symptom="y"), None, False),
        (
            result("a", "wrong", symptom="x"),
            result("a", "wrong", symptom="y", unexpected="y"),
            Kind.NEW_FAILURE,
            True,
        ),
        (None, result("a", "wrong", unexpected="wrong"), Kind.NEW_FAILURE, True),
        (result("a", "wrong"), result("a", digest="b"), Kind.CHANGED, False),
        (None, result("a", "wrong"), Kind.ADDED, False),
        (result("a"), None, Kind.REMOVED, False),
    ],
)
def test_each_change_to_an_item(was, now, kind, gates):
    runs = [made_run(STEADY, *filter(None, [each])) for each in (was, now)]
    assert changes(*runs) == ({"a[f32]": kind} if kind else {})
    assert compare(entries(*runs)).regressed == gates


def test_namesakes_in_two_files_are_told_apart():
    old = made_run(result("a", id="x.yaml::a[f32]"), result("a", id="y.yaml::a[f32]"))
    new = made_run(result("a", "wrong", id="x.yaml::a[f32]"), result("a", id="y.yaml::a[f32]"))
    assert changes(old, new) == {"x.yaml::a[f32]": Kind.NEW_FAILURE}


@pytest.mark.parametrize(
    "broken",
    [made_run(complete=False, error="no module"), made_run(STEADY, complete=False), made_run()],
)
def test_a_broken_night_gates_and_hides_nothing_from_the_next(broken):
    good = made_run(STEADY, result("a"))
    assert changes(good, broken) == changes(broken) == {"": Kind.BROKEN}
    assert changes(good, broken, made_run(STEADY, result("a", "wrong"))) == {
        "a[f32]": Kind.NEW_FAILURE
    }


def test_a_run_in_which_nothing_passed_is_broken():
    assert verdict([compare(entries(made_run(result("a", "error"))))]) == "1 broken run"


def test_an_added_item_that_fails_is_no_regression_but_is_in_the_verdict():
    comparison = compare(entries(made_run(STEADY), made_run(STEADY, result("a", "crashed"))))
    assert verdict([comparison]) == "No regressions; 1 added or changed item not passing"


def test_a_lone_shard_is_not_a_whole_run(pair, tmp_path, capsys):
    shard = saved(made_run(STEADY, shard=(1, 2)), tmp_path / "shard.json")
    assert main(["compare", pair[0], shard]) == 1
    assert "shard 2/2 is missing" in capsys.readouterr().out


def test_a_first_run_claims_nothing():
    assert verdict([compare(entries(made_run(STEADY)))]) == "No earlier run to compare with"


def test_a_slow_down_is_judged_against_the_spread_of_its_own_history():
    quiet, noisy = [2.0, 2.02, 1.98] * 4, [2.0, 2.4, 1.7] * 4
    assert speed(*quiet, 2.6) is Kind.SLOWER
    assert speed(*quiet, 2.1) is None
    assert speed(*quiet, 1.5) is Kind.FASTER
    assert speed(*noisy, 2.6) is None
    assert speed(*noisy, 5.0) is Kind.SLOWER


def test_one_earlier_run_is_enough_for_thirty_percent():
    assert (speed(1.0, 1.12), speed(1.0, 1.3)) == (None, Kind.SLOWER)


def test_a_disturbed_run_raises_no_alert_and_blunts_no_later_one():
    assert speed(1.0, 1.0, 1.0, 1.3, width=0.4) is None
    assert speed(1.0, 1.0, 3.0, 1.0, 1.0, 1.3) is Kind.SLOWER


def test_a_lasting_slow_down_gates_once_unless_it_grows():
    usual = [1.0] * 8
    assert speed(*usual, 1.3, 1.3) is Kind.STILL_SLOWER
    assert speed(*usual, 1.3, 1.3, 1.7) is Kind.SLOWER
    assert speed(*usual, 1.3, 1.0) is None
    assert speed(*usual, *[1.3] * 20) is None


def test_three_percent_of_noise_seldom_looks_like_a_slow_down_and_never_hides_one():
    draw = random.Random(0)
    nights = [[math.exp(draw.gauss(0, 0.03)) for _ in range(11)] for _ in range(100)]
    assert sum(speed(*ratios) is Kind.SLOWER for ratios in nights) <= 1
    assert all(speed(*ratios[:-1], ratios[-1] * 1.3) is Kind.SLOWER for ratios in nights)


@pytest.mark.parametrize(
    ("difference", "aspect"),
    [
        ({"cpu": "Slow 2"}, "hardware"),
        ({"backend": BackendRecord(name="engine", version="1", device="cuda")}, "device"),
        ({"baseline": BackendRecord(name="base", version="2")}, "baseline"),
    ],
)
def test_only_like_runs_are_compared(difference, aspect):
    usual, other = made_run(timed(1.0)), made_run(timed(3.0), **difference)
    comparison = compare(entries(usual, other))
    assert not comparison.changes
    assert f"speed not judged for 1 workload: the {aspect} changed" in comparison.notes
    assert changes(usual, other, other, made_run(timed(1.5))) == {"loop[f32]": Kind.SLOWER}


def test_a_new_engine_version_is_judged_and_a_changed_workload_is_not():
    assert changes(made_run(timed(1.0)), made_run(timed(2.0), version="2")) == {
        "loop[f32]": Kind.SLOWER
    }
    assert speed(1.0, 2.0, digest="b") is Kind.CHANGED


def test_a_step_too_short_for_the_clock_is_not_judged():
    comparison = compare(entries(made_run(timed(1.0)), made_run(timed(0.0))))
    assert comparison.notes == ["speed not judged for 1 workload: there is no ratio"]


@pytest.fixture
def pair(tmp_path):
    old = made_run(STEADY, result("a"), result("b", "error"))
    message = "`` @team <b>|\x1b[2J\nmore"
    new = made_run(STEADY, result("a", "error", message=message), result("b"), version="2", night=1)
    return saved(old, tmp_path / "old.json"), saved(new, tmp_path / "new.json")


def test_compare_as_text(pair, capsys):
    assert main(["compare", *pair]) == 1
    assert capsys.readouterr().out.splitlines() == [
        "engine: 2 of 3 passed; since 2026-01-01 00:00 UTC",
        "  version 1 → 2",
        "  ✗ 1 new failure",
        "      a[f32]  passed → error: `` @team <b>| [2J",
        "  ✓ 1 fix",
        "      b[f32]  error → passed",
        "",
        "1 new failure; 1 fix",
    ]
    assert main(["compare", pair[0], pair[0]]) == 0


def test_an_ascii_log_gets_the_words(pair, monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True))
    assert main(["compare", *pair]) == 1
    assert b"? 1 new failure" in sys.stdout.buffer.getvalue()


def test_markdown_keeps_an_engines_words_in_a_code_span(pair, capsys):
    assert main(["compare", *pair, "--format=markdown"]) == 1
    assert "- `a[f32]` ``` passed → error: `` @team <b>| [2J ```\n" in capsys.readouterr().out


def test_compare_takes_a_history_on_either_side(tmp_path, capsys):
    nights = enumerate([1.0, 1.0, 1.5, 1.0])
    records = [str(add_record(tmp_path, entries(made_run(timed(r), night=n)))) for n, r in nights]
    assert main(["compare", str(tmp_path)]) == 0
    assert main(["compare", records[1], records[2]]) == 1
    assert main(["compare", str(tmp_path), records[2]]) == 1
    assert "by 2 earlier runs" in capsys.readouterr().out
    assert main(["compare", str(tmp_path), saved(made_run(timed(1.5)), tmp_path / "pr.json")]) == 1
    assert "by 4 earlier runs" in capsys.readouterr().out


def test_compare_refuses_what_it_cannot_compare(pair, tmp_path, capsys):
    for arguments, cause in [
        ([pair[0], saved(made_run(timed(1.0)), tmp_path / "b.json")], "nothing to compare"),
        ([pair[0]], "NEW is needed"),
        ([str(tmp_path)], "it has no records"),
        ([pair[0], str(tmp_path / "absent.json")], "absent.json"),
    ]:
        assert main(["compare", *arguments]) == 2
        assert cause in capsys.readouterr().err


@pytest.mark.parametrize(("status", "broken"), [("wrong", True), ("unsupported", False)])
def test_benchmarks_may_all_be_declined_but_not_all_wrong(status, broken):
    run = made_run(result("a", status), result("b", "unsupported"), kind="benchmarks")
    assert compare(entries(run, run)).regressed == broken


def test_compare_names_a_backend_that_is_gone(tmp_path, capsys):
    old = add_record(tmp_path, entries(made_run(STEADY), made_run(STEADY, name="other")))
    assert main(["compare", str(old), saved(made_run(STEADY, night=1), tmp_path / "new.json")]) == 0
    assert "skipped other (conformance)" in capsys.readouterr().err


def test_the_shards_of_two_runs_are_two_runs(tmp_path):
    files = [
        Path(saved(made_run(result(name), night=night, shard=(k, 2)), tmp_path / f"{name}{night}"))
        for night in (1, 0)
        for k, name in enumerate("ab", 1)
    ]
    (series,) = read_sources(files).series.values()
    assert [(entry.summary.passed, entry.summary.head.complete) for entry in series] == [
        (2, True)
    ] * 2
