"""The walk over a program that adapters share."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, ClassVar

from gradspec.backend import Feed, Ragged
from gradspec.errors import Unsupported
from gradspec.ir.graph import Block, Op, Value
from gradspec.ir.inference import Bounds
from gradspec.ir.program import Program
from gradspec.ir.signature import Signature
from gradspec.ir.table import SIGNATURES
from gradspec.ir.types import Array


class Walker:
    """Translates or interprets a program op by op, keeping the engine's object for each value.

    An op is lowered by the method `lower_NAME(op)`, which returns one object per result, if
    there is one. Otherwise it is lowered by `ops[NAME](*operands, **attributes)`, which gets a
    list for a variadic operand and None for an absent one, and returns the result, or a tuple if
    the op has several. This one evaluates sums and branches with NumPy:

        class Evaluator(Walker):
            ops = {"constant": lambda value: value, "add": np.add}

            def lower_if(self, op):
                [predicate], (then, otherwise) = self.get(op.operands), op.regions
                return self.block(then if predicate else otherwise)

        outputs = Evaluator(program).call(inputs)
    """

    ops: ClassVar[Mapping[str, Callable[..., Any]]] = {}
    signatures: Mapping[str, Signature] = SIGNATURES
    """On an instance, they include those of the program's dialect."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.signatures = {**self.signatures, **program.dialect}
        self.values: dict[Value, Any] = {}

    @classmethod
    def check(cls, program: Program) -> None:
        """Raise `Unsupported` for any op or attribute that has no lowering, run or not."""
        for op in program.walk():
            if not hasattr(cls, f"lower_{op.name}"):
                cls.table_entry(op, program.dialect)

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

    def call(self, inputs: Iterable[Any]) -> list[Any]:
        """Lower the program on its inputs, then its ragged inputs' lengths; return its outputs."""
        self.bind_all((*self.program.inputs.values(), *self.program.lengths.values()), inputs)
        return self.block(self.program.body)

    def block(self, block: Block, args: Iterable[Any] = ()) -> list[Any]:
        """Lower a block with `args` as its arguments, and return what it yields."""
        self.bind_all(block.args, args)
        for op in block.ops:
            self.bind_all(op.results, self.lower(op))
        return self.get(block.results)

    def lower(self, op: Op) -> Sequence[Any]:
        if handler := getattr(self, f"lower_{op.name}", None):
            return list(handler(op))
        lowering, attrs = self.table_entry(op, self.program.dialect)
        arguments = self.signatures[op.name].arguments(self.operands(op), op.attrs)
        made = lowering(*arguments, **attrs)
        return [made] if len(op.results) == 1 else list(made or ())

    def lower_declare(self, op: Op) -> Sequence[Any]:
        """Only an engine that creates state where it stands has anything to do here."""
        return ()

    @classmethod
    def table_entry(
        cls, op: Op, dialect: Mapping[str, Signature] = {}
    ) -> tuple[Callable[..., Any], dict[str, Any]]:
        """The op's table entry, and the attributes to pass it.

        An entry need not take an attribute while it has its default, so one that a later suite
        adds leaves an older adapter running what it ran, and declining the rest.
        """
        if op.name not in cls.ops:
            raise Unsupported(f"no lowering for op {op.name}")
        lowering, signature = cls.ops[op.name], dialect.get(op.name) or cls.signatures[op.name]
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


def merge_sizes(shape: Sequence[int | None], sizes: Iterable[Any]) -> list[Any]:
    """The whole shape of a `dynamic_*` op: `shape`, with the next of `sizes` for each None."""
    remaining = iter(sizes)
    return [next(remaining) if size is None else size for size in shape]


def merge_index(slices: Sequence[Bounds | None], indices: Iterable[Any]) -> tuple[Any, ...]:
    """The Python index of an `index_update`: a `slice`, or the next of `indices`, for each axis."""
    remaining = iter(indices)
    return tuple(next(remaining) if bounds is None else slice(*bounds) for bounds in slices)


def fed_arrays(program: Program, feed: Feed) -> dict[Value, Array]:
    """The array for each input value, and then for each ragged input's lengths."""
    arrays, lengths = {}, {}
    for name, value in program.inputs.items():
        fed = feed[name]
        if isinstance(fed, Ragged):
            arrays[value], lengths[program.lengths[name]] = fed
        else:
            arrays[value] = fed
    return arrays | lengths
