"""vectorized_map drops a custom gradient, and differentiates the function's body."""

import sys

import tensorflow as tf


@tf.custom_gradient
def clipped(v):
    return tf.identity(v), lambda g: tf.clip_by_value(g, -2, 2)


@tf.function(autograph=False)
def gradient(mapped, x):
    return tf.gradients(10 * mapped(lambda row: clipped(row), x), x)[0]


x = tf.constant([1.0, 3.0])
got, right = (gradient(mapped, x).numpy().tolist() for mapped in (tf.vectorized_map, tf.map_fn))
print(f"a gradient that is clipped to 2: got {got}, right {right} as with map_fn")
sys.exit(got != [10, 10] or right != [2, 2])
