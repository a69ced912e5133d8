"""Inside a region, tf.gradients leaves out the reads of a variable that stand outside it."""

import sys

import tensorflow as tf

w = tf.Variable(3.0)


@tf.function(autograph=False)
def step(x):
    h = w * x

    def gradient():
        return tf.gradients(h * w, w)[0]

    in_branch = tf.cond(x > 0, gradient, lambda: x)
    _, in_loop = tf.while_loop(lambda i, _: i < 1, lambda i, _: (i + 1, gradient()), (0, x))
    return gradient(), in_branch, in_loop


outside, *inside = map(float, step(tf.constant(2.0)))
print(f"d(w * x * w)/dw in a branch and in a loop: got {inside}, right 12.0; outside, {outside}")
sys.exit(12 in inside)
