"""A Loop whose first condition folds to false is not converted."""

import sys

from _models import error_of, floats

MODEL = """
main (float start) => (float last) <int64 zero = {0}> {
    never = Less(zero, zero)
    last = Loop("", never, start) <
        body = trip (int64 i, bool go, float carry) => (bool on, float next) {
            on = Identity(go)
            next = Neg(carry)
        }
    >
}
"""
got = error_of(MODEL, floats(3))
print(f"got {got}, right 3")
sys.exit("Accessing out-of-range dimension" not in got)
