"""A second gradient over nested branches of different sizes adds tensors of two shapes."""

import sys

import tensorflow as tf


def gradients(x, w, both):
    def inner():
        return tf.reduce_sum(tf.cond(w > 1, lambda: x[1:], lambda: tf.maximum(x, 2) * 3))

    y = tf.cond(w > 0, inner, lambda: w)
    first = tf.gradients(y, w) if both else []
    return tf.gradients(y, x)[0], first


def dx(both):
    step = tf.function(gradients, autograph=False)
    return step(tf.constant([1.0, 3, 4]), tf.constant(2.0), both)[0].numpy().tolist()


try:
    got = dx(both=True)
except tf.errors.InvalidArgumentError as error:
    got = type(error).__name__
print(f"got {got}, right {dx(both=False)} as without the first gradient")
sys.exit(got != "InvalidArgumentError")
