"""The torch adapter writes each transform and each indexed update in torch's own form."""

import numpy as np
import pytest

import gradspec
from gradspec_backends.torch import Torch

RULE = "def rule(g, y, v):\n    return 7 * g\n@custom_gradient(rule)\ndef f(v):\n    return v * v\n"


def run(source, x):
    step = Torch().compile(gradspec.parse(source, ["y"]))
    return step.run({"x": x}, ["y"])["y"], step.dump()


@pytest.mark.parametrize(
    ("lines", "form", "right"),
    [
        (
            "@function\ndef f(v):\n    return v * v\ny = grad(f(f(x)), x)",
            "nested_compile_region",
            [32, 108],
        ),
        ("with recompute():\n    h = x * x\ny = grad(h, x)", "checkpoint(", [4, 6]),
        (RULE + "y = grad(f(x), x)", "CustomGradient", [7, 7]),
        ("y = jvp(x * x, x, [1, 10])", "runtime.tangents(", [4, 60]),
        ("with vmap(x) as e:\n    y = grad(e * e, e)", "torch.vmap(", [4, 6]),
    ],
)
def test_a_transform_is_written_once_as_torchs_own(lines, form, right):
    y, source = run(f"x = data(float[2])\n{lines}", np.array([2, 3], np.float32))
    assert y.tolist() == right
    assert source.count(form) == 1


def test_a_result_that_feeds_another_has_only_its_own_gradient():
    source = "x = data(float)\nwith recompute():\n    a = x * x\n    b = a * 5\ny = grad(a + b, a)"
    assert run(source, np.array(2, np.float32))[0] == 1


@pytest.mark.parametrize("beside", ["", "with vmap(x) as row:\n    z = row * 2\ny = y + 0 * z"])
@pytest.mark.parametrize(
    "update",
    [
        "y[1, ::-1] = x[0]",
        "y[::-2, i, 3:0:-2] = x[0, 0, :2]",
        "y[i, :, i] = x[0, :, 0]",
        "y[:, 1:, 0:3:-1] = 5",
        "y[i, i, i] += 1",
    ],
)
def test_an_update_agrees_with_numpy_in_place_and_out_of_it(update, beside):
    x = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
    names = {"x": x, "y": x.copy(), "i": 1}
    exec(update, names)
    y, source = run(f"x = data(float[2, 3, 4])\ni = dim(x, 0) - 1\ny = x\n{update}\n{beside}", x)
    np.testing.assert_array_equal(y, names["y"])
    assert ("set_item" in source) == (not beside)


@pytest.mark.parametrize(
    ("made", "later", "copies", "right"),
    [("x * 2", "y", 0, [0, 2]), ("x * 2", "y + h", 1, [2, 4]), ("exp(x)", "y", 1, [0, 1])],
)
def test_an_update_copies_only_a_tensor_that_is_named_or_saved(made, later, copies, right):
    source = f"x = data(float[2])\nh = {made}\ny = h\ny[0] = 5\ny = grad({later}, x)"
    y, written = run(source, np.zeros(2, np.float32))
    assert y.tolist() == right
    assert written.count(".clone(") == copies


def test_a_jvp_that_fails_in_a_trace_spoils_no_later_program():
    backend, feed = Torch(api="public"), {"x": np.array(2, np.float32)}
    in_loop = "r = x\nwhile r < 3:\n    r = jvp(r * r, r, 1)\ny = grad(r, x)"
    failing, later = (
        gradspec.parse(f"x = data(float)\n{lines}", ["y"])
        for lines in (in_loop, "y = jvp(x * x, x, 1)")
    )
    with pytest.raises(gradspec.Unsupported):
        backend.compile(failing).run(feed, ["y"])
    assert backend.compile(later).run(feed, ["y"]) == {"y": 4}
