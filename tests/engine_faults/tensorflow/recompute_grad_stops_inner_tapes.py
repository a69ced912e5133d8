"""A tape or an accumulator that a function opens records nothing under recompute_grad."""

import sys

import tensorflow as tf


def slopes(x):
    with tf.GradientTape() as tape, tf.autodiff.ForwardAccumulator(x, 1.0) as accumulator:
        tape.watch(x)
        y = x * x
    return [tape.gradient(y, x, unconnected_gradients="zero"), accumulator.jvp(y, "zero")]


got, right = ([*map(float, f(tf.constant(3.0)))] for f in (tf.recompute_grad(slopes), slopes))
print(f"d(x * x)/dx at 3, in both modes: got {got}, right {right} as without recompute_grad")
sys.exit(got != [0, 0] or right != [6, 6])
