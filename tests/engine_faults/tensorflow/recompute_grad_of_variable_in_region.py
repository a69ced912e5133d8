"""In a cond or a while_loop, recompute_grad has no gradient if its function uses a variable."""

import sys

import tensorflow as tf

w = tf.Variable(2.0)


def branch(layer, x):
    return tf.cond(x > 0, lambda: layer(x), lambda: x)


def loop(layer, x):
    return tf.while_loop(lambda h: h < 4, lambda h: (layer(h),), (x,))[0]


def reproduces(region):
    @tf.function(autograph=False)
    def derivative(x):
        return tf.gradients(region(tf.recompute_grad(lambda h: h * w), x), x)[0]

    try:
        got = float(derivative(tf.constant(3.0)))
    except (AttributeError, ValueError) as error:
        got = type(error).__name__
    print(f"{region.__name__}: got {got}, right 2.0")
    return isinstance(got, str)


sys.exit(not (reproduces(branch) and reproduces(loop)))
