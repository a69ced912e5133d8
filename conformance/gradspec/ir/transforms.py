"""The ops that run a region as a function: `call`, `recompute`, `custom_gradient` and `vmap`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from typing import ClassVar, NamedTuple

from gradspec.ir.checks import require, require_types, types_of
from gradspec.ir.control import Control, Edge
from gradspec.ir.graph import Block, Op, Value
from gradspec.ir.types import Type


class Once(Control):
    """`call(*arguments)` and `recompute()`: the body runs once, and yields the results."""

    labels: ClassVar[tuple[str, ...]] = ("body",)

    def edges(self, op: Op) -> Iterator[Edge]:
        yield from zip(op.operands, op.regions[0].args, strict=True)
        yield from zip(op.regions[0].results, op.results, strict=True)

    def check(self, op: Op) -> None:
        require_types(op.regions[0].args, types_of(op.operands), "arguments")
        require_types(op.regions[0].results, types_of(op.results), "yielded values")


class RuleArguments(NamedTuple):
    """The arguments of a `custom_gradient`'s rule, by role."""

    seeds: tuple[Value, ...]
    results: tuple[Value, ...]
    operands: tuple[Value, ...]

    @classmethod
    def of(cls, op: Op) -> RuleArguments:
        args, seeds = op.regions[1].args, len(floats(op.results))
        operands = seeds + len(op.results)
        return cls(args[:seeds], args[seeds:operands], args[operands:])


def floats(values: Sequence[Value]) -> list[Value]:
    return [value for value in values if value.type.is_float]


class CustomGradient(Once):
    """`custom_gradient(*arguments)`: the body gives the results, and the rule their backward.

    The rule takes a seed for each float result, then the results, then the arguments. It yields a
    gradient for each float argument.
    """

    labels = ("body", "rule")

    def bodies(self, op: Op) -> Sequence[Block]:
        return op.regions[:1]

    def backward_regions(self, op: Op) -> Sequence[Block]:
        return op.regions[1:]

    def edges(self, op: Op) -> Iterator[Edge]:
        yield from super().edges(op)
        yield from self._into_rule(op)

    def paths(self, op: Op) -> Iterator[Edge]:
        """Paths enter both regions, for the sake of a `grad` there, and leave neither."""
        yield from product(floats(op.operands), op.results)
        yield from zip(op.operands, op.regions[0].args, strict=True)
        yield from self._into_rule(op)
        yield from zip(floats(op.results), RuleArguments.of(op).seeds, strict=True)

    def _into_rule(self, op: Op) -> Iterator[Edge]:
        rule = RuleArguments.of(op)
        yield from zip((*op.results, *op.operands), (*rule.results, *rule.operands), strict=True)

    def check(self, op: Op) -> None:
        super().check(op)
        rule = op.regions[1]
        taken = (*floats(op.results), *op.results, *op.operands)
        require_types(rule.args, types_of(taken), "rule's arguments")
        require_types(rule.results, types_of(floats(op.operands)), "gradients")


class Vmap(Once):
    """`vmap(*tensors)`: the body takes a row of each, and yields a row of each result."""

    splits = True

    def check(self, op: Op) -> None:
        (body,) = op.regions
        wholes = types_of((*op.operands, *op.results))
        require(op.operands and all(whole.rank for whole in wholes), "needs tensors with rows")
        require_types(body.args, [row_type(x.type) for x in op.operands], "rows")
        require_types(body.results, [row_type(y.type) for y in op.results], "yielded rows")


def row_type(whole: Type) -> Type:
    return Type(whole.dtype, whole.shape[1:], whole.kind)
