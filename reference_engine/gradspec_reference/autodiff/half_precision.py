"""Computes in f32 the half-precision gradient rules that are made of several ops.

Such a rule then rounds once, as a fused kernel would.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from gradspec.ir.types import HALVES
from gradspec_reference.autodiff.rules import Rule
from gradspec_reference.emitter import Sym, emit

COMPOSITE_RULES = (
    *("divide", "remainder", "pow", "square", "expm1", "log1p", "tanh", "sigmoid", "gelu"),
    *("normal_cdf", "var", "max", "min", "prod", "softmax", "log_softmax", "layer_norm"),
    *("normalize_batch", "normalize_with", "cross_entropy", "smooth_l1"),
)


def with_wide_rules(rules: Mapping[str, Rule]) -> dict[str, Rule]:
    wide = {name: tuple(partial(_apply, part) for part in rules[name]) for name in COMPOSITE_RULES}
    return {**rules, **wide}


def _apply(part: Callable[..., Sym], g: Sym, *rest: Sym | None, **attrs: Any) -> Sym:
    if (half := g.type.dtype) not in HALVES:
        return part(g, *rest, **attrs)
    wide = (emit("astype", x, dtype="f32") if x and x.type.dtype == half else x for x in (g, *rest))
    return emit("astype", part(*wide, **attrs), dtype=half)
