"""The ops that may not stand inside a region, however deep, and in whatever helper."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from gradspec.analysis.effects import written_states
from gradspec.ir.checks import require
from gradspec.ir.graph import Op
from gradspec.ir.table import SIGNATURES


def _is(*names: str) -> Callable[[Op], bool]:
    return lambda op: op.name in names


def _writes(op: Op) -> bool:
    return not op.regions and bool(written_states([op], SIGNATURES))


def _touches_state(op: Op) -> bool:
    return any(operand.type.kind == "state" for operand in op.operands)


_BANS: dict[str, dict[Callable[[Op], bool], str]] = {
    "parallel_do": {_is("minimize"): "may not stand inside parallel_do"},
    "call": {
        _is("minimize"): "may not stand inside a @function",
        _is("declare"): "a state may not be declared inside a @function",
    },
    "custom_gradient": {
        _is("dropout", "minimize"): "may not stand inside a @custom_gradient or its rule",
        _touches_state: "a @custom_gradient and its rule may not touch state; "
        "pass a read of it as an argument",
    },
    "vmap": {
        _is("dropout", "minimize", "parallel_do"): "may not stand inside vmap",
        _writes: "a state may not be written inside vmap",
    },
}


def check_placement(op: Op, enclosing: Iterable[str]) -> None:
    """`enclosing` has the names of the ops around this one."""
    for region in enclosing:
        for is_banned, cause in _BANS.get(region, {}).items():
            require(not is_banned(op), cause)
