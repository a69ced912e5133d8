"""How kernels are prepared."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeAlias

import torch

from gradspec import Op, Type
from gradspec_reference.dialect import SIGNATURES
from gradspec_reference.passes.placement import fits_host
from gradspec_reference.passes.plan import Plan
from gradspec_reference.runtime.device import HOST
from gradspec_reference.runtime.peers import ALONE, Peers

Performer: TypeAlias = Callable[[Callable[[], Any]], Any]
"""Gives what an effect gives: by running it, or from the record of an earlier run."""


@dataclass
class Context:
    """What the kernels of one executable share."""

    plan: Plan
    device: torch.device
    peers: Peers = ALONE
    readers: dict[str, Iterator[torch.Tensor]] = field(default_factory=dict)
    perform: Performer = operator.call
    """How the effects inside a `recompute` are performed at this moment."""

    def home(self, type: Type) -> torch.device:
        """Where an input or a constant of this type is made."""
        return HOST if fits_host(type) else self.device


Kernel: TypeAlias = Callable[[Op, Context], Callable[..., Any]]
"""Prepares one op, once. What it gives is called in each step, with the op's operands."""


def plain(function: Callable[..., Any]) -> Kernel:
    """The kernel that calls `function(*operands, **attributes)`; an absent operand is None."""

    def prepare(op: Op, context: Context) -> Callable[..., Any]:
        if not op.attrs:
            return function
        signature = SIGNATURES[op.name]
        call = partial(function, **signature.keywords(op.attrs))
        if "present" not in op.attrs:
            return call
        return lambda *operands: call(*signature.arguments(operands, op.attrs))

    return prepare
