"""Feeding a vector to an input of rank 0 is a segmentation fault."""

import signal

import numpy as np
from _static import FEED, data, exit_code, report, run


def feed():
    y = data("x", 3) * 2
    FEED["x"] = np.ones(1, "float32")
    run(y)


report(exit_code(feed), fault=-signal.SIGSEGV, right="1, from an exception")
