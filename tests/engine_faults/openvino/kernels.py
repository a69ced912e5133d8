"""Single ops that give a wrong value or shape."""

import sys

import numpy as np
from _models import floats, run

# Each is a model, its inputs, and its right output.
FAULTS = [
    (
        "main (int64 a, int64 b) => (int64[N] y) <int64 step = {1}> { y = Range(a, b, step) }",
        [np.array(3), np.array(1)],
        [],
    ),
    (
        "main (float[1] x) => (float[2, 0] y) <int64[2] shape = {2, 0}> { y = Expand(x, shape) }",
        [floats([1])],
        [[], []],
    ),
    (
        "main (int32[2] x) => (int32 y) { y = ReduceSum<keepdims = 0>(x) }",
        [np.array([16777217, 2], np.int32)],
        16777219,
    ),
]
mended = False
for model, inputs, right in FAULTS:
    [got] = run(model, *inputs)
    print(f"{model}\n  got {got}, right {right}")
    mended |= got == right
sys.exit(mended)
