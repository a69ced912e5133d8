"""How an op runs its regions.

The printer, the verifier, the analyses and the rewrites handle an op with regions by the `Control`
on its signature. They name an op only for what is peculiar to it, such as the rows of a `vmap`.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar, NamedTuple, TypeAlias

from gradspec.ir.checks import is_integer_scalar, is_predicate, require, require_types, types_of
from gradspec.ir.graph import Block, Op, Value
from gradspec.ir.types import Type

Edge: TypeAlias = tuple[Value, Value]
"""A source, and a value that depends on it."""


class Control(ABC):
    """What an op's regions are called, how values flow through them, and what makes them valid.

    This one runs its region once, as a function of the operands:

        class Once(Control):
            labels = ("body",)

            def edges(self, op):
                yield from zip(op.operands, op.regions[0].args)
                yield from zip(op.regions[0].results, op.results)

            def check(self, op):
                require_types(op.regions[0].args, types_of(op.operands), "arguments")
                require_types(op.regions[0].results, types_of(op.results), "yielded values")
    """

    labels: ClassVar[tuple[str, ...]]
    """The name of each region, in order."""

    repeats: ClassVar[bool] = False
    """Whether it is a loop. Its last operands, and each region's last arguments, are carries."""

    splits: ClassVar[bool] = False
    """Whether a region runs on parts of the operands, so that each result joins several runs."""

    @abstractmethod
    def edges(self, op: Op) -> Iterable[Edge]:
        """How values flow into the regions, from one iteration to the next, and out of them."""

    @abstractmethod
    def check(self, op: Op) -> None:
        """Raise `Mismatch` unless operands, arguments, yielded values and results fit together."""

    def paths(self, op: Op) -> Iterable[Edge]:
        """The edges that gradients follow, which are those of values unless it has a rule."""
        return self.edges(op)

    def bodies(self, op: Op) -> Sequence[Block]:
        """The regions that yield one value for each result of the op."""
        return op.regions

    def backward_regions(self, op: Op) -> Sequence[Block]:
        """The regions that run only as the op's backward."""
        return ()

    def deciders(self, op: Op) -> Sequence[Value]:
        """The values that decide which region runs, or how often."""
        return ()

    def trip_count(self, op: Op) -> Value | None:
        """The operand that says how often a loop's body runs, if there is one."""
        return None

    def features(self, op: Op) -> Iterable[str]:
        """The features that only this kind of op can have."""
        return ()


class If(Control):
    """`if(predicate)`: one branch runs, and what it yields are the results."""

    labels: ClassVar[tuple[str, ...]] = ("then", "else")

    def deciders(self, op: Op) -> Sequence[Value]:
        return op.operands

    def edges(self, op: Op) -> Iterator[Edge]:
        for branch in op.regions:
            yield from zip(branch.results, op.results, strict=True)

    def check(self, op: Op) -> None:
        _require_predicate(op.operands)
        for branch in op.regions:
            require(not branch.args, "has a branch with arguments")
            require_types(branch.results, types_of(op.results), "yielded values")

    def features(self, op: Op) -> Iterator[str]:
        if len({tuple(types_of(branch.results)) for branch in op.regions}) > 1:
            yield "shape_changing_branch"


class Carry(NamedTuple):
    """The four values that stand for one variable of a loop."""

    initial: Value
    argument: Value
    yielded: Value
    result: Value


def loop_carries(op: Op) -> list[Carry]:
    body = op.regions[-1]
    initial, arguments = _carried(op, op.operands), _carried(op, body.args)
    return [
        Carry(*forms) for forms in zip(initial, arguments, body.results, op.results, strict=True)
    ]


def _carried(op: Op, values: Sequence[Value]) -> Sequence[Value]:
    """The carries among a loop's operands, or among the arguments of one of its regions."""
    return values[len(values) - len(op.results) :]


class Loop(Control):
    """The last region is the body, which yields the carries of the next iteration."""

    repeats = True

    def bodies(self, op: Op) -> Sequence[Block]:
        return op.regions[-1:]

    def edges(self, op: Op) -> Iterator[Edge]:
        # Any of these holds the initial value before the first iteration, and a yielded one after.
        receivers = [op.results, *(_carried(op, region.args) for region in op.regions)]
        for position, carry in enumerate(loop_carries(op)):
            for values in receivers:
                yield carry.initial, values[position]
                yield carry.yielded, values[position]

    def features(self, op: Op) -> Iterator[str]:
        for carry in loop_carries(op):
            if not carry.initial.type == carry.yielded.type == carry.result.type:
                yield "shape_changing_carry"

    def check_carries(self, op: Op, leading: int) -> None:
        """`leading` operands, and as many arguments of the body, stand before the carries."""
        body = op.regions[-1]
        counts = {len(op.operands) - leading, len(body.args) - leading, len(body.results)}
        cause = "has operands, arguments and results of unequal number"
        require(counts == {len(op.results)}, cause)
        for *forms, result in loop_carries(op):
            require_types(forms, [result.type] * len(forms), "forms of a carry")


class While(Loop):
    """`while(*carries)`: both regions take the carries, and the condition yields a predicate."""

    labels = ("condition", "body")

    def deciders(self, op: Op) -> Sequence[Value]:
        return op.regions[0].results

    def check(self, op: Op) -> None:
        self.check_carries(op, leading=0)
        require_types(op.regions[0].args, types_of(op.results), "condition arguments")
        _require_predicate(op.regions[0].results)


class For(Loop):
    """`for(count, *carries)`: the body takes an index and the carries."""

    labels = ("body",)

    def deciders(self, op: Op) -> Sequence[Value]:
        return op.operands[:1]

    def trip_count(self, op: Op) -> Value:
        return op.operands[0]

    def check(self, op: Op) -> None:
        self.check_carries(op, leading=1)
        require(is_integer_scalar(op.operands[0].type), "needs an integer scalar as its count")
        require_types(op.regions[0].args[:1], [Type("i64")], "indices")


class ParallelDo(Control):
    """`parallel_do(*tensors)`: the body takes a shard of each, and yields a part of each result."""

    labels = ("body",)
    splits = True

    def edges(self, op: Op) -> Iterator[Edge]:
        (body,) = op.regions
        yield from zip(op.operands, body.args, strict=True)
        yield from zip(body.results, op.results, strict=True)

    def check(self, op: Op) -> None:
        (body,) = op.regions
        require(len(op.attrs["split_by"]) == len(op.operands), "needs one split_by per operand")
        _require_pieces(op.operands, body.args, "shard")
        _require_pieces(op.results, body.results, "part")


def _require_predicate(values: Sequence[Value]) -> None:
    require(len(values) == 1 and is_predicate(values[0].type), "needs one bool as its predicate")


def _require_pieces(wholes: Sequence[Value], pieces: Sequence[Value], what: str) -> None:
    require(len(wholes) == len(pieces), f"needs one {what} for each of {len(wholes)} values")
    for whole, piece in zip(types_of(wholes), types_of(pieces), strict=True):
        fits = whole.dtype == piece.dtype and whole.rank in (piece.rank, max(piece.rank, 1))
        require(fits, f"has {piece} as a {what} of {whole}")
