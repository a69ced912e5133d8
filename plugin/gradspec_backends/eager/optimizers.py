"""Each optimizer gives the direction to descend in, and what to remember for the next step."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from torch import Tensor


class Moments(NamedTuple):
    first: Tensor | float = 0.0
    second: Tensor | float = 0.0
    steps: int = 0


Settings = Mapping[str, Any]


def _sgd(gradient: Tensor, before: Moments, settings: Settings) -> tuple[Tensor, Moments]:
    return gradient, before


def _momentum(gradient: Tensor, before: Moments, settings: Settings) -> tuple[Tensor, Moments]:
    velocity = settings["mu"] * before.first + gradient
    return velocity, Moments(velocity)


def _adam(gradient: Tensor, before: Moments, settings: Settings) -> tuple[Tensor, Moments]:
    beta1, beta2, steps = settings["beta1"], settings["beta2"], before.steps + 1
    first = beta1 * before.first + (1 - beta1) * gradient
    second = beta2 * before.second + (1 - beta2) * gradient.square()
    scale = (second / (1 - beta2**steps)).sqrt() + settings["eps"]
    return first / (1 - beta1**steps) / scale, Moments(first, second, steps)


OPTIMIZERS: dict[str, Callable[[Tensor, Moments, Settings], tuple[Tensor, Moments]]] = {
    "sgd": _sgd,
    "momentum": _momentum,
    "adam": _adam,
}
