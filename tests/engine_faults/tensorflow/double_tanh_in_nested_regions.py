"""In float64, the gradient of a tanh in a branch in a loop fails an internal assertion."""

import sys

import tensorflow as tf


@tf.function(autograph=False)
def derivative(x):
    def trip(i, h):
        return i + 1, tf.cond(i < 2, lambda: tf.tanh(h), lambda: h)

    _, y = tf.while_loop(lambda i, _: i < 3, trip, (0, x))
    return tf.gradients(y, x)[0]


single = float(derivative(tf.constant(-0.25, tf.float32)))
try:
    got = float(derivative(tf.constant(-0.25, tf.float64)))
except AssertionError as error:
    got = error
print(f"got {got!r}, right {single:.6f}, as in float32")
sys.exit(not isinstance(got, AssertionError))
