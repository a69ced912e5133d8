"""Scores keep apart the levels of rules, and the kinds of pass."""

from pathlib import Path
from types import SimpleNamespace

import pytest
from update_scores import read_row, score_tables

from gradspec.results.records import Difference
from gradspec.results.scores import format_scores
from gradspec.suite import rules, strict_rules
from made_runs import made_run, result, saved
from plugin_runs import case, run, write_cases

STRICT = "rules: [op.value, step.feed]"


def test_each_strict_rule_is_a_rule():
    assert strict_rules() and set(strict_rules()) <= set(rules())


def test_both_levels_gate_and_silently_wrong_values_come_first(pytester):
    unrefused = case("unrefused", extra=STRICT).replace("fetch: {y: [2, 4]}", "raises: bad_feed")
    write_cases(pytester, case("good"), case("off", y=0, extra=STRICT), unrefused)
    outcome = run(pytester, "mine.yaml")
    outcome.assert_outcomes(passed=1, failed=2)
    outcome.stdout.fnmatch_lines(
        ["*= gradspec: *", "silently wrong values: 1 of 3 items (0 core, 1 strict)"],
        consecutive=True,
    )
    outcome.stdout.fnmatch_lines(["core: 1 of 1 passed (100%)", "strict: 0 of 2 passed (0%)"])


OFF = Difference(phase="step 1", subject="state w", summary="", expected="", actual="")
MIXED = made_run(
    result("native", level="core"),
    result("unrolled", level="core", emulations={"for": "unrolled"}),
    result("lowered", level="core", emulations={"autodiff": "lowered"}),
    result("both", level="strict", emulations={"autodiff": "lowered", "for": "unrolled"}),
    result("off", "wrong", level="core", mismatches=[OFF], emulations={"autodiff": "lowered"}),
)


def test_passes_on_a_borrowed_autodiff_are_counted_apart():
    assert (
        "values: 4 of 5 passed (80%); 1 natively, 1 by emulation and 2 on a borrowed autodiff"
        " (1 of those by emulation too)"
    ) in format_scores(MIXED)


def rows_of(folder, digest="a", **runs):
    """Scores each label's runs against a suite that holds the cases of MIXED."""
    cases = {
        each.name: SimpleNamespace(
            name=each.name,
            digest=digest,
            is_strict=each.level == "strict",
            variants=[SimpleNamespace(name="f32")],
        )
        for each in MIXED.results
    }
    files = {
        label: [saved(each, folder / f"{label}.{k}.json") for k, each in enumerate(runs[label])]
        for label in runs
    }
    return {label: read_row(label, [*map(Path, files[label])], cases) for label in runs}


def test_the_scoreboard_has_a_row_for_a_sample_too(tmp_path):
    rows = rows_of(tmp_path, whole=[MIXED], slow=[made_run(MIXED.results[0])])
    text = "\n".join(score_tables(rows))
    assert "| `whole` | engine 1 | 5 | 1 | 0 | 3 of 4 | 1 of 1 | 0 of 0 |" in text
    assert "| `slow` | engine 1 | 1 (a sample) | 0 | 0 | 1 of 1 |" in text
    assert "| `whole` | 1 | 1 | 2 | 1 | 0 | 0 | 0 | 0 |" in text
    assert "| mine | 5 | 4 |\n" in text


def test_a_later_run_replaces_its_items_and_a_changed_case_is_refused(tmp_path):
    [row] = rows_of(tmp_path, whole=[MIXED, made_run(result("off"), night=1)]).values()
    assert [each.status for each in row.values] == ["passed"] * 5
    with pytest.raises(SystemExit, match="has changed since it was run"):
        rows_of(tmp_path, digest="b", whole=[MIXED])
