"""Engines that lose digits. Each loses too few for the default tolerances to show."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import torch
from torch import Tensor

from gradspec import Executable, Op
from gradspec.backend import Feed
from gradspec.ir.types import FLOATS, Array, numpy_dtype
from gradspec_backends.faulty.fault import Function, around_kernel, faults_of
from gradspec_reference.engine import Engine

Distortion: TypeAlias = Callable[[Array], Array]

imprecise = faults_of("precision")


@dataclass
class Distorted(Executable):
    """A sound executable whose results and state are changed on their way out."""

    sound: Executable
    distort: Distortion

    def run(self, feed: Feed, fetch: Sequence[str]) -> dict[str, Array]:
        return {name: self.distort(x) for name, x in self.sound.run(feed, fetch).items()}

    def state(self) -> dict[str, Array]:
        return {name: self.distort(x) for name, x in self.sound.state().items()}

    def rewind(self, reader: str) -> None:
        self.sound.rewind(reader)

    def op_counts(self) -> Mapping[str, int]:
        return self.sound.op_counts()


def _on(dtypes: Sequence[str], change: Distortion) -> Callable[[Executable], Executable]:
    """Changes the results that have one of `dtypes`."""
    affected = [numpy_dtype(dtype) for dtype in dtypes]

    def distort(x: Array) -> Array:
        if x.dtype not in affected:
            return x
        with np.errstate(over="ignore"):
            return np.asarray(change(x.astype(np.float64))).astype(x.dtype)

    return lambda executable: Distorted(executable, distort)


def _narrowed(value: Any) -> Any:
    if isinstance(value, Tensor) and value.dtype == torch.float64:
        return value.float().double()
    return value


def _in_f32(engine: Engine) -> Engine:
    def narrow_kernel(right: Function, op: Op, *operands: Any) -> Any:
        return _narrowed(right(*map(_narrowed, operands)))

    return around_kernel(list(engine.kernels), narrow_kernel)(engine)


FAULTS = [
    imprecise(
        "small_results_are_zero",
        "Every result below 1e-3 is returned as 0.",
        "op.precision",
        wrap=_on(FLOATS, lambda x: np.where(np.abs(x) < 1e-3, 0, x)),
    ),
    imprecise(
        "f64_results_rounded_to_f32",
        "An `f64` result is rounded to `f32` on its way out.",
        "op.precision",
        wrap=_on(["f64"], lambda x: x.astype(np.float32)),
    ),
    imprecise(
        "f64_computed_in_f32",
        "Every `f64` kernel has the operands and the result of an `f32` one.",
        "op.precision",
        _in_f32,
    ),
    imprecise(
        "bf16_results_too_large",
        "Every `bf16` result is 3% too large.",
        "op.precision",
        wrap=_on(["bf16"], lambda x: x * 1.03),
    ),
]
