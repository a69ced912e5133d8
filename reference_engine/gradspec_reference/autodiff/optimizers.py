"""Optimizers, as IR. Each gives the direction in which a parameter descends."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

from gradspec import Type
from gradspec_reference.emitter import Sym, emit

NewSlot: TypeAlias = Callable[[str, Type], Sym]
"""Declares a state of the optimizer's own, which starts at zero, and gives its handle."""


def _updated(slot: Sym, update: Callable[[Sym], Sym]) -> Sym:
    return emit("assign", slot, update(emit("read_state", slot)))


def momentum(g: Sym, new_slot: NewSlot, mu: float) -> Sym:
    return _updated(new_slot("velocity", g.type), lambda v: mu * v + g)


def adam(g: Sym, new_slot: NewSlot, beta1: float, beta2: float, eps: float) -> Sym:
    step = _updated(new_slot("step", Type(g.type.dtype)), lambda t: t + 1)
    first = _updated(new_slot("moment1", g.type), lambda m: beta1 * m + (1 - beta1) * g)
    second = _updated(new_slot("moment2", g.type), lambda v: beta2 * v + (1 - beta2) * g * g)
    return first / (1 - beta1**step) / (emit("sqrt", second / (1 - beta2**step)) + eps)


OPTIMIZERS: dict[str, Callable[..., Sym]] = {"momentum": momentum, "adam": adam}
"""`sgd` is not here: its direction is the gradient itself, which may stay sparse."""
