"""`torch.autograd`, with cuts that last for one call."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor


class _Gate(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        ctx.closed = False
        ctx.set_materialize_grads(False)
        return x.clone()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor | None) -> Tensor | None:
        # None, not zeros: a zero would turn into NaN at an infinite derivative beyond the cut.
        return None if ctx.closed else gradients[0]


def gate(x: Tensor) -> Tensor:
    """`x` as a node of its own on the tape: a gradient can be taken at it, or cut behind it."""
    tracked = x if x.requires_grad else x.detach().requires_grad_()
    gated: Tensor = _Gate.apply(tracked)  # type: ignore[no-untyped-call]
    return gated


class Question(NamedTuple):
    """The gradients of `sum(seed * target)` at the gates `wrt`, while the gates `cut` are shut."""

    targets: Sequence[Tensor]
    seeds: Sequence[Tensor]
    wrt: Sequence[Tensor]
    cut: Sequence[Tensor]


def differentiate(question: Question) -> list[Tensor]:
    """The answers are on the tape too, and a later question finds the gates open again."""
    targets, seeds, wrt, cut = question
    tracked = [position for position, target in enumerate(targets) if target.requires_grad]
    if not (tracked and wrt):
        return [torch.zeros_like(x) for x in wrt]
    nodes: list[Any] = [x.grad_fn for x in cut]
    for node in nodes:
        node.closed = True
    gradients: Sequence[Tensor | None] = torch.autograd.grad(
        [targets[position] for position in tracked],
        wrt,
        [seeds[position] for position in tracked],
        create_graph=True,
        allow_unused=True,
    )
    for node in nodes:
        node.closed = False
    # Some rules answer with a symbolic zero, which has no storage until it is cloned.
    pairs = zip(wrt, gradients, strict=True)
    return [torch.zeros_like(x) if g is None else g.clone() for x, g in pairs]
