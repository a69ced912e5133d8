"""Under XLA, the gradient of a slice in a branch fails to compile.

It does so if the branches give different sizes, and if an untaken slice's size comes from tf.shape.
"""

import sys

import tensorflow as tf


def different_sizes(x, w):
    return tf.cond(w > 0, lambda: x[:1], lambda: x * w)


def computed_size(x, w):
    return tf.cond(w > 0, lambda: tf.reduce_sum(x[: tf.shape(x)[0] // 2] * w), lambda: w * x[0])


def gradient(function, jit_compile):
    step = tf.function(
        lambda x, w: tf.gradients(function(x, w), x)[0], autograph=False, jit_compile=jit_compile
    )
    return step(tf.constant([1.0, 2, 3, 4]), tf.constant(-2.0)).numpy().tolist()


def reproduces(function):
    try:
        got = gradient(function, jit_compile=True)
    except tf.errors.InvalidArgumentError as error:
        got = error.message.splitlines()[0]
    right = gradient(function, jit_compile=False)
    print(f"{function.__name__}: got {got}, right {right} as without XLA")
    return "shape of dy" in got


sys.exit(not (reproduces(different_sizes) and reproduces(computed_size)))
