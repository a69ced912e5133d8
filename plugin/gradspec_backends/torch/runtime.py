"""What a written program calls, besides its ops."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch._higher_order_ops import scan as torch_scan  # torch's docs import it from here.


def while_loop(
    test: Callable[..., Tensor],
    trip: Callable[..., Sequence[Tensor]],
    carries: Sequence[Tensor],
    captured: Sequence[Tensor],
) -> Any:
    """`torch.while_loop` takes closures, and leaves it to Dynamo to find what they capture."""
    return torch.while_loop(  # type: ignore[no-untyped-call]
        lambda *args: test(*args, *captured), lambda *args: trip(*args, *captured), carries
    )


def scan(
    trip: Callable[..., Sequence[Tensor]],
    indices: Tensor,
    carries: Sequence[Tensor],
    captured: Sequence[Tensor],
) -> Any:
    """A trip for each of `indices`. Only the carries come out, so nothing is stacked."""
    return torch_scan(lambda carry, i: (trip(i, *carry, *captured), ()), carries, indices)[0]


def differentiable(x: Tensor) -> Tensor:
    """`x`, as a new leaf if no gradient could reach it."""
    return x if x.requires_grad else x.detach().requires_grad_()


def gradients(
    targets: Sequence[Tensor],
    wrt: Sequence[Tensor],
    seeds: Sequence[Tensor],
    allow_unused: bool = False,
    **options: bool,
) -> list[Tensor]:
    """`torch.autograd.grad`. With `allow_unused`, what it finds no path from gets zeros."""
    seeds = seeds or [torch.ones_like(target) for target in targets]
    differentiate = _where_connected if allow_unused else torch.autograd.grad
    found = differentiate(targets, wrt, seeds, **options)
    return [_own(gradient, x) for gradient, x in zip(found, wrt, strict=True)]


def _where_connected(
    targets: Sequence[Tensor], wrt: Sequence[Tensor], seeds: Sequence[Tensor], **options: bool
) -> list[Tensor | None]:
    """Even with `allow_unused`, torch refuses a target or an input that records no gradient."""
    outputs = [(y, seed) for y, seed in zip(targets, seeds, strict=True) if y.requires_grad]
    inputs = [x for x in wrt if x.requires_grad]
    if not (outputs and inputs):
        return [None] * len(wrt)
    ys, weights = zip(*outputs, strict=True)
    found = iter(torch.autograd.grad(ys, inputs, weights, allow_unused=True, **options))
    return [next(found) if x.requires_grad else None for x in wrt]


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
