"""Where an array needs a copy. The language's arrays are values; Paddle writes them in place."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from gradspec import Block, Op, Program, Value


def still_read(program: Program) -> Iterator[tuple[Op | Block, Value]]:
    """Each array that is written, carried or yielded, and that is read again afterwards."""
    return _still_read(program, program.body, ())


def _still_read(
    program: Program, block: Block, later: Iterable[Value]
) -> Iterator[tuple[Op | Block, Value]]:
    live = set(later)
    for value in _arrays(reversed(block.results)):
        if value in live:
            yield block, value
        live.add(value)
    for op in reversed(block.ops):
        control = program.signatures[op.name].control
        # Only one branch runs, but a loop's next trip reads its captures again.
        after = live.union(_arrays(op.captures())) if control and control.repeats else live
        for region in op.regions:
            yield from _still_read(program, region, after)
        for value in _arrays(op.operands if op.regions or op.name == "array_write" else ()):
            if value in after or op.operands.count(value) > 1:
                yield op, value
        live.update(_arrays(op.uses()))


def _arrays(values: Iterable[Value]) -> list[Value]:
    return [value for value in values if value.type.kind == "array"]
