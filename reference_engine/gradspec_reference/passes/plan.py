"""What the passes work on."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from gradspec import Block, Op, Program, Type, Value


@dataclass
class Plan:
    """A program and what is known about how to run it.

    The tables are keyed by ops and blocks, so the passes that rewrite come before those that
    fill them in.
    """

    program: Program
    schedule: str | int = "program"
    on_host: bool = True
    """Whether the device is the host itself."""
    after: defaultdict[Op, list[Op]] = field(default_factory=lambda: defaultdict(list))
    """The ops of its block that an op must follow, beside those whose results it uses."""
    order: dict[Block, list[Op]] = field(default_factory=dict)
    dealt: set[Op] = field(default_factory=set)
    """Each `parallel_do` whose places the ranks divide between them."""
    shared_masks: set[Op] = field(default_factory=set)
    """Each `dropout_mask` that all ranks run, and that must give them the same mask."""
    deferred: dict[Type, Op] = field(default_factory=dict)
    """Each stack that is made only when it is popped, and the `recompute` that then runs again."""
    replayed: set[Op] = field(default_factory=set)
    """The ops inside those."""
    dead_after: dict[Op, list[Value]] = field(default_factory=dict)

    # What the optimising passes find.
    in_place: set[Op] = field(default_factory=set)
    folded: set[Op] = field(default_factory=set)
    """The ops that give the same in every step."""
    numbers: set[Value] = field(default_factory=set)
    """The scalars that may be Python's numbers at run time."""
    borrows_feeds: bool = False
    handed_over: set[Value] = field(default_factory=set)
    """The outputs that the caller gets without a copy."""

    def set_body(self, body: Block) -> None:
        self.program = replace(self.program, body=body)

    def blocks(self) -> Iterator[Block]:
        yield self.program.body
        for op in self.program.walk():
            yield from op.regions


Pass: TypeAlias = Callable[[Plan], None]
