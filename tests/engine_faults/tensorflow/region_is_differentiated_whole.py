"""The backward of a cond or a loop covers all its results and inputs, needed or not.

So it builds ops that nothing uses, and an op with no gradient fails even when it is stopped.
"""

import sys

import tensorflow as tf


def branch(x, side):
    return tf.cond(x > 0, lambda: (x * x, side(x)), lambda: (x, x))


def loop(x, side):
    return tf.while_loop(lambda y, _: y < 3, lambda y, _: (y * y, side(y)), (x, x))


def derivative(region, side):
    """At 2, this is the derivative of x * x * stop_gradient(side(x))."""

    def step(x):
        y, other = region(x, side)
        return tf.gradients(y * tf.stop_gradient(other), x)[0]

    return tf.function(step, autograph=False).get_concrete_function(tf.TensorSpec([]))


def reproduces(region):
    functions = derivative(region, tf.nn.relu).graph.as_graph_def().library.function
    built = sum(node.op == "ReluGrad" for function in functions for node in function.node_def)
    print(f"{region.__name__}, ReluGrad ops: got {built}, right 0")
    try:
        got = float(derivative(region, lambda x: tf.raw_ops.PreventGradient(input=x))(2.0))
    except LookupError as error:
        got = error
    print(f"{region.__name__}, with an op that has no gradient: got {got!r}, right 8.0")
    return built and isinstance(got, LookupError)


sys.exit(not (reproduces(branch) and reproduces(loop)))
