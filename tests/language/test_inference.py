"""Result types: against NumPy where it has the op, and from tables where it has not."""

import itertools
import math

import numpy as np
import pytest

import gradspec
from gradspec.errors import LoadError
from gradspec.ir.types import NUMPY_NAMES
from language.programs import lower, only, type_of

SHAPES = [(), (0,), (1,), (3,), (2, 3), (3, 1), (3, 0), (2, 1, 3)]
NUMPY = {
    **vars(np),
    "concat": np.concatenate,
    "permute_dims": np.transpose,
}
UNARY = [
    *("-a", "a > 0", "isnan(a)", "zeros_like(a)", "sum(a)", "sum(a, axis=1)", "flip(a, axis=1)"),
    *("prod(a, axis=(0, -1), keepdims=True)", "sum(a, axis=())", "all(a > 0, axis=-2)"),
    *("reshape(a, [-1])", "reshape(a, [3, -1])", "reshape(a, [1, 3])", "reshape(a, [0, -1])"),
    *("permute_dims(a, [1, 0])", "permute_dims(a, [2, 0, -2])", "squeeze(a, axis=1)"),
    *("expand_dims(a, axis=-1)", "expand_dims(a, axis=2)", "broadcast_to(a, [2, 3, 3])"),
    *("a[1:]", "a[::-2]", "a[-9:9:2, 1:1]", "a[-1]", "a[:, 0]", "a[1, :, -1]"),
]
BINARY = [
    *("a + b", "a <= b", "where(a > 0, b, b)", "clip(a, b, b)", "a @ b"),
    *("concat([a, b])", "concat([a, b, a], axis=-1)", "stack([a, b], axis=-1)"),
]


def ours(expression, shapes):
    sizes = (", ".join(map(str, shape)) or "()" for shape in shapes)
    inputs = "".join(f"{name} = data(f32[{s}])\n" for name, s in zip("ab", sizes, strict=False))
    try:
        return gradspec.parse(f"{inputs}y = {expression}", ["y"]).outputs["y"].type
    except LoadError:
        return None


def numpys(expression, shapes):
    arrays = {name: np.ones(s, np.float32) for name, s in zip("ab", shapes, strict=False)}
    try:
        return np.asarray(eval(expression, NUMPY, arrays))
    except (ValueError, IndexError):
        return None


def hidden(shape):
    """The shape with its first or its last dimension dynamic."""
    return {(None, *shape[1:]), (*shape[:-1], None)} if shape else {shape}


@pytest.mark.parametrize("expression", UNARY + BINARY)
def test_type_is_numpys(expression):
    accepted = 0
    for shapes in itertools.product(SHAPES, repeat=1 + (expression in BINARY)):
        type, array = ours(expression, shapes), numpys(expression, shapes)
        assert (type is None) == (array is None), shapes
        if type is None:
            continue
        accepted += 1
        assert (NUMPY_NAMES[type.dtype], type.shape) == (array.dtype.name, array.shape), shapes
        for dynamic in itertools.product(*map(hidden, shapes)):
            assert ours(expression, dynamic).admits(array.shape), dynamic
    assert accepted or "[0, -1]" in expression


@pytest.mark.parametrize("bounds", [(4,), (2, 9, 3), (5, 0, -2), (3, 1), (0.5, 2, 0.25)])
def test_range_of_literals_has_numpys_size(bounds):
    assert lower(f"y = arange{bounds}", "y").outputs["y"].type.shape == np.arange(*bounds).shape


MORE = """\
image = data(float[None, 4, 7, 6])
ids = data(i32[5, 2])
rows = data(float[None, 3], ragged=True)
s = variable(float[3], init=0)
a = array(float[None])
"""
RESULTS = {
    "d + x": "f32[2]",
    "d + [1]": "f32[None]",
    "m[:, :1] * d": "f32[2, None]",
    "concat([x, d])": "f32[None]",
    "stack([d, x])": "f32[2, 2]",
    "reshape(d, [-1, 2])": "f32[None, 2]",
    "sum(ids, axis=0)": "i32[2]",
    "sum(x > 0, dtype=i64)": "i64",
    "var(m, axis=1, keepdims=True)": "f32[2, 1]",
    "argmax(m)": "i64",
    "argmin(m, axis=0, keepdims=True)": "i64[1, 3]",
    "cumulative_sum(m, axis=1, include_initial=True)": "f32[2, 4]",
    "take(m, ids, axis=1)": "f32[2, 5, 2]",
    "take_along_axis(m[:1], ids)": "f32[5, 2]",
    "m[n]": "f32[3]",
    "full([2, 0], n)": "i64[2, 0]",
    "full([2], 1, dtype=f64)": "f64[2]",
    "arange(n)": "i64[None]",
    "arange(3, dtype=float)": "f32[3]",
    "dim(d, 0)": "i64",
    "one_hot(ids, 3)": "f32[5, 2, 3]",
    "embedding(m, ids)": "f32[5, 2, 3]",
    "cross_entropy(rows, ids[:, 0])": "f32[5]",
    "batch_norm(m, s, s)": "f32[2, 3]",
    "conv2d(image, full([6, 4, 3, 2], 1.0))": "f32[None, 6, 5, 5]",
    "conv2d(image, full([2, 2, 3, 3], 1.0), [2, 1], [1, 0], [1, 2], 2)": "f32[None, 2, 4, 2]",
    "max_pool2d(image, 2)": "f32[None, 4, 3, 3]",
    "avg_pool2d(image, [3, 2], stride=1, padding=1)": "f32[None, 4, 7, 7]",
    "sequence_sum(relu(rows)[:, 1:] @ m[:, :1])": "f32[None, 1]",
    "sequence_sum(sum(rows, axis=1))": "f32[None]",
    "array_read(array_write(a, 0, x), 0)": "f32[None]",
    "array_stack(a)": "f32[None, None]",
    "assign(s, d)": "f32[3]",
    "grad(x * d, d)": "f32[None]",
    "grad(m * s, s)": "f32[3]",
}
REFUSED = {
    "sum(m, axis=[0, -2])": "names an axis twice",
    "softmax(x[0])": "out of range for rank 0",
    "take(m, ids)": "'axis' is required for rank 2",
    "take(x, x)": "'indices' must be i32 or i64",
    "take_along_axis(m, [0])": "'indices' must have rank 2",
    "reshape(m, [-1, -1])": "more than one -1",
    "full([2], x)": "must have rank 0",
    "arange(0, 3, 0)": "'step' cannot be 0",
    "mean(ids)": "must be f16 or bf16 or f32 or f64",
    "layer_norm(m, x)": r"'scale' must have shape \[3\]",
    "batch_norm(image, s, s)": r"'mean' must have shape \[4\]",
    "conv2d(image, full([2, 3, 1, 1], 1.0))": "channels",
    "conv2d(image, full([3, 2, 1, 1], 1.0), groups=2)": "3 filters do not divide into 2 groups",
    "conv2d(image, full([1, 4, 3, 3], 1.0), dilation=3)": "does not fit",
    "max_pool2d(image, 2, padding=2)": "less than 'kernel'",
    "avg_pool2d(m, 1)": "must have rank 4",
    "cross_entropy(m, ids)": "without its last axis",
    "dropout(x, 1.5)": "must be from 0 to 1",
    "array_write(a, 0, m)": "cannot write",
    "array_read(a, ids)": "'i' must have rank 0",
}


@pytest.mark.parametrize(("expression", "expected"), RESULTS.items())
def test_result_type(expression, expected):
    assert type_of(f"{MORE}y = {expression}") == expected


@pytest.mark.parametrize(("expression", "cause"), REFUSED.items())
def test_operands_that_do_not_fit(expression, cause):
    with pytest.raises(LoadError, match=cause):
        lower(f"{MORE}y = {expression}")


@pytest.mark.parametrize(
    ("rows", "expected"), [("rows", "f32[5, 2, 3]"), ("rows > 0", "bool[5, 2, 3]")]
)
def test_target_assign_has_a_default_mismatch_for_any_rows(rows, expected):
    source = f"{MORE}y, weight = target_assign({rows}, ids)"
    assert (type_of(source), type_of(source, "weight")) == (expected, "f32[5, 2]")


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("1", "i64"),
        ("1.0", "f64"),
        ("True", "bool"),
        ("[[1, 2.5]]", "f64[1, 2]"),
        ("7 // 2", "i64"),
        ("4 / 2", "f64"),
        ("sqrt(4)", "f64"),
        ("astype(n, i32) * 2", "i32"),
        ("0.5 * astype(x, f16)", "f16[2]"),
        ("where(c, 1, x)", "f64[2]"),
        ("where(c, 1, 0.5)", "f64"),
        ("where(c, 1, 0)", "i64"),
        ("grad(astype(x, f32), x, seeds=[1, 2])", "f64[2]"),
    ],
)
def test_literal_takes_its_neighbours_dtype(expression, expected):
    assert type_of(f"y = {expression}", dtype="f64") == expected


@pytest.mark.parametrize(
    ("expression", "expected"),
    [("-7 // 2", -4), ("-7 % 3", 2), ("2**-1", 0.5), ("-inf", -math.inf), ("[1, 2] * 3", [3, 6])],
)
def test_arithmetic_on_literals_is_one_literal(expression, expected):
    program = lower(f"y = x * ({expression})")
    assert only(program, "multiply").operands[1].literal == expected
    assert only(program, "constant").attrs["value"].tolist() == expected


@pytest.mark.parametrize(
    ("call", "attrs"),
    [
        ("sum(m)", {"axis": (0, 1), "keepdims": False}),
        ("max(m, axis=[-1, 0], keepdims=True)", {"axis": (0, 1), "keepdims": True}),
        ("softmax(m)", {"axis": 1}),
        ("max_pool2d(image, [3, 2])", {"kernel": (3, 2), "stride": (3, 2), "padding": (0, 0)}),
        ("clip(x, max=1)", {"present": ("max",)}),
    ],
)
def test_attributes_have_one_form(call, attrs):
    assert only(lower(f"{MORE}y = {call}"), call.partition("(")[0]).attrs == attrs


def test_a_helper_or_a_value_may_have_the_name_of_an_op():
    source = "x = data(float[2])\ndef pad(v):\n    return -v\nindex_add = pad(x)\ny = index_add"
    assert [op.name for op in gradspec.parse(source, ["y"]).walk()] == ["negative"]
