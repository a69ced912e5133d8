"""Run-time values other than tensors. For a stack, array cotangent or rows, None is the zero."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import torch
from torch import Tensor

Stack: TypeAlias = tuple[Any, ...] | None
"""The rest of the stack, then the top frame's values."""


@dataclass(slots=True)
class Cell:
    """What a state's handle is at run time."""

    tensor: Tensor


class Elements:
    """An immutable map from index to tensor, with constant-time changes (Baker's trick).

    All versions share one dict, which belongs to the version used last. Every other version holds
    a one-entry difference from a neighbour; using it reverses the differences on the way there.
    """

    __slots__ = ("_difference", "_entries", "count")

    def __init__(self, entries: dict[int, Tensor]) -> None:
        self._entries = entries
        self._difference: tuple[Elements, int, Tensor | None] | None = None
        self.count = len(entries)

    def current(self) -> dict[int, Tensor]:
        """This version's entries; valid until another version is used."""
        path, version = [], self
        while version._difference:
            path.append((version, *version._difference))
            version = version._difference[0]
        for version, owner, index, tensor in reversed(path):
            owner._difference = (version, index, _exchange(self._entries, index, tensor))
            version._difference = None
        return self._entries

    def updated(self, index: int, tensor: Tensor | None) -> Elements:
        """A version with `tensor` at `index`, or with nothing there."""
        previous = _exchange(self.current(), index, tensor)
        version = Elements(self._entries)
        self._difference = (version, index, previous)
        return version


def _exchange(entries: dict[int, Tensor], index: int, tensor: Tensor | None) -> Tensor | None:
    previous = entries.pop(index, None)
    if tensor is not None:
        entries[index] = tensor
    return previous


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Rows:
    """A row-sparse tensor: the sum of `terms`, each a `Rows` or an (indices, values) pair."""

    terms: tuple[Rows | tuple[Tensor, Tensor], ...]

    def pairs(self) -> Iterator[tuple[Tensor, Tensor]]:
        pending = list(self.terms)
        while pending:
            term = pending.pop()
            if isinstance(term, Rows):
                pending += term.terms
            else:
                yield term

    def joined(self) -> tuple[Tensor, Tensor]:
        indices, values = (torch.cat(column) for column in zip(*self.pairs(), strict=True))
        if values.element_size() > 2:
            return indices, values
        # Repeated rows are summed here, since adding them one by one in half precision stalls.
        distinct, places = indices.unique(return_inverse=True)  # type: ignore[no-untyped-call]
        sums = values.new_zeros((len(distinct), *values.shape[1:]), dtype=torch.float32)
        return distinct, sums.index_add_(0, places, values.float()).to(values.dtype)


def frames(stack: Stack) -> Iterator[tuple[Any, ...]]:
    """From the top down."""
    while stack:
        yield stack[1:]
        stack = stack[0]


def accumulate(a: Any, b: Any) -> Any:
    """The sum of two cotangents of any one kind."""
    if a is None or b is None:
        return b if a is None else a
    if isinstance(a, Elements):
        return _add_elements(a, b) if a.count >= b.count else _add_elements(b, a)
    if isinstance(a, Rows):
        return Rows((a, b))
    return _add_stacks(a, b) if isinstance(a, tuple) else a + b


def _add_elements(larger: Elements, smaller: Elements) -> Elements:
    for index, tensor in list(smaller.current().items()):
        larger = larger.updated(index, accumulate(larger.current().get(index), tensor))
    return larger


def _add_stacks(a: Stack, b: Stack) -> Stack:
    sums = []
    while a and b:
        sums.append(tuple(map(accumulate, a[1:], b[1:])))
        a, b = a[0], b[0]
    stack = a or b
    for frame in reversed(sums):
        stack = (stack, *frame)
    return stack
