"""Runs a built program in an executor and a scope of its own."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, cast

import numpy as np
import paddle

from gradspec import Array, Executable, Feed, GradientRequest, Program, Value
from gradspec.adapting import fed_arrays, numpy_dtype, translating
from gradspec_backends.paddle.builder import Builder
from gradspec_backends.paddle.refusals import REFUSALS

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
    "max": ("amax", "reduce_amax"),
    "min": ("amin", "reduce_amin"),
    "cumulative_sum": ("cumsum",),
    "reshape": ("reshape2",),
    "permute_dims": ("transpose", "transpose2"),
    "take": ("gather",),
    "embedding": ("lookup_table_v2",),
}
"""Other names that an op of ours has in PIR or in the legacy IR."""


class PaddleExecutable(Executable):
    def __init__(self, program: Program, builder: Builder, place: Any) -> None:
        self.builder, self.program = builder, program
        self.scope, self.executor = paddle.static.Scope(), paddle.static.Executor(place)
        self.started: set[str] = set()
        with translating(REFUSALS), paddle.static.scope_guard(self.scope):
            self.outputs = builder.build()
            self.executor.run(builder.startup)
        self.tensors = {
            name: self.scope.find_var(builder.state_names[state.handle]).get_tensor()
            for name, state in self.program.states.items()
        }
        for name, state in self.program.states.items():
            self.tensors[name].set(to_paddle(state.initial), place)

    def run(self, feed: Feed, fetch: Sequence[str]) -> Mapping[str, Array]:
        for name in self.builder.loaders.keys() - self.started:
            self.builder.loaders[name].start()
            self.started.add(name)
        fed = fed_arrays(self.program, feed)
        with translating(REFUSALS), paddle.static.scope_guard(self.scope):
            arrays = self.executor.run(
                self.builder.main,
                {self.builder.feed_names[value]: to_paddle(fed[value]) for value in fed},
                [self.outputs[name] for name in fetch],
            )
        return {
            name: self._unwritten(self.program.outputs[name], fed)
            if array is None
            else from_paddle(array)
            for name, array in zip(fetch, arrays, strict=True)
        }

    def _unwritten(self, output: Value, fed: Mapping[Value, Array]) -> Any:
        """Paddle fetches None for a gradient that no op wrote, where the language has zeros."""
        for op in self.program.body.ops:
            if op.name in ("grad", "append_backward") and output in op.results:
                x = GradientRequest.of(op).wrt[op.results.index(output)]
                shape = fed[x].shape if x in fed else x.type.shape
                if None not in shape:
                    return np.zeros(cast(tuple[int, ...], shape), numpy_dtype(x.type.dtype))
        return None

    def state(self) -> Mapping[str, Array]:
        return {name: from_paddle(np.array(tensor)) for name, tensor in self.tensors.items()}

    def rewind(self, reader: str) -> None:
        if reader in self.started:
            self.builder.loaders[reader].reset()
            self.started.remove(reader)

    def op_counts(self) -> Mapping[str, int]:
        """Only where each op of a kind became one Paddle op, and nothing else became that op."""
        ops = list(self.program.walk())
        # while_loop builds its condition twice: before the loop, and at the end of the body.
        ops += [inner for op in ops if op.name == "while" for inner in op.regions[0].walk()]
        built, counts = Counter(self.builder.op_names()), {}
        for name, written in Counter(op.name for op in ops).items():
            spellings = (name, *PADDLE_NAMES.get(name, ()))
            if sum(built[spelling] for spelling in spellings) == written:
                counts[f"{name}_grad"] = sum(built[f"{spelling}_grad"] for spelling in spellings)
        return counts

    def emulations(self) -> Mapping[str, str]:
        return self.builder.emulations

    def dump(self) -> str:
        return str(self.builder.main)


def to_paddle(array: Array) -> Array:
    """Paddle holds bfloat16 in NumPy's uint16."""
    return array.view("uint16") if array.dtype.name == "bfloat16" else array


def from_paddle(array: Any) -> Any:
    is_bfloat16 = isinstance(array, np.ndarray) and array.dtype == "uint16"
    return array.view(numpy_dtype("bf16")) if is_bfloat16 else array
