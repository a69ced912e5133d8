"""The third derivative of x ** 2 at 0 is NaN: the rule multiplies an exponent of 0 by 1 / x."""

import sys

import tensorflow as tf


@tf.function(autograph=False)
def third_derivative(x):
    y = x**2
    for _ in range(3):
        [y] = tf.gradients(y, x)
    return y


got = float(third_derivative(tf.constant(0.0)))
print(f"third derivative of x ** 2 at 0: got {got}, right 0.0")
sys.exit(got == 0)
