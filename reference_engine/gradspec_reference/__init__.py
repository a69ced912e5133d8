"""The reference engine: autodiff, passes, a scheduler and an executor, on torch's kernels."""

from importlib import import_module
from typing import Any

from gradspec_reference.autodiff import differentiate
from gradspec_reference.lowering import lower_gradients

__all__ = ["differentiate", "lower_gradients"]


def __getattr__(name: str) -> Any:
    """`Reference` is imported on first use, so that autodiff works where there is no torch."""
    if name != "Reference":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module("gradspec_reference.backend").Reference
