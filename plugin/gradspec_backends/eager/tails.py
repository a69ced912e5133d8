"""The ops whose values or derivatives torch loses far from zero, in forms that keep every digit.

torch takes the derivative of `expm1` to be its result plus 1, which is 0 once that result has
rounded to -1. `tanh`, `sigmoid`, `gelu` and the softmaxes cancel likewise, and `prod` divides a
result that may have underflowed.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import torch
from torch import Tensor

Unary: TypeAlias = Callable[[Tensor], Tensor]


class _WithDerivative(torch.autograd.Function):
    """An elementwise function, and its derivative in ops that are differentiable in turn."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, function: Unary, derivative: Unary) -> Tensor:
        ctx.save_for_backward(x)
        ctx.derivative = derivative
        ctx.set_materialize_grads(False)
        return function(x)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor | None) -> tuple[Tensor | None, None, None]:
        (x,), (gradient,) = ctx.saved_tensors, gradients
        return None if gradient is None else gradient * ctx.derivative(x), None, None


def _with_derivative(function: Unary, derivative: Unary) -> Unary:
    return lambda x: _WithDerivative.apply(x, function, derivative)  # type: ignore[no-untyped-call]


expm1 = _with_derivative(torch.expm1, torch.exp)
tanh: Unary = _with_derivative(torch.tanh, lambda x: _sech_squared(x))
sigmoid = _with_derivative(torch.sigmoid, lambda x: _sech_squared(x / 2) / 4)
_sech_squared: Unary = _with_derivative(
    lambda x: torch.cosh(x).reciprocal().square(), lambda x: -2 * tanh(x) * _sech_squared(x)
)


class _Power(torch.autograd.Function):
    """torch's own rule is a constant 0 at an exponent of 0, which loses the mixed derivatives."""

    @staticmethod
    def forward(ctx: Any, base: Tensor, exponent: Tensor) -> Tensor:
        ctx.save_for_backward(base, exponent)
        ctx.set_materialize_grads(False)
        return torch.pow(base, exponent)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor | None) -> tuple[Tensor | None, Tensor | None]:
        (base, exponent), (gradient,) = ctx.saved_tensors, gradients
        if gradient is None:
            return None, None
        # A polynomial's derivatives end in 0 at 0, and not in 0 times infinity.
        lowered = torch.where((base == 0) & (exponent == 0), exponent, exponent - 1)
        by_base = gradient * exponent * power(base, lowered)
        if not ctx.needs_input_grad[1]:
            return by_base, None
        nonzero = torch.where(base == 0, 1, base)
        return by_base, gradient * power(nonzero, exponent) * nonzero.log()


def power(base: Tensor, exponent: Tensor) -> Tensor:
    result: Tensor = _Power.apply(*torch.broadcast_tensors(base, exponent))  # type: ignore[no-untyped-call]
    return result


def gelu(x: Tensor) -> Tensor:
    return x * (torch.erfc(-x / math.sqrt(2)) / 2)


def _below_largest(x: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    """`x` less its largest element, and the sum of the exponentials of all the other elements.

    The largest element's own difference is a constant. Its gradient is then minus the sum of the
    others' gradients, and not the difference of two numbers near 1.
    """
    if not x.numel():
        return x, x
    position = x.argmax(axis, keepdim=True)
    is_largest = torch.zeros_like(x, dtype=torch.bool).scatter(axis, position, True)
    below = x - x.gather(axis, position)
    below = torch.where(is_largest, below.detach(), below)
    # The largest adds 0, or NaN if it is not finite.
    return below, torch.where(is_largest, below, below.exp()).sum(axis, keepdim=True)


def softmax(x: Tensor, axis: int) -> Tensor:
    below, others = _below_largest(x, axis)
    return below.exp() / (1 + others)


def log_softmax(x: Tensor, axis: int) -> Tensor:
    below, others = _below_largest(x, axis)
    return below - others.log1p()


def prod(x: Tensor, dim: int) -> Tensor:
    """Multiplies halves, so that no derivative divides."""
    size = x.shape[dim]
    if size <= 1:
        return x.prod(dim) if size == 0 else x.squeeze(dim)
    half = size // 2
    first, second, odd = x.split_with_sizes([half, half, size % 2], dim)
    return prod(torch.cat([first * second, odd], dim), dim)
