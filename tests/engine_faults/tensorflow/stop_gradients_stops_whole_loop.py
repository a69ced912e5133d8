"""Listing one result of a while_loop in stop_gradients stops all of its results."""

import sys

import tensorflow as tf


@tf.function(autograph=False)
def derivative(x):
    _, a, b = tf.while_loop(lambda i, *_: i < 2, lambda i, a, b: (i + 1, a * 2, b * 3), (0, x, x))
    return tf.gradients(a + b, x, stop_gradients=[a], unconnected_gradients="zero")[0]


got = float(derivative(tf.constant(1.0)))
print(f"got {got}, right 9.0")
sys.exit(got != 0)
