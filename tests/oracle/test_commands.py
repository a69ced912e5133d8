"""`gradspec verify` and `gradspec record`, as a case's writer uses them."""

import textwrap

import numpy as np
import pytest
import torch

from gradspec.casefile import load_file
from gradspec_backends.eager import tape
from gradspec_backends.eager.kernels import KERNELS
from gradspec_cli.main import main


@pytest.fixture
def file(tmp_path):
    return tmp_path / "cases.yaml"


@pytest.fixture
def command(file, capsys):
    def run(name, text=None):
        if text is not None:
            file.write_bytes(text.encode())
        status = main([name, str(file)])
        return status, "".join(capsys.readouterr())

    return run


def case(program, *steps, keys=""):
    lines = textwrap.indent(program.replace("; ", "\n"), "    ")
    return f"one:\n{keys}  program: |\n{lines}\n  steps:\n" + "".join(f"    - {s}\n" for s in steps)


CUBE = "x = data(float[2]); s = variable(float, init=1); assign(s, s * 2); dx = grad(x ** 3, x)"


def test_verify_counts_what_each_method_covered(command):
    steps = (
        "{feed: {x: [1, 2]}, fetch: {dx: [3, 12]}}",
        "{feed: {x: [1]}, raises: bad_feed, state: {s: 2}}",
    )
    status, output = command("verify", case(CUBE, *steps))
    assert status == 0
    assert [line.split() for line in output.splitlines()] == [
        line.split()
        for line in (
            "1 cases agree with the oracle in f64",
            "1 fetched values",
            "1 states",
            "1 expected errors",
            "1 cases have gradients that agree with finite differences",
            "2 elements of gradients",
            "ok: cases 1, faults 0",
        )
    ]


@pytest.mark.parametrize(
    ("checks", "complaint"),
    [
        ("fetch: {dx: [3, 12.00001]}", "fetch dx: 1 of 2 elements differ"),
        ("state: {s: 1}", "state s: expected 1.0, got 2"),
        ("raises: end_of_data", "expected end_of_data, got no error"),
        ("fetch: {dx: null}", "fill it in with `gradspec record`"),
    ],
)
def test_verify_refuses_a_wrong_expectation(command, file, checks, complaint):
    status, output = command("verify", case(CUBE, f"{{feed: {{x: [1, 2]}}, {checks}}}"))
    assert status == 1
    assert complaint in output
    assert f"{file}:" in output


def test_verify_checks_an_error_of_the_whole_case(command):
    text = case(
        "x = data(float); g = grad(opaque(x), x)", "feed: {x: 1}", keys="  raises: no_gradient\n"
    )
    assert command("verify", text)[0] == 0
    assert command("verify", text.replace("opaque", "identity"))[0] == 1


def test_differences_catch_a_rule_that_the_oracle_and_the_case_both_get_wrong(command, monkeypatch):
    monkeypatch.setitem(KERNELS, "sin", lambda x: torch.sin(x).detach() + 1.01 * (x - x.detach()))
    text = case("x = data(float); dx = grad(sin(x), x)", "{feed: {x: 0}, fetch: {dx: 1.01}}")
    status, output = command("verify", text)
    assert status == 1
    assert "the gradient on line 2 of the program" in output


def test_differences_catch_a_cut_that_the_tape_ignores(command, monkeypatch):
    honest = tape.differentiate
    monkeypatch.setattr(tape, "differentiate", lambda question: honest(question._replace(cut=())))
    program = "x = data(float); h = x * x; dx = grad(h * x, x, no_grad=[h])"
    status, output = command("verify", case(program, "{feed: {x: 2}, fetch: {dx: 12}}"))
    assert status == 1
    assert "but finite differences give" in output


def test_a_kink_is_counted_apart(command):
    program = "x = data(float[3]); total = sum(grad(max(x), x))"
    status, output = command("verify", case(program, "{feed: {x: [2, 2, 2]}, fetch: {total: 1}}"))
    assert status == 0
    assert "3 gradient elements are at a kink" in output
    assert "agree with finite differences" not in output


def test_differences_dispute_a_wrong_tangent_that_the_case_expects(command, monkeypatch):
    text = case("x = data(float[2]); t = jvp(x * x, x, [1, 10])", "{feed: {x: 3}, fetch: {t: 6}}")
    status, output = command("verify", text.replace("t: 6", "t: [6, 60]"))
    assert status == 0 and "2   elements of gradients" in output

    def ignoring_tangents(question, right=tape.push_forward):
        return right(question._replace(seeds=[torch.ones_like(t) for t in question.seeds]))

    monkeypatch.setattr(tape, "push_forward", ignoring_tangents)
    status, output = command("verify", text)
    assert status == 1 and "but finite differences give" in output


def test_a_custom_rule_is_not_held_to_differences_but_its_own_derivative_is(command):
    text = """
    cubed:
      program: |
        x = data(float[2])
        def rule(g, y, v):
            return g * v ** 3
        @custom_gradient(rule)
        def f(v):
            return v
        d1 = grad(f(x), x)
        d2 = grad(d1[0], x)
      steps: [{feed: {x: 2}, fetch: {d1: 8, d2: [12, 0]}}]
    """
    status, output = command("verify", text)
    assert status == 0
    assert "2 gradient elements follow a custom rule" in output
    assert "1   elements of gradients" in output


IN_THE_TAIL = "x = data(float[2]); dx = grad(expm1(x), x); ratio = dx / exp(x)"


def test_the_derivative_of_expm1_is_right_where_expm1_rounds_to_minus_one(command, file):
    text = case(IN_THE_TAIL, "{feed: {x: -40}, fetch: {ratio: null}}")
    assert command("record", text)[0] == 0
    assert file.read_text() == text.replace("null", "1")
    assert command("verify")[0] == 0
    assert command("verify", text.replace("null", "0"))[0] == 1


def test_a_gradient_that_differences_cannot_see_is_not_counted_as_agreeing(command, monkeypatch):
    monkeypatch.setitem(KERNELS, "expm1", torch.expm1)  # Its derivative is 0 at -40.
    _, output = command("verify", case(IN_THE_TAIL, "{feed: {x: -40}, fetch: {ratio: 0}}"))
    assert "agree with finite differences" not in output
    assert "2 gradient elements are 0, or too small" in output


def test_a_large_element_does_not_vouch_for_a_small_one(command):
    _, output = command("verify", case(IN_THE_TAIL, "{feed: {x: [1, -40]}, fetch: {ratio: 1}}"))
    assert "1   elements of gradients" in output
    assert "1 gradient elements are 0, or too small" in output


def test_a_value_that_the_tolerance_cannot_tell_from_zero_is_counted_apart(command):
    step = "{feed: {x: -40}, fetch: {dx: 4.248354255e-18}}"
    _, output = command("verify", case(IN_THE_TAIL, step))
    assert "1   more are unconfirmed" in output and "fetched values" not in output
    relative = "  tolerance: {rtol: 1e-4, atol: 0}\n"
    _, output = command("verify", case(IN_THE_TAIL, step, keys=relative))
    assert "1   fetched values" in output and "unconfirmed" not in output


def test_differences_check_the_gradient_at_a_large_value(command):
    text = case("x = data(float); dx = grad(log(x), x) * x", "{feed: {x: 1e15}, fetch: {dx: 1}}")
    status, output = command("verify", text)
    assert status == 0
    assert "1   elements of gradients" in output


def test_a_case_about_a_narrow_dtype_is_counted_apart(command):
    text = case(
        "x = data(float); y = x + 1 - x",
        "{feed: {x: 4096}, fetch: {y: 0}}",
        keys="  dtypes: [f16]\n",
    )
    status, output = command("verify", text)
    assert status == 0
    assert "1 cases agree with it in their own dtypes only" in output
    assert command("verify", text.replace("[f16]", "[f16, f32]"))[0] == 1


def test_with_dropout_only_what_holds_for_every_mask_is_accepted(command):
    program = "x = data(float); y = dropout(x); same = y - x * grad(y, x)"
    assert command("verify", case(program, "{feed: {x: 3}, fetch: {same: 0}}"))[0] == 0
    for drawn in 0, 6:
        assert (
            command("verify", case(program, f"{{feed: {{x: 3}}, fetch: {{y: {drawn}}}}}"))[0] == 1
        )
    status, output = command("record", case(program, "{feed: {x: 3}, fetch: {y: ~, same: ~}}"))
    assert status == 1
    assert "recorded 1 value" in output
    assert "fetch 'y' depends on a dropout mask" in output


BLANKS = """\
# A comment, and odd   spacing.
one:
  dtypes: [f16]
  program: |
    x = data(float[2])  # null
    s = variable(i32, init=1)
    assign(s, s + 1)
    y, same, zero = x * 3, x > 0, (x + 1) - 1 - x
    e = exp(x)
  steps:
    - feed:   {x: [0.1, 2]}
      fetch: {y: null, same: ~, zero: null, e: null}   # kept
      state:
        s:
    - state: {s: null}
"""
FILLED = (
    BLANKS.replace("y: null, same: ~, zero: null", "y: [0.3, 6], same: true, zero: 0")
    .replace("e: null", "e: [1.105170918, 7.389056099]")
    .replace("  s:\n", "  s: 2\n")
    .replace("s: null", "s: 3")
)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_record_fills_blanks_from_f64_and_keeps_every_other_byte(command, file, newline):
    assert command("record", BLANKS.replace("\n", newline)) == (0, f"{file}: recorded 6 values\n")
    assert file.read_bytes().decode() == FILLED.replace("\n", newline)
    assert command("record") == (0, f"{file}: recorded 0 values\n")
    assert command("verify")[0] == 0


@pytest.mark.parametrize(
    "layout",
    ["{{feed: {0}, fetch: {{y: ~, z: ~}}}}", "feed: {0}\n      fetch:\n        y:\n        z:"],
)
def test_record_wraps_long_arrays(command, file, layout):
    program = "x = data(float[2, 3, 11]); y = tanh(x); z = reshape(y, [-1])"
    assert command("record", case(program, layout.format("{x: {normal: 1}}")))[0] == 0
    assert max(map(len, file.read_text().splitlines())) <= 100
    (step,) = load_file(file)[0].variants[-1].steps
    np.testing.assert_allclose(step.fetch["y"].value, np.tanh(step.feed["x"]), rtol=1e-9)


def test_record_writes_the_digits_that_a_tight_tolerance_needs(command, file):
    keys = "  dtypes: [f64]\n  tolerance: {rtol: 1e-15, atol: 0}\n"
    text = case("x = data(float); y = x / 3", "{feed: {x: 1e-20}, fetch: {y: ~}}", keys=keys)
    assert command("record", text)[0] == 0
    assert f"y: {1e-20 / 3}}}" in file.read_text()


@pytest.mark.parametrize("about", ['"1e5"', '"nan"', '"1_000"', "plain"])
def test_record_computes_in_f64_whatever_text_the_case_holds(command, file, about):
    keys = f"  about: {about}\n  dtypes: [f16]\n"
    text = case("x = data(float); y = x * x", "{feed: {x: 0.1}, fetch: {y: null}}", keys=keys)
    assert command("record", text)[0] == 0
    assert file.read_text() == text.replace("null", "0.01")


def test_record_never_overwrites_a_value_and_says_when_one_is_wrong(command, file):
    status, output = command("record", case(CUBE, "{feed: {x: 1}, fetch: {dx: 4}, state: {s: ~}}"))
    assert status == 1
    assert "is recorded, but fails on the oracle" in output
    assert "fetch: {dx: 4}, state: {s: 2}" in file.read_text()


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        ("x = data(float); y = grad(opaque(x), x)", "has no gradient rule"),
        ("x = data(float); r = reader(float, batches=[]); y = read(r)", "has no batch left"),
        ("x = data(float); y = array_read(array(float), 0)", "index 0 is out of range"),
        ("x = data(float); y = tan(x)", "unknown op 'tan'"),
    ],
)
def test_record_leaves_a_blank_that_has_no_value(command, file, program, cause):
    text = case(program, "{feed: {x: 1}, fetch: {y: null}}")
    status, output = command("record", text)
    assert (status, file.read_text()) == (1, text)
    assert cause in output


@pytest.mark.parametrize("name", ["verify", "record"])
def test_a_path_with_no_cases_is_an_error(name, tmp_path, capsys):
    assert main([name, str(tmp_path)]) == main([name, str(tmp_path / "absent.yaml")]) == 2
    assert "no case files" in capsys.readouterr().err


def test_record_has_no_state_from_a_program_that_does_not_build(command, file):
    program = "w = parameter(float, init=1); dw = grad(opaque(w), w)"
    text = case(program, "{raises: no_gradient, state: {w: null}}")
    status, output = command("record", text)
    assert status == 1 and "the run must fail, so none can be recorded" in output
    assert file.read_text() == text
