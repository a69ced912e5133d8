"""Which tensors must be copied before torch's regions accept them."""

from __future__ import annotations

from collections.abc import Iterable

from gradspec import Block, Program, Value
from gradspec.adapting import view_bases


class Memory:
    """Regions forbid some sharing of memory, and demand that the strides of their results agree."""

    def __init__(self, program: Program) -> None:
        self._bases = view_bases(program)
        self.strided: set[Value] = set()
        """The views that may have gaps, repeats or an offset in their memory."""
        for op in program.walk():
            if not program.signatures[op.name].view:
                continue
            if op.name in ("slice", "broadcast_to") or op.operands[0] in self.strided:
                self.strided.add(op.result)

    def shared_inputs(self, inputs: Iterable[Value]) -> list[Value]:
        """The views among a region's inputs that overlap another of them."""
        distinct = dict.fromkeys(inputs)
        taken = {value for value in distinct if value not in self._bases}
        views = (value for value in distinct if value in self._bases)
        return [view for view in views if not self._take(view, taken)]

    def shared_results(self, region: Block) -> list[bool]:
        """For each result, whether it overlaps an input or an earlier result."""
        taken = {self._bases.get(value, value) for value in (*region.args, *region.captures())}
        return [not self._take(value, taken) for value in region.results]

    def _take(self, value: Value, taken: set[Value]) -> bool:
        """Add the value's memory to `taken`, and say whether it was still free."""
        base = self._bases.get(value, value)
        was_free = base not in taken
        taken.add(base)
        return was_free
