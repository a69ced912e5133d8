"""In float64, gelu uses 1 / sqrt(2) rounded to float32."""

import math
import sys

import tensorflow as tf

got = float(tf.nn.gelu(tf.constant(-1, tf.float64)))
right = -math.erfc(math.sqrt(0.5)) / 2
print(f"gelu(-1): got {got:.12f}, right {right:.12f}")
sys.exit(math.isclose(got, right, rel_tol=1e-12))
