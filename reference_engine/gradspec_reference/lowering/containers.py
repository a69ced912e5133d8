"""Stacks and the cotangents of arrays, as plain tensors.

One idea serves both: a container is a list of tensors, its leaves, and zeros at the end of any
axis of a leaf mean nothing. So leaves of unequal sizes can always be brought to one size, an
absent value is all zeros, and containers add leaf by leaf.

- An array's cotangent is one leaf, with the cotangent of element `i` at index `i`.
- A frame has each saved tensor with its dynamic sizes, and the leaves of each saved stack.
- A stack has each leaf of its frames, piled up along a new first axis with the top frame first.

A stack in a stack therefore only adds an axis, and needs no nested sequence.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import TypeAlias

from gradspec import Block, Op, Type, Value
from gradspec.ir.control import loop_carries
from gradspec.walker import merge_sizes
from gradspec_reference.autodiff.rules import expanded, unless
from gradspec_reference.dialect import SIGNATURES, StackType
from gradspec_reference.emitter import Emitter, Sym, emit
from gradspec_reference.lowering.shapes import (
    Size,
    arange,
    as_value,
    larger,
    padded,
    resized,
    shape_of,
    size_of,
    sliced,
)

Leaves: TypeAlias = list[Sym]

COUNT = Type("i64")

CONTAINER_OPS = (
    *("zero", "accumulate", "tuple_push", "tuple_pop", "tuple_depth", "array_unstack"),
    *("array_restack", "array_entry", "array_entry_read", "array_erase"),
)


class Containers:
    """The leaves of the containers of one differentiated program, and the ops on them.

    Each of `CONTAINER_OPS` has a method, which takes the emitter, the op and the leaves of each
    operand, and gives the leaves of each result. A plain tensor is its own single leaf.
    """

    def __init__(self, body: Block) -> None:
        self.capacities = dict(_capacities(body))
        self.elements: dict[tuple[str, int], Type] = {}
        """A type that covers all arrays of a dtype and rank, so their cotangents mix freely."""
        for value in (result for op in body.walk() for result in op.results):
            if value.type.kind == "array":
                key, element = (value.type.dtype, value.type.rank), value.type.tensor
                self.elements[key] = self.elements.get(key, element).join(element) or element

    def leaf_types(self, type: Type) -> list[Type]:
        if type.kind == "array":
            return [Type(type.dtype, (None, *self.elements[type.dtype, type.rank].shape))]
        if not isinstance(type, StackType):
            return [type]
        frame = [leaf for slot in type.slots for leaf in self._slot_types(slot)]
        capacity = self._capacity(type)
        if capacity == 1:
            return frame
        piles = [Type(leaf.dtype, (capacity, *leaf.shape)) for leaf in frame]
        return piles if capacity else [*piles, COUNT]

    def _slot_types(self, slot: Type) -> list[Type]:
        if slot.kind == "tensor":
            return [slot, *[COUNT] * slot.shape.count(None)]
        return self.leaf_types(slot)

    def _capacity(self, stack: Type) -> int | None:
        """The most frames that it can hold, if that is static. Otherwise its depth is a leaf."""
        return self.capacities.get(stack, 1)

    def zero(self, out: Emitter, op: Op) -> list[Leaves]:
        return [self._zeros(out, op.result.type)]

    def _zeros(self, out: Emitter, type: Type) -> Leaves:
        """A dynamic axis gets one zero, since many runtimes stumble over empty tensors."""
        shapes = (
            Type(leaf.dtype, tuple(1 if size is None else size for size in leaf.shape))
            for leaf in self.leaf_types(type)
        )
        return [Sym(out, out.zeros(shape)) for shape in shapes]

    def accumulate(self, out: Emitter, op: Op, a: Leaves, b: Leaves) -> list[Leaves]:
        """A size or a depth is the same on both sides, or 0 where one is absent."""
        sums = []
        for x, y, type in zip(a, b, self.leaf_types(op.result.type), strict=True):
            shape = _covering(type, shape_of(x), shape_of(y))
            combine = "add" if type.is_float else "maximum"
            sums.append(emit(combine, resized(x, shape), resized(y, shape)))
        return [sums]

    # Stacks

    def tuple_push(self, out: Emitter, op: Op, stack: Leaves, *values: Leaves) -> list[Leaves]:
        type = op.result.type
        assert isinstance(type, StackType)
        frame = [leaf for pair in zip(type.slots, values, strict=True) for leaf in _packed(*pair)]
        capacity = self._capacity(type)
        if capacity == 1:
            return [frame]
        piles = []
        for top, pile, leaf in zip(frame, stack, self.leaf_types(type), strict=False):
            top, pile = expanded(top, 0), sliced(pile, 0, None, -1) if capacity else pile
            shape = [None, *_covering(leaf, shape_of(top), shape_of(pile))[1:]]
            piles.append(emit("concat", resized(top, shape), resized(pile, shape), axis=0))
        return [piles if capacity else [*piles, stack[-1] + 1]]

    def tuple_pop(self, out: Emitter, op: Op, stack: Leaves) -> list[Leaves]:
        type = op.operands[0].type
        assert isinstance(type, StackType)
        capacity = self._capacity(type)
        if capacity == 1:
            frame, rest = stack, self._zeros(out, type)
        else:
            piles = stack if capacity else stack[:-1]
            frame = [emit("take", pile, as_value(0, pile), axis=0) for pile in piles]
            rest = [sliced(padded(pile, 0, 0, 1), 0, 1, None) for pile in piles]
            rest += [] if capacity else [emit("maximum", stack[-1] - 1, 0)]
        leaves = iter(frame)
        slots = ((slot, list(islice(leaves, len(self._slot_types(slot))))) for slot in type.slots)
        return [rest, *(_unpacked(*slot) for slot in slots)]

    def tuple_depth(self, out: Emitter, op: Op, stack: Leaves) -> list[Leaves]:
        """Only the stack of a `while` is asked, and that has no static capacity."""
        return [stack[-1:]]

    # Cotangents of arrays

    def array_unstack(self, out: Emitter, op: Op, g: Leaves) -> list[Leaves]:
        [leaf] = self.leaf_types(op.result.type)
        return [[resized(g[0], leaf.shape)]]

    def array_restack(self, out: Emitter, op: Op, array: Leaves, like: Leaves) -> list[Leaves]:
        return [[resized(array[0], shape_of(like[0]))]]

    def array_entry(self, out: Emitter, op: Op, g: Leaves, i: Leaves) -> list[Leaves]:
        index = emit("astype", i[0], dtype="i64")
        chosen = emit("astype", emit("equal", arange(index + 1, index), index), dtype="i64")
        zeros_then_g = padded(expanded(g[0], 0), 0, 1, 0)
        return self.array_unstack(out, op, [emit("take", zeros_then_g, chosen, axis=0)])

    def array_entry_read(
        self, out: Emitter, op: Op, array: Leaves, i: Leaves, like: Leaves
    ) -> list[Leaves]:
        index = emit("minimum", emit("astype", i[0], dtype="i64"), size_of(array[0], 0))
        element = emit("take", padded(array[0], 0, 0, 1), index, axis=0)
        return [[resized(element, shape_of(like[0]))]]

    def array_erase(self, out: Emitter, op: Op, array: Leaves, i: Leaves) -> list[Leaves]:
        [leaf], index = array, emit("astype", i[0], dtype="i64")
        is_erased = emit("equal", arange(size_of(leaf, 0), leaf), index)
        return [[unless(leaf, expanded(is_erased, *range(1, leaf.type.rank)))]]


def _covering(leaf: Type, a: Sequence[Size], b: Sequence[Size]) -> list[Size]:
    """A shape of the type `leaf` that has room for both shapes."""
    return [
        larger(m, n) if static is None else static
        for static, m, n in zip(leaf.shape, a, b, strict=True)
    ]


def _packed(slot: Type, leaves: Leaves) -> Leaves:
    if slot.kind != "tensor":
        return leaves
    [x] = leaves
    sizes = [as_value(size_of(x, axis), x) for axis, size in enumerate(slot.shape) if size is None]
    return [resized(x, slot.shape), *sizes]


def _unpacked(slot: Type, leaves: Leaves) -> Leaves:
    if slot.kind != "tensor":
        return leaves
    x, *sizes = leaves
    return [resized(x, merge_sizes(slot.shape, sizes))]


def _capacities(body: Block) -> Iterator[tuple[Type, int | None]]:
    """Each stack type has one push: onto the empty stack, or once in each trip of a loop."""
    makers = {result: op for op in body.walk() for result in op.results}
    trips = {
        carry.argument: _constant_trips(op, makers)
        for op in body.walk()
        if (control := SIGNATURES[op.name].control) and control.repeats
        for carry in loop_carries(op)
        if _is_made_by("zero", carry.initial, makers)
    }
    for op in body.walk():
        if op.name == "tuple_push":
            onto = op.operands[0]
            yield onto.type, 1 if _is_made_by("zero", onto, makers) else trips.get(onto)


def _constant_trips(loop: Op, makers: Mapping[Value, Op]) -> int | None:
    """At least 1, so that a loop with no trips needs no empty tensor."""
    control = SIGNATURES[loop.name].control
    count = control.trip_count(loop) if control else None
    if count is None or not _is_made_by("constant", count, makers):
        return None
    return max(int(makers[count].attrs["value"]), 1)


def _is_made_by(name: str, value: Value, makers: Mapping[Value, Op]) -> bool:
    return value in makers and makers[value].name == name
