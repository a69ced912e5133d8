import re
import tracemalloc

import numpy as np
import pytest

from gradspec import LoadError, Ragged
from gradspec.casefile import fill_blanks, load_text, load_with_blanks
from gradspec.suite import rules

CASE = """\
square:
  about: Squares.
  program: |
    x = data(float[2])
    n = data(i64)
    w = parameter(float, init=1)
    source = reader(float, batches=[1])
    y = relu(x * w) + read(source)
    dx = grad(y, x)
  ops: {relu_grad: 1}
  steps:
    - feed: {x: [1, 0.1], n: 2}
      fetch: {y: [2, 1.1]}
    - feed: {n: 3}
      rewind: [source]
      fetch: {dx: 1}
      state: {w: 1}
"""


def edited(old, new):
    assert CASE.count(old) == 1
    return CASE.replace(old, new)


def with_key(line):
    return edited("about: Squares.", line)


def refusal(text, load=load_text):
    with pytest.raises(LoadError) as caught:
        load(text, "f.yaml")
    return caught.value


def test_a_case_has_a_variant_per_dtype_and_one_for_ops():
    (case,) = load_text("# A comment.\n" + CASE, "f.yaml")
    assert (case.name, case.about, case.file.name, case.line) == ("square", "Squares.", "f.yaml", 2)
    single, double, ops = case.variants
    assert [variant.name for variant in case.variants] == ["f32", "f64", "ops"]
    assert (ops.program, ops.steps, ops.ops) == (single.program, (), {"relu_grad": 1})
    assert double.program.output_names == ("y", "dx")
    first, second = single.steps
    np.testing.assert_array_equal(second.feed["x"], np.float32([1, 0.1]), strict=True)
    assert (first.feed["n"], second.feed["n"], second.rewind) == (2, 3, ("source",))
    assert (first.fetch["y"].dtype, first.fetch["y"].value.tolist()) == ("f32", [2, 1.1])
    assert {name: value.value.tolist() for name, value in second.fetch.items()} == {"dx": [1, 1]}
    assert second.state["w"].value == 1


def test_optional_keys():
    rule = next(iter(rules()))
    keys = [
        f"rules: [{rule}]",
        "origin: https://example.org/1",
        "dtypes: [bf16]",
        "tolerance: {rtol: 1e-5, atol: 0}",
        "since: 2",
    ]
    (case,) = load_text("format: 1\n" + with_key("\n  ".join(keys)))
    assert (case.rules, case.origin, case.since) == ((rule,), "https://example.org/1", 2)
    assert case.tolerance == (1e-5, 0)
    assert case.variants[0].steps[0].feed["x"].dtype.name == "bfloat16"
    assert f"did you mean '{rule}'" in refusal(with_key(f"rules: [{rule}x]")).cause


@pytest.mark.parametrize("old", ["x", "w", "source", "dx"])
@pytest.mark.parametrize(("name", "normal"), [("\xb5", "\u03bc"), ("e\u0301", "\xe9")])
def test_names_that_python_normalises_still_match(old, name, normal):
    (case,) = load_text(re.sub(rf"\b{old}\b", name, CASE))
    step = case.variants[0].steps[1]
    assert normal in (*step.feed, *step.state, *step.rewind, *step.fetch)


def test_the_default_is_one_run_with_no_feed():
    (case,) = load_text("c: {program: 'y = 1', raises: no_gradient}")
    assert case.raises == "no_gradient"
    assert [len(variant.steps) for variant in case.variants] == [1, 1]


def test_a_case_that_only_counts_ops_has_no_variant_that_cannot_fail():
    (case,) = load_text(CASE.partition("  steps:")[0])
    assert [variant.name for variant in case.variants] == ["ops"]


@pytest.mark.parametrize(("kind", "x", "kept"), [("bad_feed", "[5]", 2), ("end_of_data", "5", 9)])
def test_only_a_rejected_feed_is_not_kept(kind, x, kept):
    steps = f"    - {{feed: {{x: {x}, n: 9}}, raises: {kind}}}\n    - feed: {{}}"
    (case,) = load_text(edited("    - feed: {n: 3}", steps))
    _, failing, last = case.variants[0].steps
    assert failing.feed["x"].shape == ((1,) if kind == "bad_feed" else (2,))
    assert (failing.raises, last.feed["n"], last.feed["x"].shape) == (kind, kept, (2,))


def test_a_ragged_input():
    (case,) = load_text("""
        c:
          program: |
            x = data(float[None, 1], ragged=True)
            y = sequence_sum(x)
          steps:
            - feed: {x: {values: [[1], [2]], lengths: [2, 0]}}
              fetch: {y: [[3], [0]]}
    """)
    fed = case.variants[0].steps[0].feed["x"]
    assert isinstance(fed, Ragged)
    np.testing.assert_array_equal(fed.values, np.float32([[1], [2]]), strict=True)
    np.testing.assert_array_equal(fed.lengths, np.int64([2, 0]), strict=True)


FAULTS = [
    ("", 1, "holds no cases"),
    ("- a", 1, "a mapping from case name to case"),
    ("program: y = 1", 1, "indent it under the case's name"),
    ("format: 2\nc: {new: 1}", 1, "upgrade gradspec"),
    ("format: one\n" + CASE, 1, "version number"),
    (CASE + CASE, 18, "duplicate key 'square'"),
    ("c:\n  about: Nothing.", 1, "'program' is missing"),
    ("c:\n  program: y = 1", 1, "checks nothing"),
    ("c:\n  program: y = 1\n  steps: [{fetch: {}}]", 1, "checks nothing"),
    ("c:\n  program: y = 1\n  steps: []", 3, "must not be empty"),
    ("c:\n  program: x = data(float)\n  raises: no_gradient", 1, "'x' is never fed"),
    ("c: {program: y = 1, raises: bad_feed,\n  steps: [raises: end_of_data]}", 2, "already fail"),
    (edited("square:", "a[0]:"), 1, "cannot name a case"),
    (edited("steps:", "step:"), 11, "did you mean 'steps'"),
    (edited("state:", "states:"), 17, "did you mean 'state'"),
    (with_key("dtypes: [float32]"), 2, "did you mean 'f32'"),
    (with_key("dtypes: [f32, f32]"), 2, "listed twice"),
    (with_key("dtypes: f32"), 2, "must be a list"),
    (with_key("raises: nogradient"), 2, "did you mean 'no_gradient'"),
    (with_key("raises: no_gradient"), 10, "cannot be counted"),
    (with_key("tolerance: {rtol: 1e-3}"), 2, "'atol' is missing"),
    (with_key("tolerance: {rtol: inf, atol: 0}"), 2, "finite"),
    (with_key("origin: PR 12"), 2, "URL"),
    (edited("relu_grad", "relu"), 10, "did you mean 'relu_grad'"),
    (edited("relu_grad", "rellu_grad"), 10, "did you mean 'relu_grad'"),
    (edited("relu_grad: 1", "relu_grad: true"), 10, "whole number"),
    (edited("grad(y, x)", "grad(grad(y, x), x)"), 10, "there are 2"),
    (edited("relu_grad: 1", "relu_grad: '1'"), 10, "which is text"),
    (edited("grad(y, x)", "x"), 10, "there are 0"),
    (edited("relu(", "rellu("), 8, "did you mean 'relu'"),
    (edited("n = data(i64)", "if True:"), 6, "after 'if' statement on line 5"),
    (edited(", n: 2", ""), 12, "'n' is never fed"),
    (edited("{n: 3}", "{nn: 3}"), 14, "did you mean 'n'"),
    (edited("{n: 3}", "{n: }"), 14, "is empty"),
    (edited("[source]", "[sorce]"), 15, "did you mean 'source'"),
    (edited("{dx: 1}", "{dxx: 1}"), 16, "did you mean 'dx'"),
    (edited("{dx: 1}", "{w: 1}"), 16, "'w'"),
    (edited("{w: 1}", "{ww: 1}"), 17, "did you mean 'w'"),
    (edited("[1, 0.1]", "[1]"), 12, "feed 'x': the shape is [1], but the type is f32[2]"),
    (edited("[2, 1.1]", "[2,\n        oops]"), 14, "fetch 'y': 'oops' is not a number"),
    (edited("{dx: 1}", "{dx: null}"), 16, "gradspec record"),
]


@pytest.mark.parametrize(("text", "line", "cause"), FAULTS, ids=[fault[2] for fault in FAULTS])
def test_faults_give_the_file_the_line_and_the_cause(text, line, cause):
    error = refusal(text)
    assert cause in error.cause
    assert (error.file, error.line, error.text) == ("f.yaml", line, text.split("\n")[line - 1])


def test_a_fault_in_one_dtype_names_it():
    error = refusal(edited("x * w", "astype(x, f32) * w"))
    assert error.line == 8
    assert "where float is f64" in error.cause


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "program",
    [
        "|\n    a = 1\n    b = oops\n    c = 1",
        "&p |2+ # é\n\n    a = 1  # 😀\n\n    b = oops\n\n  # a comment",
        "|-\n    b = oops\n    c = 1",
        ">\n    a =\n    1\n\n    b = oops\n\n    c = 1",
        "a = 1\n\n    b = oops\n\n    c = 1",
        "\n    b = oops",
        "'a = 1\n\n    b = oops\n\n    c = 1 # it''s'",
        '"a = 1\\n\\\n    b = oops\\n\\\n    c\\ =\\x20\\x31 # \\"\\u00e9\\\\\\n"',
    ],
)
def test_a_programs_line_is_found_in_every_scalar_style(program, ending):
    text = f"c:\n  program: {program}\n  raises: no_gradient\n"
    error = refusal(text.replace("\n", ending))
    assert "oops" in error.cause
    assert error.line == text[: text.index("oops")].count("\n") + 1


def test_a_folded_program_is_pointed_to_the_bar():
    assert "program: |" in refusal(edited("program: |", "program: >")).cause


def test_a_file_past_the_total_is_refused_before_anything_is_allocated():
    case = """
        c{}:
          program: x = data(float[None])
          steps: [{{feed: {{x: {{shape: [50000000], normal: 1}}}}, raises: end_of_data}}]"""
    tracemalloc.start()
    try:
        error = refusal("".join(case.format(i) for i in range(3)))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert "elements in all" in error.cause
    assert error.line == 8
    assert peak < 50_000_000


def test_no_text_is_executed(tmp_path):
    marker = tmp_path / "marker"
    refusal(edited("n = data(i64)", f"open({str(marker)!r}, 'w')"))
    refusal(with_key(f"about: !!python/object/apply:open [{marker}, w]"))
    assert not marker.exists()


def test_the_digest_follows_the_verdict_alone():
    def digest(text):
        return load_text(text)[0].digest

    same = [with_key("about: Other."), edited("(i64)", "(i64)  # trips\n"), "\ufeff" + CASE]
    assert {digest(text) for text in same} == {digest(CASE)}
    different = [
        CASE,
        edited("x * w", "w * x"),
        edited("1.1", "1.2"),
        edited("n: 3", "n: 4"),
        edited("relu_grad: 1", "relu_grad: 0"),
        with_key("tolerance: {rtol: 0, atol: 0}"),
    ]
    assert len({digest(text) for text in different}) == len(different)


@pytest.mark.parametrize("blank", [" null", " ~", "", " "])
def test_blanks_are_filled_in_place(blank):
    def layout(text):
        text = text.replace("Squares", "平方 😀").replace("state: {w: 1}", "state:\n        w: 1")
        return "\ufeff" + text.replace("\n", "\r\n")

    text = layout(edited("{dx: 1}", "{dx: null}")).replace("w: 1", f"w:{blank}")
    (case,), blanks = load_with_blanks(text)
    assert [blank[:5] for blank in blanks] == [
        ("square", 1, "fetch", "dx", 16),
        ("square", 1, "state", "w", 18),
    ]
    variant = case.variants[0]
    assert "dx" in variant.program.outputs
    assert (variant.steps[1].fetch, variant.steps[1].state) == ({}, {})
    assert fill_blanks(text, dict.fromkeys(blanks, "1")).rstrip() == layout(CASE).rstrip()


@pytest.mark.parametrize(
    ("steps", "cause"),
    [("[&s {fetch: {y: ~}}, *s]", "alias"), ("[{fetch: {y: ~}, raises: bad_feed}]", "must fail")],
)
def test_blanks_that_cannot_be_recorded(steps, cause):
    assert cause in refusal(f"c: {{program: y = 1, steps: {steps}}}", load_with_blanks).cause
