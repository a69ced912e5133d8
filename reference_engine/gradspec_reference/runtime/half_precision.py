"""Keeps the intermediates of a half-precision op in f32, so that it rounds once.

An op that is one torch kernel stays in its own dtype, since that kernel is what a device is tested
for. Only the kernels that are made of several are widened here.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from torch import Tensor

from gradspec import Op
from gradspec.ir.types import HALVES
from gradspec_reference.runtime.context import Context, Kernel
from gradspec_reference.runtime.device import TORCH_DTYPES

COMPOSITE_KERNELS = (
    *("prod", "prod_derivative", "normal_cdf", "smooth_l1"),
    *("normalize_batch", "normalize_with", "move_statistics"),
    # These add term by term, and a sum in half precision stops growing after a few hundred.
    *("sequence_sum", "index_add", "take_grad", "take_along_axis_grad", "pool_scatter"),
)


def with_wide_kernels(kernels: Mapping[str, Kernel]) -> dict[str, Kernel]:
    return {**kernels, **{name: partial(_prepare, kernels[name]) for name in COMPOSITE_KERNELS}}


def _prepare(kernel: Kernel, op: Op, context: Context) -> Callable[..., Any]:
    narrow, dtype = kernel(op, context), op.results[0].type.dtype
    if dtype not in HALVES:
        return narrow
    half = TORCH_DTYPES[dtype]

    def wide(*operands: Tensor) -> Any:
        made = narrow(*(x.float() if x.dtype == half else x for x in operands))
        return made.to(half) if isinstance(made, Tensor) else [y.to(half) for y in made]

    return wide
