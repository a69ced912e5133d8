"""Under XLA on the CPU, reduce_max passes over a NaN, though its documentation says otherwise."""

import math
import sys

import tensorflow as tf

x = tf.constant([1, math.nan, 2])
got = float(tf.function(tf.reduce_max, autograph=False, jit_compile=True)(x))
print(f"max(1, NaN, 2): got {got}, right {float(tf.reduce_max(x))} as without XLA")
sys.exit(math.isnan(got))
