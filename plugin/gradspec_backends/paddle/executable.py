"""Runs a built program in an executor and a scope of its own."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import paddle

from gradspec import Array, BadFeed, EndOfData, Executable, Feed, NoGradient, Program, Unsupported
from gradspec.adapting import Refusal, fed_arrays, numpy_dtype, translating
from gradspec_backends.paddle.builder import Builder

LIMITS = {
    # Only `opaque`, which is nextafter, lacks a rule by the language's own choice.
    r"op '\w+\.(?!nextafter)(\w+)' has no grad op": r"no gradient rule for \1",
    r"operator (?!nextafter)(\w+)'s GradOpMaker": r"no gradient rule for \1",
    r"type error for op: (\w+),.*?dtype: (\w+)": r"no \2 kernel for \1",
    r"type of '\w+' in (\w+) must be .*? received (\w+)": r"no \2 kernel for \1",
    r"The kernel with key \(.*?(\w+)\) of kernel `(\w+)`": r"no \1 kernel for \2",
    r"The kernel `(\w+)` is not registered": r"no kernel for \1",
    r"no kernels which are registered in the (\w+)": r"no kernel for \1 in this dtype",
    r"Operator \((\w+)\) does not have kernel": r"no kernel for \1 in this dtype",
    r"float16 can only be used on GPU": "an op takes float16 only on a GPU",
    r"Scale input should be of float type": "batch_norm takes no float16 statistics",
    r"grad grad only supports avgpool": "no gradient rule for max pooling's gradient",
    r"'epsilon' .*?0\.001": "a normalization's epsilon may be at most 0.001",
}
"""The errors by which Paddle states a limit of its own."""

REFUSALS = [
    *(Refusal(pattern, Unsupported, reason) for pattern, reason in LIMITS.items()),
    Refusal("has no grad op|GradOpMaker has been registered", NoGradient, "an op has no grad op"),
    Refusal("There is no next data", EndOfData, "the read op found its queue closed"),
    Refusal("The fed Variable .* should have dimensions", BadFeed, "the executor refused a shape"),
]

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
            self.tensors[name].set(_to_paddle(state.initial), place)

    def run(self, feed: Feed, fetch: Sequence[str]) -> Mapping[str, Array]:
        for name in self.builder.loaders.keys() - self.started:
            self.builder.loaders[name].start()
            self.started.add(name)
        fed = fed_arrays(self.program, feed)
        with translating(REFUSALS), paddle.static.scope_guard(self.scope):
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
        ops = list(self.program.walk())
        # while_loop builds its condition twice: before the loop, and at the end of the body.
        ops += [inner for op in ops if op.name == "while" for inner in op.regions[0].walk()]
        built, counts = Counter(self.builder.op_names()), {}
        for name, written in Counter(op.name for op in ops).items():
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
