"""A tiny engine whose `multiply` has the fault that ACME_FAULT names, so a test can mend it."""

import os
import time

import numpy as np

FAULT = os.environ.get("ACME_FAULT")


class Tensor:
    def __init__(self, array):
        self._array = np.array(array)

    def __add__(self, other):
        return Tensor(self._array + other._array)

    @property
    def shape(self):
        return self._array.shape

    def assign(self, other):
        self._array = other._array

    def numpy(self):
        return self._array


def multiply(a, b):
    if FAULT == "error":
        raise NotImplementedError("no kernel for multiply")
    if FAULT == "crash":
        os.abort()
    if FAULT == "hang":
        time.sleep(600)
    return Tensor(a._array * b._array + np.float32(FAULT == "wrong"))


def cond(predicate, then, otherwise):
    results = then(), otherwise()
    return results[0] if predicate._array else results[1]


def gradients(targets, inputs):
    """It is right for the sum of two values, which is all that the tests ask of it."""
    return [None if FAULT == "withheld" else Tensor(np.ones_like(x._array)) for x in inputs]


def zeros_like(x):
    return Tensor(np.zeros_like(x._array))


def expect_rank(x, rank):
    if len(x.shape) != rank and FAULT != "lax":
        raise ValueError("wrong rank")


def function(step):
    return lambda inputs: step([Tensor(x) for x in inputs])
