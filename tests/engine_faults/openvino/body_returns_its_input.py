"""A Loop whose body lists one of its inputs as an output is not converted."""

import sys

import numpy as np
from _models import error_of, floats

MODEL = """
main (int64 trips, float start) => (float last) <bool yes = {1}> {
    last = Loop(trips, yes, start) <
        body = trip (int64 i, bool go, float carry) => (bool on, float carry) { on = Identity(go) }
    >
}
"""
said = error_of(MODEL, np.array(2), floats(3))
print(said)
sys.exit("does not match the sum of loop carried dependencies" not in said)
