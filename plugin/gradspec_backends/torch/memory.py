"""Which tensors must be copied, before a region takes them or an update overwrites them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from gradspec import Block, Program, Value
from gradspec.adapting import view_bases

UNSAVED = ("add", "subtract", "multiply", "matmul", "concat", "identity", "full", "index_update")
"""Ops that give a new tensor, which autograd does not save for their backward."""


class Memory:
    """Regions forbid some sharing of memory, and demand that the strides of their results agree."""

    def __init__(self, program: Program) -> None:
        self._bases = view_bases(program)
        self.strided: set[Value] = set()
        """The views that may have gaps, repeats or an offset in their memory."""
        regions = (region for op in program.walk() for region in op.regions)
        self.spare = {value for block in (program.body, *regions) for value in _spare(block)}
        """The tensors that their one user may overwrite."""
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


def _spare(block: Block) -> Iterator[Value]:
    uses = Counter(value for op in block.ops for value in op.uses())
    uses.update(block.results)
    made = {op.result for op in block.ops if op.name in UNSAVED}
    updated = (op.operands[0] for op in block.ops if op.name == "index_update")
    return (x for x in updated if x in made and uses[x] == 1 and x.stop_gradient is None)
