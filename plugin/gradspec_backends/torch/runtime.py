"""What a written program calls, besides its ops."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import torch
from torch import Tensor
from torch._higher_order_ops import scan as torch_scan  # torch's docs import it from here.
from torch.utils.checkpoint import checkpoint as checkpoint

Bounds: TypeAlias = tuple[int | None, int | None, int | None]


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


class CustomGradient(torch.autograd.Function):
    """A subclass has the `forward`, and a `backward` that finds the results and then the inputs."""

    generate_vmap_rule = True

    @staticmethod
    def setup_context(ctx: Any, inputs: Sequence[Tensor], output: Sequence[Tensor]) -> None:
        ctx.save_for_backward(*output, *inputs)


def set_item(
    x: Tensor, value: Tensor, indices: Sequence[Tensor | int], slices: Sequence[Bounds | None]
) -> Tensor:
    """`x[index] = value`, where `slices` has None for each axis that takes one of `indices`."""
    axes = [axis for axis, bounds in enumerate(slices) if bounds is None]
    # torch would read a tensor of rank 0 as a number, which a trace does not know.
    index: list[Any] = [i if isinstance(i, int) else i.reshape(1) for i in indices]
    spans = [
        range(*slice(*bounds).indices(size)) if (bounds[2] or 1) < 0 else slice(*bounds)
        for bounds, size in zip(slices, x.shape, strict=True)
        if bounds is not None
    ]
    for axis, span in enumerate(spans, -len(spans)):
        if isinstance(span, range):  # torch has no negative step, so the value is flipped.
            value = value.flip(axis) if value.ndim >= -axis else value
            span = slice(span[-1], span[0] + 1, -span.step) if span else slice(0)
        index.append(span)
    x.movedim(axes, list(range(len(axes))))[tuple(index)] = value
    return x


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
    """For what torch traces, where `torch.autograd.grad` may not be called."""
    found = torch.func.vjp(function, *primals)[1](tuple(seeds))
    return [_own(gradient, x) for gradient, x in zip(found, primals, strict=True)]


def tangents(
    function: Callable[..., Sequence[Tensor]], primals: Sequence[Tensor], seeds: Sequence[Tensor]
) -> list[Tensor]:
    """`torch.func.jvp`, which cannot give a tangent to a tensor whose elements overlap."""
    dense = tuple(primal.contiguous() for primal in primals)
    targets, found, *_ = torch.func.jvp(function, dense, tuple(seeds))
    return [_own(tangent, y) for tangent, y in zip(found, targets, strict=True)]


def _own(gradient: Tensor | None, x: Tensor) -> Tensor:
    """torch may give one tensor as several gradients, or the seed itself; ours are new values."""
    if gradient is None:
        return torch.zeros_like(x)
    dense = gradient.to_dense() if gradient.is_sparse else gradient
    return dense.clone(memory_format=torch.contiguous_format)
