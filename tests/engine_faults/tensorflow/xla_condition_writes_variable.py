"""Under XLA, a while_loop whose condition writes a variable fails a check of XLA's own."""

import sys

import tensorflow as tf

steps = tf.Variable(0.0)


def doubled(x):
    steps.assign(0.0)
    return tf.while_loop(lambda _: steps.assign_add(1.0) < 4, lambda y: (y * 2,), (x,))[0]


def result(jit_compile):
    return float(tf.function(doubled, autograph=False, jit_compile=jit_compile)(tf.constant(1.0)))


try:
    got = result(jit_compile=True)
except tf.errors.OpError as error:
    got = type(error).__name__
print(f"got {got}, right {result(jit_compile=False)} as without XLA")
sys.exit(got != "InvalidArgumentError")
