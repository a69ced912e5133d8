"""Runs a built program in an executor and a scope of its own."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import paddle

from gradspec import BadFeed, EndOfData, Executable, NoGradient, Unsupported
from gradspec.backend import Feed
from gradspec.ir.types import Array, numpy_dtype
from gradspec.walker import fed_arrays
from gradspec_backends.paddle.builder import Builder

ERRORS: dict[str, type[Exception]] = {
    r"There is no next data": EndOfData,
    r"The fed Variable .* should have dimensions.*": BadFeed,
    r"op '.*' has no grad op|GradOpMaker has not been registered": NoGradient,
}
"""What Paddle says, and what that is in the language."""

PADDLE_NAMES = {
    "add": ("elementwise_add",),
    "subtract": ("elementwise_sub",),
    "multiply": ("elementwise_mul",),
    "divide": ("elementwise_div",),
    "maximum": ("elementwise_max",),
    "minimum": ("elementwise_min",),
    "pow": ("elementwise_pow",),
    "matmul": ("matmul_v2",),
    "sum": ("reduce_sum",),
    "mean": ("reduce_mean",),
    "prod": ("reduce_prod",),
    "max": ("reduce_max",),
    "min": ("reduce_min",),
    "cumulative_sum": ("cumsum",),
    "reshape": ("reshape2",),
    "permute_dims": ("transpose", "transpose2"),
    "take": ("gather",),
    "embedding": ("lookup_table_v2",),
}
"""Other names that an op of ours has in PIR or in the legacy IR."""


@contextmanager
def translated_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        for pattern, kind in ERRORS.items():
            if said := re.search(pattern, str(error)):
                raise kind(said[0]) from error
        raise


class PaddleExecutable(Executable):
    def __init__(self, builder: Builder, place: Any) -> None:
        self.builder, self.program = builder, builder.program
        self.scope, self.executor = paddle.static.Scope(), paddle.static.Executor(place)
        self.started: set[str] = set()
        with translated_errors(), paddle.static.scope_guard(self.scope):
            self.outputs = builder.build()
            self.executor.run(builder.startup)
        self.tensors = {
            name: self.scope.find_var(builder.state_names[state.handle]).get_tensor()
            for name, state in self.program.states.items()
        }
        for name, state in self.program.states.items():
            self.tensors[name].set(_to_paddle(state.initial), place)

    def run(self, feed: Feed, fetch: Sequence[str]) -> Mapping[str, Array]:
        for name in self.builder.loaders.keys() - self.started:
            self.builder.loaders[name].start()
            self.started.add(name)
        fed = fed_arrays(self.program, feed)
        with translated_errors(), paddle.static.scope_guard(self.scope):
            arrays = self.executor.run(
                self.builder.main,
                {self.builder.feed_names[value]: _to_paddle(fed[value]) for value in fed},
                [self.outputs[name] for name in fetch],
            )
        return dict(zip(fetch, map(_from_paddle, arrays), strict=True))

    def state(self) -> Mapping[str, Array]:
        return {name: _from_paddle(np.array(tensor)) for name, tensor in self.tensors.items()}

    def rewind(self, reader: str) -> None:
        if reader in self.started:
            self.builder.loaders[reader].reset()
            self.started.remove(reader)

    def op_counts(self) -> Mapping[str, int]:
        """Only where each op of a kind became one Paddle op, and nothing else became that op."""
        built, counts = Counter(self.builder.op_names()), {}
        for name, written in Counter(op.name for op in self.program.walk()).items():
            spellings = (name, *PADDLE_NAMES.get(name, ()))
            if sum(built[spelling] for spelling in spellings) == written:
                counts[f"{name}_grad"] = sum(built[f"{spelling}_grad"] for spelling in spellings)
        return counts

    def dump(self) -> str:
        return str(self.builder.main)


def _to_paddle(array: Array) -> Array:
    """Paddle holds bfloat16 in NumPy's uint16."""
    return array.view("uint16") if array.dtype.name == "bfloat16" else array


def _from_paddle(array: Any) -> Any:
    is_bfloat16 = isinstance(array, np.ndarray) and array.dtype == "uint16"
    return array.view(numpy_dtype("bf16")) if is_bfloat16 else array
