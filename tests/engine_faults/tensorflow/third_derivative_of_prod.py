"""The third derivative of reduce_prod is wrong where several of its factors are 0."""

import sys

import tensorflow as tf


@tf.function(autograph=False)
def third_derivative(x):
    y = tf.reduce_prod(tf.stack([x, x, x]))
    for _ in range(3):
        [y] = tf.gradients(y, x)
    return y


got, elsewhere = (float(third_derivative(tf.constant(x))) for x in (0.0, 1.0))
print(f"third derivative of x * x * x at 0: got {got}, right 6.0; at 1, {elsewhere}")
sys.exit(got == 6 or elsewhere != 6)
