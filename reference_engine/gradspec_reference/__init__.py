"""The reference engine: autodiff, passes, a scheduler and an executor, on torch's kernels."""

from gradspec_reference.backend import Reference
from gradspec_reference.engine import differentiate

__all__ = ["Reference", "differentiate"]
