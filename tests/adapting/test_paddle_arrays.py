"""Which arrays the Paddle adapter copies. A copy too many hides a fault, one too few makes one."""

import runpy
from pathlib import Path

import pytest

import gradspec
import gradspec_backends

# By path, since importing the package imports Paddle.
MODULE = Path(gradspec_backends.__file__).parent / "paddle" / "arrays.py"
still_read = runpy.run_path(str(MODULE))["still_read"]

START = "x = data(float)\na = array_write(array(float), 0, x)\n"
WRITE_IN_LOOP = "for i in range(2):\n    b = array_write(b, 0, x)\n"


@pytest.mark.parametrize(
    ("source", "copied_for"),
    [
        ("y = array_read(a, 0) + array_read(array_write(a, 0, x), 0)", []),
        ("y = array_read(array_write(a, 0, x), 0) + array_read(a, 0)", ["array_write"]),
        ("if x > 0:\n    a = array_write(a, 0, x)\ny = array_stack(a)", []),
        (
            "b = a\nif x > 0:\n    b = array_write(a, 0, x)\ny = array_stack(a) + array_stack(b)",
            ["array_write", "yield"],
        ),
        (f"b = a\n{WRITE_IN_LOOP}y = array_stack(b)", []),
        (f"b = a\n{WRITE_IN_LOOP}y = array_stack(a) + array_stack(b)", ["for"]),
        (
            "y = x\nfor i in range(2):\n    y += array_read(array_write(a, 1, y), 0)",
            ["array_write"],
        ),
    ],
)
def test_an_array_is_copied_only_if_its_old_version_is_read_again(source, copied_for):
    program = gradspec.parse(START + source, outputs=["y"])
    takers = [getattr(taker, "name", "yield") for taker, _ in still_read(program)]
    assert sorted(takers) == copied_for
