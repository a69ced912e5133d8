"""A Loop with a negative trip count never ends. ONNX runs it while i < count, so not at all."""

import sys

import numpy as np
from _models import run

# The condition ends this one after five trips, so that the script need not wait.
MODEL = """
main (int64 trips, int64 start) => (int64 taken)
<bool yes = {1}, int64 one = {1}, int64 five = {5}> {
    taken = Loop(trips, yes, start) <
        body = trip (int64 i, bool go, int64 count) => (bool on, int64 next) {
            next = Add(count, one)
            on = Less(next, five)
        }
    >
}
"""
[got] = run(MODEL, np.array(-2), np.array(0))
print(f"got {got} trips, right 0")
sys.exit(got == 0)
