"""With `compiler=`, the whole step reaches the compiler, or the pass says what did not."""

import shutil
import sys

import numpy as np
import pytest

import dynamo_backends
import gradspec
from gradspec_backends.torch import Torch
from plugin_runs import run

LOOPS = {
    "while_loop": "x = data(float)\nv = x\nwhile v < 20:\n    v = v * x\ndx = grad(v, x)",
    "scan": "x = data(float)\nv = x\nfor i in range(2):\n    v = v * x\ndx = grad(v, x)",
}
"""Each computes the cube of 3."""

SQUARE = "x = data(float)\ndx = grad(x * x, x)"


def compiled(source, outputs, compiler):
    return Torch(compiler=compiler).compile(gradspec.parse(source, outputs))


def at_three(step):
    return step.run({"x": np.array(3, np.float32)}, step.program.output_names)


@pytest.mark.parametrize("loop", LOOPS)
@pytest.mark.parametrize(
    ("backend", "is_forward_right", "is_backward_right"),
    [("sound", True, True), ("faulty_forward", False, False), ("faulty_backward", True, False)],
)
def test_a_fault_planted_inside_loops_shows(loop, backend, is_forward_right, is_backward_right):
    step = compiled(LOOPS[loop], ["v", "dx"], f"dynamo_backends:{backend}")
    got = at_three(step)
    assert f"runtime.{loop}(" in step.dump()
    assert (got["v"] == 27, got["dx"] == 27) == (is_forward_right, is_backward_right)
    assert "graph_break" not in step.emulations()
    assert "eager_backward" not in step.emulations()


@pytest.mark.parametrize(("backend", "status"), [("sound", 0), ("faulty_forward", 1)])
def test_the_bundled_expectations_blame_a_vendor_for_its_own_faults_only(
    pytester, monkeypatch, backend, status
):
    """The vendor's module lies in the working directory. torch itself gets zero trips wrong."""
    shutil.copy(dynamo_backends.__file__, pytester.path / "acme.py")
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry != str(pytester.path)])
    reached = "cases/loops/carries.yaml::capture_used_by_condition_and_body[f32]"
    known = "cases/loops/trips.yaml::zero_trips_of_scaling[f32]"
    option = f"--gradspec-option=compiler=acme:{backend}"
    outcome = run(pytester, option, reached, known, backend="torch", isolation="worker")
    assert outcome.ret == status
    outcome.assert_outcomes(passed=1 - status, failed=status, xfailed=1)


@pytest.mark.parametrize("source", [LOOPS["while_loop"], SQUARE])
def test_a_backward_that_the_compiler_never_saw_is_reported(source):
    step = compiled(source, ["dx"], "dynamo_backends:forward_only")
    at_three(step)
    assert "eager_backward" in step.emulations()


def test_a_graph_that_the_compiler_declined_is_reported():
    step = compiled("x = data(float)\ny = x * x", ["y"], "dynamo_backends:declines")
    assert at_three(step) == {"y": 9}
    assert set(step.emulations()) == {"graph_break"}


def test_a_lost_path_is_an_error_and_no_zero():
    with pytest.raises(RuntimeError, match="does not require grad"):
        at_three(compiled(SQUARE, ["dx"], "dynamo_backends:drops_autograd"))


def test_an_intermediate_has_its_gradient():
    source = "x = data(float)\nh = x * 2\nunused = x + 1\ndh, du = grad(h * h, [h, unused])"
    assert at_three(compiled(source, ["dh", "du"], "aot_eager")) == {"dh": 12, "du": 0}


@pytest.mark.parametrize("again", ["", "d2 = grad(y, x)"])
def test_a_backward_with_donated_buffers_runs_at_a_second_size(again):
    source = f"x = data(float[None, 2])\ny = sum(layer_norm(x * 2))\ndx = grad(y, x)\n{again}"
    step = compiled(source, ["dx"], "aot_eager")
    for rows in (2, 3):
        x = np.arange(rows * 2, dtype=np.float32).reshape(rows, 2)
        np.testing.assert_allclose(step.run({"x": x}, ["dx"])["dx"], 0 * x, atol=1e-5)


@pytest.mark.parametrize("y", ["x * x * x", "sqrt(x)"])
def test_aot_autograd_declines_a_second_derivative(y):
    """The backward of `sqrt` saves no input, and so gives a gradient that records no graph."""
    step = compiled(f"x = data(float)\nh = grad(grad({y}, x), x)", ["h"], "aot_eager")
    with pytest.raises(gradspec.Unsupported, match="AOTAutograd"):
        at_three(step)


@pytest.mark.parametrize(
    ("compiler", "error", "message"),
    [
        ("indutcor", ValueError, "'inductor', not 'indutcor'"),
        ("acme.py:sound", ValueError, "module:callable"),
        ("no_such_vendor:sound", ModuleNotFoundError, "no_such_vendor"),
        ("dynamo_backends:suond", AttributeError, "suond"),
        ("dynamo_backends:LOOPS", ValueError, "tuple, and not callable"),
    ],
)
def test_a_faulty_compiler_is_named(compiler, error, message):
    with pytest.raises(error, match=message):
        Torch(compiler=compiler)
