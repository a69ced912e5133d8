"""In a Loop, ScatterElements writes into a value of the enclosing graph, which later trips see."""

import sys

from _models import floats, run

MODEL = """
main (float[2] whole, float[1] new) => (float[2, 2] rows)
<int64 trips = {2}, bool yes = {1}, int64[1] zero = {0}> {
    rows = Loop(trips, yes) <
        body = trip (int64 i, bool go) => (bool on, float[2] row) {
            on = Identity(go)
            position = Unsqueeze(i, zero)
            updated = ScatterElements(whole, position, new)
            row = Neg(updated)
        }
    >
}
"""
[got] = run(MODEL, floats([1, 2]), floats([9]))
right = [[-9, -2], [-1, -9]]
print(f"got {got}, right {right}")
sys.exit(got == right)
