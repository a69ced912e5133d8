"""In a graph, ForwardAccumulator fails on a TensorArray, which a loop's backward also needs."""

import sys

import tensorflow as tf


def tangent(x):
    with tf.autodiff.ForwardAccumulator(x, 1.0) as accumulator:
        y = tf.TensorArray(tf.float32, size=1).write(0, x * x).read(0)
    return accumulator.jvp(y)


try:
    got = float(tf.function(tangent, autograph=False)(tf.constant(3.0)))
except (TypeError, SystemError) as error:
    got = type(error).__name__
print(f"got {got}, right {float(tangent(tf.constant(3.0)))} as in eager mode")
sys.exit(not isinstance(got, str))
