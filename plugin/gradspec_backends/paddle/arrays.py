"""Where an array needs a copy. The language's arrays are values; Paddle writes them in place."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from gradspec import Block, Op, Value
from gradspec.ir.graph import uses


def still_read(block: Block, later: Iterable[Value] = ()) -> Iterator[tuple[Op | Block, Value]]:
    """Each array that is written, carried or yielded, and that is read again afterwards."""
    live = set(later)
    for value in _arrays(reversed(block.results)):
        if value in live:
            yield block, value
        live.add(value)
    for op in reversed(block.ops):
        captured = {value for region in op.regions for value in _arrays(region.captures())}
        # Only one branch runs, but a loop's next trip reads its captures again.
        after = live if op.name == "if" else live | captured
        for region in op.regions:
            yield from still_read(region, after)
        for value in _arrays(op.operands if op.regions or op.name == "array_write" else ()):
            if value in after or op.operands.count(value) > 1:
                yield op, value
        live.update(_arrays(uses(op)))


def _arrays(values: Iterable[Value]) -> list[Value]:
    return [value for value in values if value.type.kind == "array"]
