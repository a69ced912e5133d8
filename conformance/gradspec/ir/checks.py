"""The checks on types that inference, the verifier and the front end share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from gradspec.ir.graph import Value
from gradspec.ir.types import INTEGERS, Type


class Mismatch(Exception):
    """Operands or attributes that an op does not take. The caller adds where it happened."""


def require(condition: object, cause: str) -> None:
    if not condition:
        raise Mismatch(cause)


def types_of(values: Iterable[Value]) -> list[Type]:
    return [value.type for value in values]


def require_types(values: Sequence[Value], types: Sequence[Type], what: str) -> None:
    """Each value must be able to have its type at run time. `what` names them in the message."""
    require(len(values) == len(types), f"has {len(values)} {what}, but needs {len(types)}")
    for value, wanted in zip(values, types, strict=True):
        if not _compatible(value.type, wanted):
            raise Mismatch(f"has {value.type} among its {what}, where it needs {wanted}")


def _compatible(a: Type, b: Type) -> bool:
    return a is b or ((a.kind, a.dtype) == (b.kind, b.dtype) and a.admits(b.shape))


def is_predicate(type: Type) -> bool:
    return type.kind == "tensor" and type.dtype == "bool" and set(type.shape) <= {1}


def is_integer_scalar(type: Type) -> bool:
    return type.kind == "tensor" and type.dtype in INTEGERS and not type.shape
