"""The gate, and the rewriting of its file."""

import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gradspec import LoadError
from gradspec.results.records import STATUSES, Coverage
from made_gates import ENGINE, HEAD, changes, gate, result, update
from plugin_runs import case, run, write_cases


@pytest.mark.parametrize(
    ("entry", "status", "accepted"),
    [
        ("cases: loop_a, status: wrong", "wrong", True),
        ("cases: loop_a, status: wrong", "passed", False),
        ("cases: loop_a, status: wrong", "crashed", False),
        ("cases: loop_a, status: wrong", "unsupported", False),
        ("cases: loop_a, status: [wrong, passed], phase: step", "passed", True),
        ("cases: 'loop_a[f32]', status: wrong", "wrong", True),
        ("cases: 'loop_a[f64]', status: wrong", "wrong", False),
        ("cases: 'loop_*[f3?]', status: wrong", "wrong", True),
        ("cases: 'loop_*', except: loop_a, status: wrong", "passed", True),
        ("cases: 'cases/moved.yaml::loop_a[f32]', status: wrong", "wrong", True),
        ("cases: 'cases/loops/*', status: wrong", "wrong", True),
        ("cases: cases/loops, status: wrong", "wrong", True),
        ("cases: 'cases/state/*::loop_*', status: wrong", "wrong", False),
        ("features: while, status: unsupported", "unsupported", True),
        ("features: while, status: unsupported", "passed", False),
        ("features: for, status: unsupported", "unsupported", False),
        ("cases: loop_a, status: wrong, phase: step 2", "wrong", True),
        ("cases: loop_a, status: wrong, phase: step", "wrong", True),
        ("cases: loop_a, status: wrong, phase: compile", "wrong", False),
        ("cases: loop_a, status: wrong, when: {device: cuda, dtype: f32}", "wrong", True),
        ("cases: loop_a, status: wrong, when: {device: cpu}", "wrong", False),
        ("cases: loop_a, status: wrong, when: {dtype: [f16, f64]}", "wrong", False),
        ("cases: loop_a, status: wrong, when: {version: '>=3,<3.10'}", "wrong", True),
        ("cases: loop_a, status: wrong, when: {version: 3.3.1}", "wrong", True),
        ("cases: loop_a, status: wrong, when: {version: '<3'}", "passed", True),
    ],
)
def test_gate(entry, status, accepted):
    item = result("loop_a[f32]", status, features=("while",))
    judged = gate(f"{HEAD}known: [{{reason: r, {entry}}}]").apply(item)
    assert (judged.unexpected is None) == accepted
    assert judged.status == status


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format: 2\nwhatever: 1", "format 2 is newer"),
        ("format: 1", "'suite' is missing"),
        (HEAD + "knwon: []", "known.yaml:3: unknown key 'knwon'; did you mean 'known'?"),
        (HEAD + "known:\n- {cases: a, status: wrong}", "known.yaml:4: the key 'reason' is missing"),
        (HEAD + "known: [{cases: a, reason: r, status: crash}]", "did you mean 'crashed'?"),
        (HEAD + "known: [{reason: r, status: wrong}]", "needs 'cases' or 'features'"),
        (HEAD + "known: [{cases: a, reason: r, status: wrong, phase: run}]", "not a phase"),
        (HEAD + "known: [{cases: a, reason: r, status: wrong, when: {version: 3.10}}]", "quotes"),
        (HEAD + "known: [{cases: a, reason: r, status: wrong, when: {version: '>>3'}}]", "range"),
        (HEAD + "tolerances: [{cases: a, reason: r, rtol: inf, atol: 0}]", "finite"),
    ],
)
def test_a_faulty_file_names_its_cause(text, message):
    with pytest.raises(LoadError) as caught:
        gate(text)
    assert message in str(caught.value)


FILE = textwrap.dedent("""\
    # Owned by the compiler team.
    format: 1
    suite: 1
    known:
      - status: wrong
        reason: Carries alias.  # Planned for 3.4.
        cases:
          - alias_a
          - alias_b
      - status: crashed
        reason: "Old runtime."
        when: {version: "<3"}
        cases: [alias_a]
      - {status: error, reason: No pools., cases: "pool_*"}
    """)
A32, A64 = (result(f"alias_a[{dtype}]", "wrong") for dtype in ("f32", "f64"))
A32_FIXED, A64_FIXED = (result(f"alias_a[{dtype}]", "passed") for dtype in ("f32", "f64"))


@pytest.mark.parametrize(
    ("results", "scope", "diff"),
    [
        ([A32, A64], Coverage.SUITE, []),
        ([A32_FIXED, A64_FIXED], Coverage.FILES, ["- - alias_a"]),
        ([A32_FIXED, A64], Coverage.FILES, ["- - alias_a", "+ - alias_a[f64]"]),
        ([A32_FIXED], Coverage.ITEMS, ["+ except:", "+ - alias_a[f32]"]),
        (
            [result("alias_b[f32]", "crashed")],
            Coverage.FILES,
            [
                "- - alias_b",
                "+ - status: crashed",
                "+ reason: Carries alias.",
                "+ cases:",
                "+ - alias_b",
            ],
        ),
        (
            [result("pool_a[f32]", "passed")],
            Coverage.SUITE,
            ['- - {status: error, reason: No pools., cases: "pool_*"}'],
        ),
    ],
)
def test_an_update_changes_only_what_the_run_contradicts(results, scope, diff):
    assert sorted(changes(FILE, update(FILE, *results, scope=scope))) == sorted(diff)


def test_an_update_keeps_what_a_flaky_entry_leaves_out():
    entry = "{reason: r, status: [wrong, passed], cases: 'alias_*', except: [alias_a]}"
    text = f"{HEAD}known:\n  - {entry}\n"
    assert update(text, A32_FIXED, A64_FIXED, scope=Coverage.FILES) == text


def test_an_update_keeps_line_ends_and_byte_order_mark():
    def windows(text):
        return "\ufeff" + text.replace("\n", "\r\n")

    assert update(windows(FILE), A32_FIXED) == windows(update(FILE, A32_FIXED))


def test_declines_are_listed_by_feature():
    declared = [
        result(f"w{i}[f32]", "unsupported", features=("while",), missing=("while",))
        for i in range(9)
    ]
    lacking = {"features": ("add", "gelu"), "message": "no lowering for op gelu"}
    found = [result(f"g{i}[f32]", "unsupported", **lacking) for i in range(9)]
    odd = result("odd[f32]", "unsupported", features=("add",), message="no add of rank 9")
    text = update(HEAD, *declared, *found, odd, result("sum[f32]", "passed", features=("add",)))
    entries = [(entry.features, entry.cases, entry.reason) for entry in gate(text).known]
    assert entries == [
        (["gelu"], [], "no lowering for op gelu"),
        (["while"], [], "no loops"),
        ([], ["odd"], "no add of rank 9"),
    ]


def test_a_feature_that_now_runs_is_dropped_though_other_gaps_hide_most_of_its_items():
    text = (
        f"{HEAD}known:\n- status: unsupported\n  reason: r\n  features:\n  - gelu\n  - gradient\n"
    )
    hidden = [result(f"g{i}[f32]", "unsupported", features=("gelu", "gradient")) for i in range(5)]
    after = update(text, *hidden, result("forward[f32]", "passed", features=("gelu",)))
    assert changes(text, after) == ["- - gelu"]


def test_one_pinned_file_serves_two_versions():
    old = ENGINE.model_copy(update={"version": "2.6"})
    text = update(
        update(HEAD + "pin: version\n", A32), A32_FIXED, result("b[f32]", "error"), backend=old
    )
    assert [entry.cases for entry in gate(text).known] == [["alias_a"]]
    assert [entry.cases for entry in gate(text, old).known] == [["b"]]


def test_only_a_whole_run_accepts_a_newer_suite():
    assert "suite: 1" in update(HEAD, A32, scope=Coverage.FILES, suite=2)
    assert "suite: 2" in update(HEAD, A32, suite=2)


KEYS = [f"{name}[{v}]" for name in ("alias_a", "pool_a", "pool_b", "nan") for v in ("f32", "f64")]
OUTCOME = st.sampled_from([(s, "") for s in STATUSES] + [("wrong", "x"), ("wrong", "y")] * 3)
OUTCOMES = st.lists(OUTCOME, min_size=len(KEYS), max_size=len(KEYS))


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(OUTCOMES, OUTCOMES, st.sets(st.sampled_from(KEYS)))
def test_an_update_accepts_its_run_and_says_the_same_of_the_rest(first, second, rerun):
    before, after = (
        [result(key, status, symptom=how) for key, (status, how) in zip(KEYS, each, strict=True)]
        for each in (first, second)
    )
    text = update(FILE, *before)
    partial = [item for item in after if item.key in rerun]
    text = update(text, *partial, scope=Coverage.ITEMS)
    for item in partial + [item for item in before if item.key not in rerun]:
        assert gate(text).apply(item).unexpected is None
    text = update(text, *after)
    assert not any(gate(text).apply(item).unexpected for item in after)
    for item in (item for item in after if item.symptom):
        assert gate(text).apply(item.model_copy(update={"symptom": "z"})).unexpected
    assert update(text, *after) == text and "Old runtime." in text


KNOWN = "--gradspec-expectations=known.yaml"


def test_from_a_failing_run_to_a_strict_gate(pytester):
    cases = [case("good"), case("sum", op="x + x"), case("sine", op="sin(x)")]
    write_cases(pytester, *cases, case("off", y=0))
    assert run(pytester, ".", KNOWN, "--gradspec-update").ret == 0
    gated = run(pytester, ".", KNOWN)
    gated.assert_outcomes(passed=2, skipped=1, xfailed=1)
    assert gated.ret == 0 and gated.statuses["off"] == "wrong" and "2 of 4 passed" in gated.text

    write_cases(pytester, *cases, case("off"))
    changed = run(pytester, ".", KNOWN, "--gradspec-option=lacks=add")
    changed.assert_outcomes(passed=1, skipped=1, failed=2)
    assert changed.results["off[f32]"].unexpected.startswith("unexpected pass")
    assert changed.results["sum[f32]"].unexpected == "unsupported, but expected to run"


def test_stale_entries_are_named_but_not_those_that_did_not_run(pytester):
    write_cases(pytester, case("good"))
    cases = "[gone, skip_vjp_relu_count, gpt_training]"
    entry = f"{{status: wrong, reason: r, cases: {cases}, features: whlie}}"
    pytester.makefile(".yaml", known=f"{HEAD}known: [{entry}]")
    outcome = run(pytester, "mine.yaml", KNOWN)
    outcome.stdout.fnmatch_lines(["stale in *(2):", "  whlie (r)", "  gone (r)"])


def test_newer_cases_are_reported_and_do_not_gate(pytester):
    write_cases(pytester, case("good"), case("newer", y=0, extra="since: 2"))
    pytester.makefile(".yaml", known=HEAD)
    outcome = run(pytester, "mine.yaml", KNOWN)
    outcome.stdout.fnmatch_lines(["newer than *", "  mine.yaml::newer?f32?: wrong"])
    assert outcome.ret == 0 and outcome.results["newer[f32]"].new


def test_a_tolerance_override_is_applied_and_recorded(pytester):
    write_cases(pytester, case("near"), case("strict"))
    entry = "{cases: near, rtol: 1e-2, atol: 0, reason: TF32}"
    pytester.makefile(".yaml", known=f"{HEAD}tolerances: [{entry}]")
    outcome = run(pytester, "mine.yaml", KNOWN, "--gradspec-option=offset=0.01")
    assert outcome.statuses == {"near": "passed", "strict": "wrong"}
    assert outcome.results["near[f32]"].tolerance.reason == "TF32"
    assert "1 under a tolerance override" in outcome.text


def test_a_bundled_file_applies_unless_turned_off(pytester):
    write_cases(pytester, case("good"), case("off", y=0), case("unheard_of", op="sin(x)"))
    pytester.makefile(".yaml", known=HEAD + "known: [{status: wrong, reason: r, cases: 'off'}]")
    arguments = ("mine.yaml", "--gradspec-option=bundled=known.yaml")
    run(pytester, *arguments).assert_outcomes(passed=1, xfailed=1, skipped=1)
    unaided = run(pytester, *arguments, "--gradspec-expectations=none")
    unaided.assert_outcomes(passed=1, failed=1, skipped=1)


def test_an_update_refuses_two_cases_of_one_name(pytester):
    write_cases(pytester, case("twin"), name="a.yaml")
    write_cases(pytester, case("twin", y=0), name="b.yaml")
    outcome = run(pytester, ".", KNOWN, "--gradspec-update")
    assert outcome.ret == pytest.ExitCode.USAGE_ERROR and "b.yaml::twin[f32]" in outcome.text


def update_while_edited(pytester, edited):
    write_cases(pytester, case("good"), case("off", y=0))
    file = pytester.makefile(".yaml", known=HEAD)
    pytester.makeconftest(f"def pytest_runtest_call(): open('known.yaml', 'w').write({edited!r})")
    return run(pytester, "mine.yaml", KNOWN, "--gradspec-update"), file.read_text()


def test_an_update_keeps_what_was_edited_during_its_run(pytester):
    edited = HEAD + "known:\n  - {status: error, reason: Typed meanwhile., cases: other}\n"
    outcome, text = update_while_edited(pytester, edited)
    assert outcome.ret == 0
    assert [entry.cases for entry in gate(text).known] == [["other"], ["off"]]


def test_an_update_leaves_a_half_edited_file_alone(pytester):
    outcome, text = update_while_edited(pytester, HEAD + "knwon: []\n")
    assert outcome.ret == pytest.ExitCode.USAGE_ERROR and "known.yaml:3: " in outcome.text
    assert text == HEAD + "knwon: []\n"


@pytest.mark.parametrize("other", ["wrong", "passed"])
def test_an_update_accepts_a_case_whose_name_looks_like_a_path(other):
    items = result("conv/strided[f32]", "wrong"), result("conv/strided[f64]", other)
    text = update(HEAD, *items)
    assert not any(gate(text).apply(item).unexpected for item in items)
    assert update(text, result("conv/strided[f32]", "passed"), items[1]) != text


def test_a_faulty_file_leaves_results_that_say_so(pytester):
    write_cases(pytester, case("good"))
    pytester.makefile(".yaml", known=HEAD + "knwon: []")
    outcome = run(pytester, "mine.yaml", KNOWN)
    assert outcome.ret == pytest.ExitCode.USAGE_ERROR
    assert not outcome.run.complete and "knwon" in outcome.run.error


COMMENTED = """\
# Ours.
format: 1
suite: 1
known:
  # Faults

  # Above one.
  - status: wrong
    reason: >-
      One,
      # which is text.
    cases:
      - a   # Beside a.
      # Above b.
      - b
  # Above two.
  - status: wrong
    reason: Two.
    cases:
      - c
  # Above three.
  - status: wrong
    reason: Three.
    cases: [d]

# Above the tolerances.
tolerances:
  - {reason: Loose., cases: e, rtol: 1e-2, atol: 1e-3}
# The end.
"""
WHOLE_OF_ONE = [
    "# Above one.",
    "- status: wrong",
    "reason: >-",
    "One,",
    "# which is text.",
    "cases:",
]


@pytest.mark.parametrize(
    ("fixed", "gone"),
    [
        ("a", ["- a # Beside a."]),
        ("b", ["# Above b.", "- b"]),
        ("c", ["# Above two.", "- status: wrong", "reason: Two.", "cases:", "- c"]),
        ("d", ["# Above three.", "- status: wrong", "reason: Three.", "cases: [d]"]),
        ("ab", ["", *WHOLE_OF_ONE, "- a # Beside a.", "# Above b.", "- b"]),
    ],
)
def test_a_comment_goes_only_with_its_own_line(fixed, gone):
    after = update(COMMENTED, *(result(f"{name}[f32]", "passed") for name in fixed))
    lines = [" ".join(line.split()) for line in COMMENTED.splitlines()]
    start = next(k for k in range(len(lines)) if lines[k : k + len(gone)] == gone)
    del lines[start : start + len(gone)]
    assert [" ".join(line.split()) for line in after.splitlines()] == lines


@pytest.mark.parametrize(
    "entries",
    [
        "- {status: wrong, reason: r, cases: [a, b], when: {device: [cpu, cuda]}}",
        "- {status: wrong, reason: r, cases: &both [a, b], when: {device: cuda}}\n"
        "- {status: wrong, reason: r, cases: *both, when: {device: cpu}}",
        "- {status: wrong, reason: r, cases: &both [a, b], when: {device: cpu}}\n"
        "- {status: wrong, reason: r, cases: *both, when: {device: cuda}}",
    ],
)
def test_an_update_on_one_device_leaves_what_is_said_of_another(entries):
    text = f"{HEAD}pin: [device]\nknown:\n{entries}\n"
    seen = result("a[f32]", "passed"), result("b[f32]", "wrong"), result("c[f32]", "wrong")
    after, cpu = update(text, *seen), ENGINE.model_copy(update={"device": "cpu"})
    assert [name for entry in gate(after).known for name in entry.cases] == ["b", "c"]
    assert [name for entry in gate(after, cpu).known for name in entry.cases] == ["a", "b"]


@pytest.mark.parametrize(
    ("name", "cause"), [("zero_trips", "another, shipped case"), ("zero*", "would match others")]
)
def test_an_update_refuses_a_name_that_could_mean_another_case(pytester, name, cause):
    write_cases(pytester, case(name))
    text = f"{HEAD}known:\n- {{status: wrong, reason: r, cases: [zero_trips]}}\n"
    known = pytester.makefile(".yml", known=text)
    before = known.read_text()
    outcome = run(pytester, "mine.yaml", "--gradspec-expectations=known.yml", "--gradspec-update")
    assert outcome.ret == 4 and cause in outcome.text and known.read_text() == before


def test_an_expectations_file_in_a_folder_is_not_taken_for_cases(pytester):
    write_cases(pytester, case("good"), name="project/mine.yaml")
    write_cases(pytester, HEAD, name="project/adapter/known.yaml")
    assert run(pytester, "project").statuses == {"good": "passed"}


def test_an_update_writes_out_a_merge_whose_source_it_changes():
    entries = "- &one {status: wrong, reason: r, cases: [a, b], when: {dtype: f32}}\n"
    entries += "- {<<: *one, when: {dtype: f64}}\n"
    after = update(f"{HEAD}known:\n{entries}", result("a[f32]", "passed"))
    assert [entry.cases for entry in gate(after).known] == [["b"], ["a", "b"]]


def test_a_case_file_with_a_stray_suite_key_is_not_passed_by(pytester):
    write_cases(pytester, case("good"), name="project/mine.yaml")
    write_cases(pytester, HEAD, case("other"), name="project/stray.yaml")
    outcome = run(pytester, "project")
    assert outcome.ret == 2 and "stray.yaml:2" in outcome.text


def test_a_reason_that_speaks_of_a_program_makes_no_case_file(pytester):
    write_cases(pytester, case("good"), name="project/mine.yaml")
    entry = "- {status: wrong, reason: 'bad program: no kernel', cases: [good]}"
    (pytester.path / "project/known.yaml").write_text(f"{HEAD}known:\n{entry}\n")
    assert run(pytester, "project").ret == 0
