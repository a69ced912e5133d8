"""Scores keep apart the levels of rules, and the kinds of pass."""

from update_scores import tables

from gradspec.results.records import Difference
from gradspec.results.scores import format_scores
from gradspec.suite import rules, strict_rules
from made_runs import made_run, result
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


def test_passes_on_the_references_autodiff_are_counted_apart():
    assert (
        "values: 4 of 5 passed (80%); 1 natively, 1 by emulation and 2 on the reference's autodiff"
        " (1 of those by emulation too)"
    ) in format_scores(MIXED)


def test_the_scoreboard_has_a_row_for_a_sample_too():
    text = "\n".join(tables([MIXED, made_run(MIXED.results[0], name="slow")]))
    assert "| engine 1 | 5 | 1 | 0 | 3 of 4 | 1 of 1 | 0 of 0 |" in text
    assert "| engine 1 | 1 | 1 | 2 | 1 | 0 | 0 | 0 | 0 |" in text
    assert "| mine | 5 | 4 (1+2) | 1 of 1 (0) |" in text
