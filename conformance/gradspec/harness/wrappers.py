"""For each kind of region, the source that runs some statements inside it, once."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from gradspec.case import Variant
from gradspec.ir.types import Type

TAKEN = "nest_taken"
"""The branch's predicate is an input, so that no engine can fold the branch away."""


class Moved(NamedTuple):
    """The statements that go into a region."""

    source: str
    results: Mapping[str, Type]
    """The names that they bind, and that are read afterwards."""
    inputs: Sequence[str]
    """The program's inputs, but the ragged ones."""
    has_helpers: bool
    dtype: str

    @property
    def body(self) -> str:
        return textwrap.indent(self.source, "    ")


class Wrapper(NamedTuple):
    wrap: Callable[[Moved], list[str]]
    stay_outside: tuple[str, ...] = ("append_backward",)
    """The calls that end what is moved."""
    changes_verdict: Callable[[Variant], bool] = lambda variant: False
    """Whether the item, once inside, need no longer give what it expects."""


def _branch(moved: Moved) -> list[str]:
    zeros = [f"    {line}" for line in _zeroed(moved)]
    return [
        f"{TAKEN} = data(bool)",
        f"if {TAKEN}:",
        moved.body,
        *(["else:", *zeros] if zeros else []),
    ]


def _loop(moved: Moved) -> list[str]:
    return [*_zeroed(moved), "for nest_trip in range(1):", moved.body]


def _places(moved: Moved) -> list[str]:
    stacked = [name for name, type in moved.results.items() if not type.rank]
    return ["with parallel_do([0], places=1) as nest_shard:", moved.body, *_squeezed(stacked)]


def _call(moved: Moved) -> list[str]:
    """The inputs are passed, unless a helper might go on reading the outer ones."""
    call = f"nest_call({', '.join([] if moved.has_helpers else moved.inputs)})"
    names = ", ".join(moved.results)
    ending = [f"    return {names}", f"{names} = {call}"] if names else [call]
    return ["@function", f"def {call}:", moved.body, *ending]


def _recompute(moved: Moved) -> list[str]:
    return ["with recompute():", moved.body]


def _one_row(moved: Moved) -> list[str]:
    """Inside, each input's name is a row, so that the engine has to batch every op."""
    wholes = [f"expand_dims({name}, axis=0)" for name in moved.inputs] or ["[0]"]
    return [
        *(f"nest_{name} = {name}" for name in moved.inputs),
        f"with vmap({', '.join(wholes)}) as ({', '.join(moved.inputs) or 'nest_row'}):",
        moved.body,
        *(f"{name} = nest_{name}" for name in moved.inputs),
        *_squeezed(list(moved.results)),
    ]


def _counts_ops(variant: Variant) -> bool:
    return bool(variant.ops)


def _is_open_in_vmap(variant: Variant) -> bool:
    """An engine may run a branch that the row does not take, and a loop there may be endless."""
    branches = (op for op in variant.program.walk() if op.name == "if")
    inner = (op for branch in branches for region in branch.regions for op in region.walk())
    return _counts_ops(variant) or any(op.name == "while" for op in inner)


NO_TRAINING = ("append_backward", "minimize")
WRAPPERS = {
    "if": Wrapper(_branch),
    "for": Wrapper(_loop),
    "parallel_do": Wrapper(_places, NO_TRAINING, lambda variant: "squeeze_grad" in variant.ops),
    "call": Wrapper(_call, NO_TRAINING, _counts_ops),
    "recompute": Wrapper(_recompute, changes_verdict=_counts_ops),
    "vmap": Wrapper(_one_row, (*NO_TRAINING, "assign"), _is_open_in_vmap),
}
"""By the name of the region's op."""


def _squeezed(names: Sequence[str]) -> list[str]:
    return [f"{name} = squeeze({name}, axis=0)" for name in names]


def _zeroed(moved: Moved) -> list[str]:
    return [f"{name} = {_zeros(type, moved.dtype)}" for name, type in moved.results.items()]


def _zeros(type: Type, float_dtype: str) -> str:
    literals = {float_dtype: "0.0", "i64": "0", "bool": "False"}
    zero = literals.get(type.dtype) or f"astype(0, {type.dtype})"
    return f"full({[1 if n is None else n for n in type.shape]}, {zero})" if type.rank else zero
