"""In a branch, tf.gradients leaves out the reads of a variable that stand before the branch."""

import sys

import tensorflow as tf

w = tf.Variable(3.0)


@tf.function(autograph=False)
def step(x):
    h = w * x
    return tf.cond(x > 0, lambda: tf.gradients(h * w, w)[0], lambda: x)


got = float(step(tf.constant(2.0)))
print(f"d(w * x * w)/dw at w = 3, x = 2: got {got}, right 12.0")
sys.exit(got == 12)
