"""The walk over a program that adapters share."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, ClassVar

from gradspec.backend import Feed, Ragged
from gradspec.errors import Unsupported
from gradspec.ir.graph import Block, Op, Program, Value
from gradspec.ir.types import Array
from gradspec.ops import SIGNATURES, Signature


class Walker:
    """Translates or interprets a program op by op, keeping the engine's object for each value.

    An op is lowered by the method `lower_NAME(op)`, which returns one object per result, if
    there is one. Otherwise it is lowered by `ops[NAME](*operands, **attributes)`, which gets a
    list for a variadic operand and None for an absent one, and returns the result, or a tuple if
    the op has several.
    """

    ops: ClassVar[Mapping[str, Callable[..., Any]]] = {}
    signatures: ClassVar[Mapping[str, Signature]] = SIGNATURES
    """Extend it for a program that was rewritten to hold ops of the adapter's own."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.values: dict[Value, Any] = {}

    @classmethod
    def check(cls, program: Program) -> None:
        """Raise `Unsupported` for any op or attribute that has no lowering, run or not."""
        for op in program.walk():
            if not hasattr(cls, f"lower_{op.name}"):
                cls.table_entry(op)

    def bind(self, value: Value, native: Any) -> None:
        """Record the engine's object for a value. Override it to apply `value.stop_gradient`."""
        self.values[value] = native

    def bind_all(self, values: Iterable[Value], natives: Iterable[Any]) -> None:
        for value, native in zip(values, natives, strict=True):
            self.bind(value, native)

    def get(self, values: Iterable[Value]) -> list[Any]:
        return [self.values[value] for value in values]

    def operands(self, op: Op) -> list[Any]:
        """What a table entry gets. Override it to pass `value.literal` as a scalar."""
        return self.get(op.operands)

    def block(self, block: Block, args: Iterable[Any] = ()) -> list[Any]:
        """Lower a block with `args` as its arguments, and return what it yields."""
        self.bind_all(block.args, args)
        for op in block.ops:
            self.bind_all(op.results, self.lower(op))
        return self.get(block.results)

    def lower(self, op: Op) -> Sequence[Any]:
        if handler := getattr(self, f"lower_{op.name}", None):
            return list(handler(op))
        lowering, attrs = self.table_entry(op)
        arguments = self.signatures[op.name].arguments(self.operands(op), op.attrs)
        made = lowering(*arguments, **attrs)
        return [made] if len(op.results) == 1 else list(made or ())

    def lower_declare(self, op: Op) -> Sequence[Any]:
        """Only an engine that creates state where it stands has anything to do here."""
        return ()

    @classmethod
    def table_entry(cls, op: Op) -> tuple[Callable[..., Any], dict[str, Any]]:
        """The op's table entry, and the attributes to pass it.

        An entry need not take an attribute while it has its default, so one that a later suite
        adds leaves an older adapter running what it ran, and declining the rest.
        """
        if op.name not in cls.ops:
            raise Unsupported(f"no lowering for op {op.name}")
        lowering, signature = cls.ops[op.name], cls.signatures[op.name]
        attrs, accepted = signature.keywords(op.attrs), _keywords_of(lowering)
        if accepted is None:
            return lowering, attrs
        for name in attrs.keys() - accepted:
            if not signature.has_default(op, name):
                raise Unsupported(f"no lowering for attribute {name} of op {op.name}")
        return lowering, {name: attrs[name] for name in attrs.keys() & accepted}


@cache
def _keywords_of(function: Callable[..., Any]) -> frozenset[str] | None:
    """The keywords that a function takes; None if it takes any, or cannot tell."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        return None
    return frozenset(p.name for p in parameters if p.kind is not p.POSITIONAL_ONLY)


def fed_arrays(program: Program, feed: Feed) -> dict[Value, Array]:
    """The array for each input value, a ragged input's lengths included."""
    arrays = {}
    for name, value in program.inputs.items():
        fed = feed[name]
        if isinstance(fed, Ragged):
            arrays[value], arrays[program.lengths[name]] = fed
        else:
            arrays[value] = fed
    return arrays
