"""A Loop that takes the length of an empty sequence from outside it kills the process."""

import signal
import sys

import numpy as np
from _models import exit_code_of

MODEL = """
main (int64 trips) => (int64[?] lengths) <bool yes = {1}> {
    nothing = SequenceEmpty()
    lengths = Loop(trips, yes) <
        body = trip (int64 i, bool go) => (bool on, int64 length) {
            on = Identity(go)
            length = SequenceLength(nothing)
        }
    >
}
"""
code = exit_code_of(MODEL, np.array(1))
print(f"exit code {code}, right 0")
sys.exit(code != -signal.SIGSEGV)
