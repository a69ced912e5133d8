"""A Gather whose indices are an empty constant kills the process."""

import signal
import sys

from _models import exit_code_of, floats

MODEL = "main (float[1] x) => (float[0] y) <int64[0] none = {}> { y = Gather(x, none) }"
code = exit_code_of(MODEL, floats([1]))
print(f"exit code {code}, right 0")
sys.exit(code != -signal.SIGFPE)
