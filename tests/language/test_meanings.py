"""Choices of the front end that only a run shows. Both engines get them from the same IR."""

import numpy as np
import pytest

import gradspec
from language.programs import OFFSET, lower

FEED = {"x": [1, 2], "m": np.zeros((2, 3)), "d": [], "n": 3, "c": True}

READS_WHAT_IT_GROWS = """
v, y = x[:0], 0.0
for i in range(3):
    if i > 0:
        y = y + {read}
    v = concat([v, x])
"""


@pytest.mark.parametrize(
    ("source", "right"),
    [
        (READS_WHAT_IT_GROWS.format(read="v[-1]"), 4),
        ("def last(a): return a[-1]" + READS_WHAT_IT_GROWS.format(read="last(v)"), 4),
        (
            "v, y = x, 0.0\nfor i in range(2):\n    for j in range(i):\n"
            "        y = v @ [1, 2, 3, 4]\n    v = concat([v, x])",
            16,
        ),
        ("w = parameter(f32, init=0)\nminimize(astype(w, f16) * 8192, sgd(1e-8))\ny = w", -8192e-8),
        ("w = parameter(f64, init=1)\nminimize(astype(w, f16), sgd(0.1))\ny = w", 0.9),
        ("y = (astype(0.1, f64) - 0.1) * 1e9", 0),
        ("a = b = 1.0\na.stop_gradient = False\ny = grad(b * b, a)", 2),
        (f"y = arange(0, {2**63 - 1}, {2**63 - 2})", [0, 2**63 - 2]),
        (f"y = arange(n - 3, {2**63 - 1}, {2**63 - 2})", [0, 2**63 - 2]),
        ("y = stack([any(x - 1), all(x - 1), isnan(n), isfinite(n)])", [True, False, False, True]),
        ("y = concat([m[:1, :2], x], axis=None)", [0, 0, 1, 2]),
    ],
)
def test_value(source, right):
    y = gradspec.load_backend("reference").compile(lower(source, "y")).run(FEED, ["y"])["y"]
    np.testing.assert_allclose(y, right, rtol=1e-7)


@pytest.mark.parametrize(
    ("source", "line", "cause"),
    [
        (READS_WHAT_IT_GROWS.format(read="x[2]"), 5, "index 2 is out of range"),
        ("for i in range(n):\n    t = x @ x @ x\n    x = t * x", 2, "must have rank"),
        ("for i in range(n):\n    while c:\n        x = x + [1, 2, 3]", 3, "do not broadcast"),
        ("for i in range(n):\n    for j in unroll(400000):\n        x = nope", 3, "unknown name"),
        ("y = full([2], 1, dtype=x)", 1, "not a tensor"),
        ("y = one_hot(n, 2, dtype=0)", 1, "must be a dtype"),
    ],
)
def test_the_first_fault_is_told(source, line, cause):
    with pytest.raises(gradspec.LoadError, match=cause) as raised:
        lower(source)
    assert raised.value.line == OFFSET + line


@pytest.mark.parametrize(
    "rows",
    [
        "concat([dense, r], axis=1)",
        "stack([dense, r], axis=1)",
        "take_along_axis(dense, astype(r, i64), axis=1)",
        "r[0:, :1]",
        "r[::1]",
        "r.grad",
    ],
)
def test_sequences_are_kept(rows):
    source = f"""
        r = data(float[None, 2], ragged=True)
        r.stop_gradient = True
        dense = data(float[None, 2])
        append_backward(x)
        y = sequence_sum({rows})
    """
    program = lower(source, "y")
    assert program.body.ops[-1].operands[1] is program.lengths["r"]
