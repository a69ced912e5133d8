"""A half-precision op rounds once: no intermediate of it overflows, cancels or stalls."""

import numpy as np
import pytest

import gradspec

STATISTICS = "m = variable(float[1], init=0)\nv = variable(float[1], init=0)\n"
NEAR_100 = np.array([100, 101, 102, 100.5])
ONES = "full([512], 1)"


@pytest.mark.parametrize("backend", ["reference", "eager"])
@pytest.mark.parametrize(
    ("dtype", "x", "source", "right"),
    [
        ("f16", [[300], [-300]], f"{STATISTICS}y = batch_norm(x, m, v)", [[1], [-1]]),
        ("f16", [[400], [-400]], f"{STATISTICS}batch_norm(x, m, v)\ny = v", [16000]),
        ("f16", [300], "y = smooth_l1(x, 0, beta=1000)", [45]),
        ("f16", [[300, 300], [0.01, 0.01]], "y = prod(x)", 9),
        ("f16", [30000, 100], "y = grad(x[0] / x[1], x, seeds=300)", [3, -900]),
        ("f16", [300], "y = grad(x ** 3, x, seeds=0.01)", [2700]),
        (
            "f16",
            [-300, 0, 300],
            "y = grad(layer_norm(x), x, seeds=[1000, 0, 0])",
            np.array([1, -2, 1]) * 1000 / 6 / np.std([-300, 0, 300]),
        ),
        (
            "bf16",
            NEAR_100[:, None],
            f"{STATISTICS}y = batch_norm(x, m, v)",
            (NEAR_100[:, None] - NEAR_100.mean()) / NEAR_100.std(),
        ),
        ("bf16", NEAR_100, "y = grad(var(x), x)", (NEAR_100 - NEAR_100.mean()) / 2),
        ("bf16", [3, 5], f"y = grad(take(x, {ONES}), x)", [0, 512]),
        ("bf16", [[3, 5]], f"y = grad(take(x, {ONES}, axis=1), x)", [[0, 512]]),
        ("bf16", [3, 5], f"y = grad(take_along_axis(x, {ONES}), x)", [0, 512]),
        (
            "bf16",
            [0],
            "w = parameter(float[2, 1], init=0)\n"
            f"minimize(embedding(w, {ONES}, sparse=True), sgd(1))\ny = w",
            [[0], [-512]],
        ),
    ],
)
def test_op_rounds_once(backend, dtype, x, source, right):
    program = gradspec.parse(f"x = data(float{list(np.shape(x))})\n{source}", ["y"], dtype)
    y = gradspec.load_backend(backend).compile(program).run({"x": np.array(x)}, ["y"])["y"]
    np.testing.assert_allclose(y.astype(float), right, rtol=1e-2)


def test_a_long_sequence_sums_in_full():
    program = gradspec.parse("x = data(bf16[None], ragged=True)\ny = sequence_sum(x)", ["y"])
    feed = {"x": gradspec.Ragged(np.ones(512), np.array([512]))}
    assert gradspec.load_backend("reference").compile(program).run(feed, ["y"])["y"] == [512]
