import numpy as np
import pytest

from gradspec import Ragged, Type
from gradspec.casefile import format_value
from gradspec.casefile.values import read_ragged, read_tensor
from gradspec.documents.document import BadValue, Document
from gradspec.ir.types import FLOATS, numpy_dtype


def read(text, dtype, *shape, reader=read_tensor, **options):
    return reader(Document(text, "f").data, Type(dtype, shape), **options)


@pytest.mark.parametrize(
    ("text", "dtype", "shape", "expected"),
    [
        ("6", "f32", (2, 1), np.float32([[6], [6]])),
        ("[[1, -2.5]]", "f64", (None, 2), np.float64([[1, -2.5]])),
        ("[nan, -inf]", "f16", (2,), np.float16([np.nan, -np.inf])),
        ("{shape: [3], fill: 7}", "i32", (None,), np.int32([7, 7, 7])),
        ("{fill: true}", "bool", (2,), np.array([True, True])),
        ("{shape: [0, 2]}", "f32", (None, 2), np.zeros((0, 2), np.float32)),
        ("[]", "f32", (None, 2), np.zeros((0, 2), np.float32)),
        ("[[], []]", "i64", (2, None), np.zeros((2, 0), np.int64)),
        ("[9007199254740993, 1e3]", "i64", (2,), np.int64([9007199254740993, 1000])),
        ("-2147483648", "i32", (), np.int32(-(2**31))),
        ("65519", "f16", (), np.float16(65504)),
        ("{normal: 3}", "f64", (2, 2), np.random.RandomState(3).standard_normal((2, 2))),
        ("{normal: 0}", "f32", (), np.float32(np.random.RandomState(0).standard_normal())),
    ],
)
def test_values(text, dtype, shape, expected):
    np.testing.assert_array_equal(read(text, dtype, *shape).array, expected, strict=True)


def test_exact_values_are_not_rounded_to_the_dtype():
    np.testing.assert_array_equal(read("0.1", "f16").exact(), np.float64(0.1), strict=True)


@pytest.mark.parametrize(
    ("text", "dtype", "shape", "cause"),
    [
        ("1", "f32", (None,), "needs a shape"),
        ("{normal: 1}", "f32", (None,), "needs a shape"),
        ("[1, 2]", "f32", (2, 2), "the shape is [2], but the type is f32[2, 2]"),
        ("[1]", "f32", (), "the shape is [1]"),
        ("[[1, 2], [3]]", "f32", (2, 2), "a later one has 1"),
        ("[[1], 2]", "f32", (2, 1), "a later one is 2"),
        ("[1, [2]]", "f32", (2,), "is a list"),
        ("[1, null]", "f32", (2,), "is empty"),
        ("{shape: [2]}", "f32", (2,), "needs 'fill' or 'normal'"),
        ("{shape: [-1], fill: 0}", "f32", (None,), "greater than or equal to 0"),
        ("{fill: 0, normal: 1}", "f32", (2,), "not both"),
        ("{fil: 0}", "f32", (2,), "did you mean 'fill'"),
        ("{fill: [1, 2]}", "f32", (2,), "is a list"),
        ("{normal: 1}", "i64", (2,), "gives floats"),
        ("{normal: 4294967296}", "f32", (2,), "less than"),
        ("{shape: [100000, 100000], fill: 0}", "f32", (None, None), "past the limit"),
        ("{shape: [0, 99999999999999999999]}", "f32", (None, None), "past the limit"),
        ("[" * 60 + "1" + "]" * 60, "f32", (1,), "rank 60"),
        ("1.5", "i64", (), "not a whole number"),
        ("nan", "i64", (), "not a whole number"),
        ("2147483648", "i32", (), "out of range for i32"),
        ("65520", "f16", (), "out of range for f16"),
        ("1e39", "f32", (), "out of range for f32"),
        ("true", "f32", (), "is a boolean"),
        ("2", "bool", (), "not true or false"),
        ("yes", "bool", (), "a boolean is true or false"),
        ("010", "i64", (), "leading zero"),
        ("1,5", "f32", (), "a point, not a comma"),
        ("[1 2 3]", "f32", (3,), "with commas"),
        ("'1.5'", "f32", (), "without quotes"),
        ("−1", "f32", (), "minus sign"),
    ],
)
def test_refused_values(text, dtype, shape, cause):
    with pytest.raises(BadValue) as caught:
        read(text, dtype, *shape)
    assert cause in caught.value.cause


def test_a_fault_points_at_its_element():
    with pytest.raises(BadValue) as caught:
        read("[[1, 2], [x, 4]]", "f32", 2, 2)
    assert caught.value.keys == (1, 0)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[[1], [2]]", "a ragged input is written"),
        ("{values: [[1]]}", "'lengths' is missing"),
        ("{values: [[1]], lengths: [1, 1]}", "add up to 2 rows"),
        ("{values: [[1]], lengths: [2, -1]}", "greater than or equal to 0"),
        ("{values: [1], lengths: [1]}", "the shape is [1]"),
    ],
)
def test_refused_ragged_values(text, cause):
    with pytest.raises(BadValue) as caught:
        read(text, "f32", None, 1, reader=read_ragged)
    assert cause in caught.value.cause


@pytest.mark.parametrize("dtype", FLOATS)
def test_written_floats_read_back_bit_for_bit(dtype):
    numbers = [0.1, -0.0, 0.0, 1e-5, 1 / 3, 60000, np.nan, np.inf, -np.inf, 1e-7, -7, 2.5]
    array = np.array(numbers).reshape(2, 3, 2).astype(numpy_dtype(dtype))
    assert read(format_value(array), dtype, 2, 3, 2).array.tobytes() == array.tobytes()


@pytest.mark.parametrize(
    ("value", "options", "text"),
    [
        (np.float64(1e22), {}, "1e+22"),
        (np.array([True, False]), {}, "[true, false]"),
        (np.int64([[2**63 - 1], [0]]), {}, "[[9223372036854775807], [0]]"),
        (np.zeros((0, 2)), {}, "{shape: [0, 2]}"),
        (np.ones(2), {"type": Type("f64", (2,))}, "1"),
        (np.ones(2), {"type": Type("f64", (None,))}, "[1, 1]"),
        (np.ones((3, 3)), {}, "{shape: [3, 3], fill: 1}"),
        (np.float64([0.1 + 0.2, 1 / 3]), {"digits": 4}, "[0.3, 0.3333]"),
        (Ragged(np.ones((1, 1)), np.int64([0, 1])), {}, "{values: [[1]], lengths: [0, 1]}"),
    ],
)
def test_written_forms(value, options, text):
    assert format_value(value, **options) == text
