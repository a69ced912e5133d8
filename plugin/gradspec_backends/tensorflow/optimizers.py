"""The optimizers, on TensorFlow's own update kernels.

Each creates the slots for one parameter, and returns the function that updates it.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import tensorflow as tf

from gradspec import Array
from gradspec_backends.tensorflow.network import Tensor

Update: TypeAlias = Callable[[Tensor, Tensor], object]
"""Takes the gradient and the learning rate."""


def new_variable(initial: Array) -> Any:
    """A variable that outlives the graph in which it is created."""
    with tf.init_scope():
        return tf.Variable(initial)


def _slot(parameter: Any) -> Any:
    return new_variable(np.zeros(parameter.shape, parameter.dtype.as_numpy_dtype))


def _sgd(parameter: Any) -> Update:
    return lambda gradient, rate: tf.raw_ops.ResourceApplyGradientDescent(
        var=parameter.handle, alpha=rate, delta=gradient
    )


def _momentum(parameter: Any, mu: float) -> Update:
    velocity = _slot(parameter)
    return lambda gradient, rate: tf.raw_ops.ResourceApplyMomentum(
        var=parameter.handle, accum=velocity.handle, lr=rate, grad=gradient, momentum=mu
    )


def _adam(parameter: Any, beta1: float, beta2: float, eps: float) -> Update:
    first, second, steps = _slot(parameter), _slot(parameter), new_variable(np.zeros(()))

    def update(gradient: Tensor, rate: Tensor) -> object:
        step = steps.assign_add(1.0)
        power1, power2 = (tf.constant(beta, tf.float64) ** step for beta in (beta1, beta2))
        return tf.raw_ops.ResourceApplyAdam(
            var=parameter.handle,
            m=first.handle,
            v=second.handle,
            beta1_power=tf.cast(power1, rate.dtype),
            beta2_power=tf.cast(power2, rate.dtype),
            lr=rate,
            beta1=beta1,
            beta2=beta2,
            # The kernel adds its epsilon before the bias correction, and the language after it.
            epsilon=tf.cast(eps * tf.sqrt(1 - power2), rate.dtype),
            grad=gradient,
        )

    return update


OPTIMIZERS: dict[str, Callable[..., Update]] = {"sgd": _sgd, "momentum": _momentum, "adam": _adam}
