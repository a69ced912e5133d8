"""Each optimising pass does its work, and stops where it would change a result."""

import numpy as np
import pytest

import gradspec
from gradspec.analysis.paths import requests_in
from gradspec_reference import Reference


def compiled(source, *outputs, **options):
    return Reference(verify=True, **options).compile(gradspec.parse(source, outputs))


def names(step):
    return [op.name for op in step.context.plan.program.walk()]


@pytest.mark.parametrize(("optimize", "sines"), [(True, 1), (False, 2)])
def test_equal_ops_are_shared_but_not_draws(optimize, sines):
    source = "x = data(float[2])\ny = dropout(sin(x)) + dropout(sin(x))"
    found = names(compiled(source, "y", optimize=optimize))
    assert (found.count("sin"), found.count("dropout_mask")) == (sines, 2)


@pytest.mark.parametrize("difference", ["x * x - z * z", "-(x * x) + z * z"])
def test_a_difference_of_equal_products_stays_zero(difference):
    source = f"x = data(float[64])\nz = data(float[64])\ny = {difference}\nu = x + z * 3"
    step, x = compiled(source, "y", "u"), np.linspace(0.1, 7, 64, dtype=np.float32)
    assert not step.run({"x": x, "z": x}, ["y"])["y"].any()
    assert names(step).count("fused") == 1


def test_a_product_is_not_fused_with_a_power():
    """torch's `pow` may differ from a product in the last digit, so no zero can be expected."""
    assert "fused" not in names(compiled("x = data(float[2])\ny = x ** 2 - x * x", "y"))


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_python_numbers_wrap_around_as_tensors_do(dtype):
    source = f"n = data(i{np.iinfo(dtype).bits})\ny = (n * n + n) // 7"
    feed = {"n": dtype(np.iinfo(dtype).max - 2)}
    quick, plain = (compiled(source, "y", optimize=optimize) for optimize in (True, False))
    assert "count" in names(quick)
    np.testing.assert_array_equal(
        quick.run(feed, ["y"])["y"], plain.run(feed, ["y"])["y"], strict=True
    )


def test_folding_raises_nothing_for_an_untaken_branch():
    source = "p = data(bool)\ny = arange(2) % 2\nif p:\n  y = arange(2) // 0"
    step = compiled(source, "y")
    assert "remainder" in {op.name for op in step.context.plan.folded}
    assert step.run({"p": False}, ["y"])["y"].tolist() == [0, 1]


def test_outputs_share_no_memory_with_feeds_each_other_or_later_steps():
    source = """
x = data(float[2])
same, view, new, twin, folded = x, x[:1], x * 2, x * 2, exp([0.0, 0.0])
alone = -x
"""
    outputs = ["same", "view", "new", "twin", "folded", "alone"]
    step, x = compiled(source, *outputs), np.ones(2, np.float32)
    assert step.handed_over == {"alone"}
    arrays = [x, *(a for _ in range(2) for a in step.run({"x": x}, outputs).values())]
    assert sum(np.shares_memory(a, b) for a in arrays for b in arrays) == len(arrays)


def test_a_reversed_feed_of_one_row_is_taken():
    step = compiled("x = data(float[None, 2])\ny = -x", "y")
    assert step.context.plan.borrows_feeds
    assert step.run({"x": np.ones((1, 2), np.float32)[::-1]}, ["y"])["y"].tolist() == [[-1, -1]]


def test_an_error_in_a_long_block_names_its_line():
    source = "x = data(float[2])\ni = data(i64)\nfor k in unroll(1500):\n  x = sin(x)\ny = x[i]"
    with pytest.raises(IndexError) as raised:
        compiled(source, "y").run({"x": [1, 2], "i": 2}, ["y"])
    assert raised.value.__notes__ == ["in take, from line 5 of the program"]


def test_the_scope_of_a_gradient_does_not_grow_with_the_program():
    program = gradspec.parse("x = data(float)\nfor i in unroll(50):\n  x = x - grad(x * x, x)")
    assert max(len(scope) for _, scope in requests_in(program)) == 2
