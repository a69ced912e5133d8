"""The record that describes one op."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from gradspec.ir.checks import Mismatch, require
from gradspec.ir.control import Control
from gradspec.ir.graph import Op, Value
from gradspec.ir.types import DTYPES, Type

T = TypeVar("T")

REQUIRED: Any = object()


@dataclass(frozen=True)
class Operand:
    """What an op takes in one position, as in `Operand("indices", ("i64",), shared=False)`."""

    name: str
    dtypes: tuple[str, ...] = DTYPES
    shared: bool = True
    """All shared operands have one dtype, which literals among them take."""
    kind: str = "tensor"
    optional: bool = False
    """If an op has optional operands, its `present` attribute names those that it was given."""
    variadic: bool = False
    """Only the last operand may be."""
    differentiable: bool = True
    """False where no gradient path passes, which is not the same as having no rule."""
    on_host: bool = False
    """Whether the host must know its value, to size a tensor or to pick an element."""


@dataclass(frozen=True)
class Attribute:
    name: str
    canonical: Callable[[Any, Type], Any]
    """From the value as written, and the first operand's type, to the one form in the IR."""
    default: Any = REQUIRED


@dataclass(frozen=True)
class Signature:
    """All that is known of an op but how to compute it. A rewrite describes an op of its own so:

    Signature("cube", "`x ** 3`.", (Operand("x"),), infer=lambda x: x)
    """

    name: str
    doc: str
    operands: tuple[Operand, ...] = ()
    attributes: tuple[Attribute, ...] = ()
    infer: Callable[..., Type | tuple[Type, ...]] | None = None
    """Result types from operand types and attributes; None where the op's context decides."""

    # Structure
    check: Callable[[Op], None] | None = None
    """Raises `Mismatch` for what inference cannot check."""
    control: Control | None = None
    """How it runs its regions, if it has any."""
    only_in: str | None = None
    """The op directly inside which it must stand, or "program" for the top level."""
    requests_gradient: bool = False
    """Whether its operands form a `GradientRequest`."""
    forward_mode: bool = False
    """Whether that request's seeds are tangents of `wrt`, and its results those of the targets."""

    # Effects
    reads_state: bool = False
    reads_data: bool = False
    """Whether it takes a batch from the reader that its `reader` attribute names."""
    writes: Callable[[Op], Sequence[Value]] | None = None
    """The handles of the states that one such op may write."""

    # What its result is
    constant: bool = False
    """The same in every step."""
    elementwise: bool = False
    """Each element depends only on the operands' elements at that position."""
    broadcasts: bool = False
    """Its operands may differ in shape, and are broadcast against each other."""
    measures: bool = False
    """A scalar that follows from sizes alone, so that no element need be read."""
    view: bool = False
    """It shares its first operand's memory, in an engine that has views."""
    allocates: bool = False
    """It never shares an operand's memory. With neither this trait nor `view`, it may."""
    row_wise: Callable[[Op], Sequence[Value]] | None = None
    """The operands whose rows its own rows follow, one for one."""

    @cached_property
    def _is_plain(self) -> bool:
        return not any(operand.optional or operand.variadic for operand in self.operands)

    def arguments(self, items: Sequence[T], attrs: Mapping[str, Any]) -> list[Any]:
        """One item per declared operand: a list for a variadic one, None for an absent one."""
        if self._is_plain:
            return list(items)
        if self.operands[-1].variadic:
            fixed = len(self.operands) - 1
            return [*items[:fixed], list(items[fixed:])]
        given = iter(items)
        return [
            None if operand.optional and operand.name not in attrs["present"] else next(given)
            for operand in self.operands
        ]

    def keywords(self, attrs: Mapping[str, Any]) -> dict[str, Any]:
        """The attributes that go with `arguments`."""
        return {key: value for key, value in attrs.items() if key != "present"}

    def roles(self, count: int, attrs: Mapping[str, Any]) -> Sequence[Operand]:
        """The declaration of each of an op's `count` operands."""
        if self._is_plain:
            return self.operands
        if self.operands[-1].variadic:
            return self.operands[:-1] + self.operands[-1:] * (count - len(self.operands) + 1)
        return [o for o in self.operands if not o.optional or o.name in attrs["present"]]

    def has_default(self, op: Op, name: str) -> bool:
        """Whether the op's attribute `name` is as if the source had left it out."""
        for attribute in self.attributes:
            if attribute.name == name and attribute.default is not REQUIRED:
                with suppress(Mismatch):
                    default = attribute.canonical(attribute.default, op.operands[0].type)
                    return bool(op.attrs[name] == default)
        return False

    def differentiable_operands(self, op: Op) -> list[Value]:
        roles = self.roles(len(op.operands), op.attrs)
        return [
            value
            for value, role in zip(op.operands, roles, strict=True)
            if role.differentiable and value.type.is_float
        ]

    def result_types(self, types: Sequence[Type], attrs: Mapping[str, Any]) -> tuple[Type, ...]:
        """Check the operands' types, and infer the results'."""
        assert self.infer is not None, f"{self.name} has no inference"
        roles = self.roles(len(types), attrs)
        require(len(roles) == len(types), f"takes {len(roles)} operands, not {len(types)}")
        shared = None
        for role, given in zip(roles, types, strict=True):
            if role.kind not in (given.kind, "any"):
                raise Mismatch(f"'{role.name}' must be {_KINDS[role.kind]}, not {given}")
            if given.dtype not in role.dtypes:
                raise Mismatch(f"'{role.name}' must be {' or '.join(role.dtypes)}, not {given}")
            if role.shared:
                shared = shared or given.dtype
                if given.dtype != shared:
                    raise Mismatch(f"{shared} and {given.dtype} do not mix without astype")
        results = self.infer(*self.arguments(types, attrs), **self.keywords(attrs))
        return results if isinstance(results, tuple) else (results,)


_KINDS = {"tensor": "a tensor", "array": "an array", "state": "a parameter or variable"}
