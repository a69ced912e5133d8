"""Names calls, so that those of one name can share one trace."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from gradspec.ir.graph import Block, Op, Value


def with_named_calls(body: Block) -> Block:
    """The block, in which two calls of a function share a name exactly if their bodies agree.

    The first body of `def layer` is named "layer", and the next ones "layer.1" and so on. Whatever
    builds or rewrites a program ends with this, since a rewrite can make two bodies differ.
    """
    bodies: defaultdict[str, dict[Hashable, int]] = defaultdict(dict)

    def named(op: Op) -> Op:
        if not op.regions:
            return op
        op = replace(op, regions=tuple(map(block, op.regions)))
        if op.name != "call":
            return op
        function = op.attrs["function"].partition(".")[0]
        number = bodies[function].setdefault(_form(op.regions[0], {}), len(bodies[function]))
        name = f"{function}.{number}" if number else function
        return replace(op, attrs={**op.attrs, "function": name})

    def block(old: Block) -> Block:
        return replace(old, ops=tuple(map(named, old.ops)))

    return block(body) if any(op.name == "call" for op in body.walk()) else body


def _form(block: Block, numbers: dict[Value, int]) -> Hashable:
    """What a block does, with a number for each of its own values. A capture stands for itself."""

    def defined(values: Iterable[Value]) -> Hashable:
        return tuple(
            (numbers.setdefault(value, len(numbers)), value.type, value.stop_gradient)
            for value in values
        )

    def used(values: Iterable[Value]) -> Hashable:
        return tuple(numbers.get(value, value) for value in values)

    def of_op(op: Op) -> Hashable:
        attrs = tuple((key, _attribute(value)) for key, value in op.attrs.items())
        regions = tuple(_form(region, numbers) for region in op.regions)
        return op.name, used(op.operands), attrs, regions, defined(op.results)

    return defined(block.args), tuple(map(of_op, block.ops)), used(block.results)


def _attribute(value: Any) -> Hashable:
    return value.tobytes() if isinstance(value, np.ndarray) else repr(value)
