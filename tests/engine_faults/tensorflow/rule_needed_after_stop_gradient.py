"""tf.gradients demands the gradient of an op whose only input is a stop_gradient."""

import sys

import tensorflow as tf


@tf.function(autograph=False)
def derivative(x):
    constant = tf.raw_ops.PreventGradient(input=tf.stop_gradient(x))
    return tf.gradients(x * constant, x)[0]


try:
    got = float(derivative(tf.constant(3.0)))
except LookupError as error:
    got = error
print(f"got {got!r}, right 3.0")
sys.exit(not isinstance(got, LookupError))
