"""Under XLA, the gradient of a while_loop in a cond needs a kernel that does not exist."""

import sys

import tensorflow as tf


def derivative(x):
    def loop():
        return tf.while_loop(lambda h: h < 20, lambda h: (h * x,), (x,), maximum_iterations=8)[0]

    return tf.gradients(tf.cond(x > 1, loop, lambda: x), x)[0]


def result(jit_compile):
    step = tf.function(derivative, autograph=False, jit_compile=jit_compile)
    return float(step(tf.constant(2.0)))


try:
    got = result(jit_compile=True)
except tf.errors.InvalidArgumentError as error:
    got = "no FakeParam kernel" if "No registered 'FakeParam'" in error.message else error
print(f"got {got}, right {result(jit_compile=False)} as without XLA")
sys.exit(got != "no FakeParam kernel")
