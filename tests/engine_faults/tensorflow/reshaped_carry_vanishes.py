"""With Grappler, a loop that reshapes its carry to the shape that it has gives an empty tensor."""

import sys

import tensorflow as tf


def doubled(x):
    def trip(i, a):
        return i + 1, tf.reshape(a, (-1, 1)) + a

    return tf.while_loop(lambda i, _: i < 5, trip, (0, tf.reshape(x, (-1, 1))))[1]


x = tf.constant([1.0, 2, 3, 5])
got, right = tf.function(doubled, autograph=False)(x).numpy().tolist(), doubled(x).numpy().tolist()
tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})
plain = tf.function(doubled, autograph=False)(x).numpy().tolist()
print(f"got {got}, right {right} as in eager mode; without Grappler, {plain}")
sys.exit(got == right or plain != right)
