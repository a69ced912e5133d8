"""A Loop of no trips gives the constant that its body would yield, and not the initial value."""

import sys

import numpy as np
from _models import floats, run

MODEL = """
main (int64 trips, float start) => (float last) <bool yes = {1}> {
    last = Loop(trips, yes, start) <
        body = trip (int64 i, bool go, float carry) => (bool on, float next) {
            on = Identity(go)
            next = Constant<value = float {7}>()
        }
    >
}
"""
[got] = run(MODEL, np.array(0), floats(3))
print(f"got {got}, right 3")
sys.exit(got == 3)
