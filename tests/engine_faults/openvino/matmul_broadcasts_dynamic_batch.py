"""MatMul does not broadcast a dynamic batch of one against a constant's batch."""

import sys

from _models import error_of, floats

MODEL = """
main (float[N, 2, 1] x) => (float[2, 2, 1] y) <float[2, 1, 1] w = {1, 10}> { y = MatMul(x, w) }
"""
said = error_of(MODEL, floats([[[1], [2]]]))
print(said)
sys.exit("Can not clone with new dims" not in said)
