"""The backward of a cond or a loop covers all its results and inputs, needed or not.

So it builds ops that nothing uses, and an op with no gradient fails even when it is stopped.
"""

import sys

import tensorflow as tf


def derivative(side):
    """The graph of d(x * x * stop_gradient(side(x)))/dx, with both factors from one cond."""

    def step(x):
        y, other = tf.cond(x > 0, lambda: (x * x, side(x)), lambda: (x, x))
        return tf.gradients(y * tf.stop_gradient(other), x)[0]

    return tf.function(step, autograph=False).get_concrete_function(tf.TensorSpec([]))


functions = derivative(tf.nn.relu).graph.as_graph_def().library.function
built = sum(node.op == "ReluGrad" for function in functions for node in function.node_def)
print(f"ReluGrad ops: got {built}, right 0")

try:
    got = float(derivative(lambda x: tf.raw_ops.PreventGradient(input=x))(2.0))
except LookupError as error:
    got = error
print(f"at x = 2, beside an op with no gradient: got {got!r}, right 8.0")
sys.exit(not (built and isinstance(got, LookupError)))
