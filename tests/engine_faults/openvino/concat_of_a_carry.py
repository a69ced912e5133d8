"""In a Loop, Concat sees the next value of a carry in place of the present one."""

import sys

from _models import floats, run

MODEL = """
main (float[1] x0, float[2] seen0) => (float[1] x, float[2] seen)
<int64 trips = {2}, bool yes = {1}, int64[1] zero = {0}, int64[1] one = {1}> {
    x, seen = Loop(trips, yes, x0, seen0) <
        body = trip (int64 i, bool go, float[1] a, float[2] s)
                => (bool on, float[1] b, float[2] t) {
            on = Identity(go)
            b = Add(a, a)
            latest = Slice(s, zero, one)
            t = Concat<axis = 0>(a, latest)
        }
    >
}
"""
_, got = run(MODEL, floats([5]), floats([0, 0]))
print(f"got {got}, right [10, 5]")
sys.exit(got == [10, 5])
