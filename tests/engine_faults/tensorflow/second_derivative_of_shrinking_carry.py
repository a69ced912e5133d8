"""The second derivative of a loop whose carry shrinks mixes the sizes of two trips."""

import sys

import tensorflow as tf


@tf.function(autograph=False)
def derivatives(x):
    shapes = (tf.TensorShape([]), tf.TensorShape([None]))
    _, h = tf.while_loop(lambda i, _: i < 2, lambda i, h: (i + 1, h[1:] * x[0]), (0, x), shapes)
    [dx] = tf.gradients(tf.reduce_sum(h * h), x)
    return h, dx, tf.gradients(dx, x)[0]


try:
    got = derivatives(tf.constant([2.0, 1, 4, 3]))[-1].numpy()
except tf.errors.InvalidArgumentError as error:
    got = type(error).__name__
print(f"got {got}, right [1648, 0, 288, 224]")
sys.exit(not isinstance(got, str))
