"""reduce_mean sums float16 in float16, and overflows where the mean is in range."""

import sys

import tensorflow as tf

got = float(tf.reduce_mean(tf.constant([40000, 48000, 56000, 32000], tf.float16)))
print(f"got {got}, right 44000.0")
sys.exit(got == 44000)
