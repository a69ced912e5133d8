"""`torch.autograd`, with cuts that last for one call, forward mode and custom rules."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import torch
from torch import Tensor

Rule: TypeAlias = Callable[[list[Tensor]], Sequence[Tensor]]
"""From the seeds, results and arguments of a call to the gradients of its float arguments."""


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
    """The gradients of `sum(seed * target)` at the gates `wrt`, while the gates `cut` are shut.

    In forward mode the seeds are the tangents of `wrt`, and the answers those of the targets.
    """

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


def push_forward(question: Question) -> list[Tensor]:
    """A gradient is linear in its seeds, so its own gradient at those seeds is its transpose."""
    targets, tangents, wrt, cut = question
    seeds = [torch.zeros_like(target, requires_grad=True) for target in targets]
    gradients = differentiate(Question(targets, seeds, wrt, cut))
    return differentiate(Question(gradients, tangents, seeds, ()))


class _WithRule(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, rule: Rule, computed: Sequence[Tensor], *arguments: Tensor
    ) -> tuple[Tensor, ...]:
        results = tuple(result.clone() for result in computed)
        ctx.rule = rule
        ctx.save_for_backward(*results, *arguments)
        ctx.set_materialize_grads(False)
        return results

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor | None) -> tuple[Tensor | None, ...]:
        if all(gradient is None for gradient in gradients):  # Every result is behind a cut.
            return (None,) * len(ctx.needs_input_grad)
        saved = ctx.saved_tensors
        results, arguments = saved[: len(gradients)], saved[len(gradients) :]
        seeds = [
            torch.zeros_like(result) if gradient is None else gradient
            for result, gradient in zip(results, gradients, strict=True)
            if result.is_floating_point()
        ]
        found = iter(ctx.rule([*seeds, *saved]))
        return None, None, *(next(found) if x.is_floating_point() else None for x in arguments)


def with_rule(results: Sequence[Tensor], arguments: Sequence[Tensor], rule: Rule) -> list[Tensor]:
    """The results, tied to the arguments by `rule` and not by the ops that computed them."""
    return list(_WithRule.apply(rule, results, *arguments))  # type: ignore[no-untyped-call]
