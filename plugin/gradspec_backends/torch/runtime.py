"""What a written program calls, besides its ops."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor


def while_loop(
    test: Callable[..., Tensor],
    trip: Callable[..., Sequence[Tensor]],
    carries: Sequence[Tensor],
    captured: Sequence[Tensor],
) -> Any:
    """`torch.while_loop` leaves it to Dynamo to find what a loop captures; its operator is told."""
    if not torch.compiler.is_dynamo_compiling():
        return torch.ops.higher_order.while_loop(test, trip, carries, captured)
    return torch.while_loop(  # type: ignore[no-untyped-call]
        lambda *args: test(*args, *captured), lambda *args: trip(*args, *captured), carries
    )


def differentiable(x: Tensor) -> Tensor:
    """`x`, as a new leaf if no gradient could reach it."""
    return x if x.requires_grad else x.detach().requires_grad_()


def gradients(
    targets: Sequence[Tensor], wrt: Sequence[Tensor], seeds: Sequence[Tensor], create_graph: bool
) -> list[Tensor]:
    """`torch.autograd.grad`, with zeros for what it has no gradient for or refuses to be asked."""
    seeds = seeds or [torch.ones_like(target) for target in targets]
    outputs = [(y, seed) for y, seed in zip(targets, seeds, strict=True) if y.requires_grad]
    inputs = [x for x in wrt if x.requires_grad]
    found: Sequence[Tensor | None] = [None] * len(inputs)
    if outputs and inputs:
        ys, weights = zip(*outputs, strict=True)
        found = torch.autograd.grad(
            ys, inputs, weights, retain_graph=True, create_graph=create_graph, allow_unused=True
        )
    remaining = iter(found)
    return [_own(next(remaining) if x.requires_grad else None, x) for x in wrt]


def replayed_gradients(
    function: Callable[..., Sequence[Tensor]],
    primals: Sequence[Tensor],
    seeds: Sequence[Tensor],
    create_graph: bool,
) -> list[Tensor]:
    """For the top level, where the function may hold regions, which `torch.func` cannot enter."""
    wrt = [differentiable(x.clone()) for x in primals]
    return gradients(function(*wrt), wrt, seeds, create_graph)


def functional_gradients(
    function: Callable[..., Sequence[Tensor]], primals: Sequence[Tensor], seeds: Sequence[Tensor]
) -> list[Tensor]:
    """For a region, where `torch.autograd.grad` may not be called."""
    found = torch.func.vjp(function, *primals)[1](tuple(seeds))
    return [_own(gradient, x) for gradient, x in zip(found, primals, strict=True)]


def _own(gradient: Tensor | None, x: Tensor) -> Tensor:
    """torch may give one tensor as several gradients, or the seed itself; ours are new values."""
    if gradient is None:
        return torch.zeros_like(x)
    return gradient.to_dense().clone(memory_format=torch.contiguous_format)
