"""The generator's source of decisions."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from gradspec.ir.types import Array

T = TypeVar("T")


@dataclass(frozen=True)
class Choices:
    """Every decision is one call of `below`, and 0 is always the plainest answer.

    So a seeded `random.Random` can drive the generator, and so can Hypothesis.
    """

    below: Callable[[int], int]

    def chance(self, percent: int) -> bool:
        return self.below(100) >= 100 - percent

    def one_of(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]

    def weighted(self, weights: Mapping[T, int]) -> T:
        return self.one_of([option for option, n in weights.items() for _ in range(n)])

    def some_of(self, options: Sequence[T], most: int) -> list[T]:
        """From one to `most` distinct options, if there are any."""
        left = list(options)
        count = min(1 + self.below(most), len(left))
        return [left.pop(self.below(len(left))) for _ in range(count)]

    def numbers(self, shape: Sequence[int]) -> Array:
        """Hundredths from 0.21 to 1.59, of either sign. Odd ones, so that none is a threshold."""
        drawn = [divmod(self.below(140), 2) for _ in range(math.prod(shape))]
        return np.reshape([(21 + 2 * k) / (-100 if minus else 100) for k, minus in drawn], shape)
