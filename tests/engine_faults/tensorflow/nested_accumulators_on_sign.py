"""In a graph, two nested ForwardAccumulators fail on `sign`, whose tangent is a constant."""

import sys

import tensorflow as tf


def second_tangent(x):
    with tf.autodiff.ForwardAccumulator(x, 1.0) as outer:
        with tf.autodiff.ForwardAccumulator(x, 1.0) as inner:
            y = tf.sign(x)
        first = inner.jvp(y, "zero")
    return outer.jvp(first, "zero")


try:
    got = float(tf.function(second_tangent, autograph=False)(tf.constant(2.0)))
except IndexError as error:
    got = type(error).__name__
print(f"got {got}, right 0")
sys.exit(got != "IndexError")
