"""The ops that come before a gradient op, and those of them that it may have to cross."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from gradspec.ir.graph import Op, Value


class EarlierOps:
    """The ops of one block so far, each found by its results.

    Each op starts a group of its own. Autodiff may put several ops in the place of one, and so
    changes a group, but never the position of another.
    """

    def __init__(self, ops: Iterable[Op] = ()) -> None:
        self.groups: list[list[Op]] = []
        self.positions: dict[Value, int] = {}
        self.extend(ops)

    def extend(self, ops: Iterable[Op]) -> None:
        for op in ops:
            self.groups.append([op])
            self.index(len(self.groups) - 1)

    def index(self, position: int) -> None:
        """Take note of what a group defines, when it is new or has changed."""
        for op in self.groups[position]:
            self.positions.update(dict.fromkeys(op.results, position))

    def ops(self) -> tuple[Op, ...]:
        return tuple(op for group in self.groups for op in group)


def relevant_groups(
    blocks: Sequence[EarlierOps], sources: Collection[Value], targets: Iterable[Value]
) -> list[tuple[EarlierOps, int]]:
    """In program order, the groups that a target depends on, from that of the first source on.

    `blocks` enclose each other, outermost first. The work is in proportion to what is found, so a
    program with many gradient ops does not pay for all its earlier ops at each of them.
    """

    def place(value: Value) -> tuple[int, int]:
        """What no op of these blocks defines, such as an input, comes before them all."""
        for depth, block in enumerate(blocks):
            if value in block.positions:
                return depth, block.positions[value]
        return -1, 0

    first = max(min(map(place, sources), default=(0, 0)), (0, 0))
    found: set[tuple[int, int]] = set()
    pending = list(targets)
    while pending:
        depth, position = at = place(pending.pop())
        if at >= first and at not in found:
            found.add(at)
            for op in blocks[depth].groups[position]:
                pending += op.uses()
    return [(blocks[depth], position) for depth, position in sorted(found)]
