"""A Gather of columns from a matrix of no rows kills the process."""

import signal
import sys

import numpy as np
from _models import exit_code_of

MODEL = "main (float[0, 9] x, int64[2] i) => (float[0, 2] y) { y = Gather<axis = 1>(x, i) }"
code = exit_code_of(MODEL, np.ones((0, 9), np.float32), np.array([1, 2]))
print(f"exit code {code}, right 0")
sys.exit(code != -signal.SIGFPE)
