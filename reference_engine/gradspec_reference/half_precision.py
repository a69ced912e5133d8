"""Keeps the intermediates of a half-precision op in f32, so that it rounds once.

An op that is one torch kernel stays in its own dtype, since that kernel is what a device is tested
for. Only the kernels and gradient rules that are made of several are widened here.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from torch import Tensor

from gradspec import Op
from gradspec_reference.autodiff.rules import Rule
from gradspec_reference.emitter import Sym, emit
from gradspec_reference.runtime.context import Context, Kernel
from gradspec_reference.runtime.device import TORCH_DTYPES

HALVES = ("f16", "bf16")

COMPOSITE_KERNELS = (
    *("prod", "prod_derivative", "normal_cdf", "smooth_l1"),
    *("normalize_batch", "normalize_with", "move_statistics"),
    # These add term by term, and a sum in half precision stops growing after a few hundred.
    *("sequence_sum", "take_grad", "take_along_axis_grad", "pool_scatter"),
)

COMPOSITE_RULES = (
    *("divide", "remainder", "pow", "square", "expm1", "log1p", "tanh", "sigmoid", "gelu"),
    *("normal_cdf", "var", "max", "min", "prod", "softmax", "log_softmax", "layer_norm"),
    *("normalize_batch", "normalize_with", "cross_entropy", "smooth_l1"),
)


def with_wide_kernels(kernels: Mapping[str, Kernel]) -> dict[str, Kernel]:
    return {**kernels, **{name: partial(_prepare, kernels[name]) for name in COMPOSITE_KERNELS}}


def with_wide_rules(rules: Mapping[str, Rule]) -> dict[str, Rule]:
    wide = {name: tuple(partial(_apply, part) for part in rules[name]) for name in COMPOSITE_RULES}
    return {**rules, **wide}


def _prepare(kernel: Kernel, op: Op, context: Context) -> Callable[..., Any]:
    narrow, dtype = kernel(op, context), op.results[0].type.dtype
    if dtype not in HALVES:
        return narrow
    half = TORCH_DTYPES[dtype]

    def wide(*operands: Tensor) -> Any:
        made = narrow(*(x.float() if x.dtype == half else x for x in operands))
        return made.to(half) if isinstance(made, Tensor) else [y.to(half) for y in made]

    return wide


def _apply(part: Callable[..., Sym], g: Sym, *rest: Sym | None, **attrs: Any) -> Sym:
    if (half := g.type.dtype) not in HALVES:
        return part(g, *rest, **attrs)
    wide = (emit("astype", x, dtype="f32") if x and x.type.dtype == half else x for x in (g, *rest))
    return emit("astype", part(*wide, **attrs), dtype=half)
