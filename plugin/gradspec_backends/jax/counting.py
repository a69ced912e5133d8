"""Counts the ops that JAX built a backward for, from the name scopes in the jaxpr."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from jax.extend.core import jaxprs_in_params

from gradspec import Op

# fmt: off
COUNTED = frozenset({
    "multiply", "divide", "pow", "abs", "square", "sqrt", "exp", "expm1", "log", "log1p", "sin",
    "cos", "tanh", "mean", "matmul", "relu", "sigmoid", "gelu", "softmax", "log_softmax",
    "layer_norm", "conv2d", "max_pool2d", "avg_pool2d", "cross_entropy", "smooth_l1", "all_sum",
})
"""The ops whose backward always leaves an equation; that of `add`, for one, leaves none."""
# fmt: on


def scope_of(op: Op) -> str:
    return f"{op.name}@{id(op)}"


def backward_counts(jaxpr: Any) -> dict[str, int]:
    scopes = set(_transposed_scopes(jaxpr, transposed=False))
    counts = Counter(scope.partition("@")[0] for scope in scopes)
    return {f"{name}_grad": counts[name] for name in COUNTED}


def _transposed_scopes(jaxpr: Any, transposed: bool) -> Iterator[str]:
    """A region's equations do not repeat the scopes of the equation that holds them."""
    for equation in jaxpr.eqns:
        stack = str(equation.source_info.name_stack)
        inside = transposed or "transpose(" in stack
        if inside:
            yield from re.findall(r"\w+@\d+", stack)
        for region in jaxprs_in_params(equation.params):
            yield from _transposed_scopes(region, inside)
