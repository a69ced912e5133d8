"""Takes run-time values apart into tensors and an outline, and puts them together again.

The outlines travel between hosts, and the tensors between devices.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import torch
from torch import Tensor

from gradspec_reference.runtime.containers import Elements, Rows, Stack, frames

Outline: TypeAlias = tuple[Any, ...]


class Layout(NamedTuple):
    dtype: torch.dtype
    shape: tuple[int, ...]

    @classmethod
    def of(cls, tensor: Tensor) -> Layout:
        return cls(tensor.dtype, tuple(tensor.shape))

    def __str__(self) -> str:
        return f"{str(self.dtype).removeprefix('torch.')}{list(self.shape)}"


def take_apart(value: Any, tensors: list[Tensor]) -> Outline:
    """Appends the value's tensors to `tensors`."""
    match value:
        case None:
            return ("absent",)
        case Tensor():
            tensors.append(value)
            return ("tensor",)
        case Rows():
            tensors += value.joined()
            return ("rows",)
        case Elements():
            entries = value.current()
            tensors += entries.values()
            return ("array", list(entries))
    from_top = [[take_apart(slot, tensors) for slot in frame] for frame in frames(value)]
    return ("stack", from_top)


def put_together(outline: Outline, tensors: Iterator[Tensor]) -> Any:
    match outline:
        case ("absent",):
            return None
        case ("tensor",):
            return next(tensors)
        case ("rows",):
            return Rows(((next(tensors), next(tensors)),))
        case ("array", indices):
            return Elements({index: next(tensors) for index in indices})
    from_top = [[put_together(slot, tensors) for slot in frame] for frame in outline[1]]
    stack: Stack = None
    for frame in reversed(from_top):
        stack = (stack, *frame)
    return stack


def sizes(layouts: Iterable[Layout], dtype: torch.dtype) -> list[int]:
    return [math.prod(layout.shape) for layout in layouts if layout.dtype == dtype]


def pack(tensors: Iterable[Tensor], dtype: torch.dtype, size: int, device: torch.device) -> Tensor:
    """A new buffer of `size` elements: those of the tensors that have the dtype, then zeros."""
    flat = [tensor.reshape(-1).to(device) for tensor in tensors if tensor.dtype == dtype]
    padding = torch.zeros(size - sum(map(len, flat)), dtype=dtype, device=device)
    return torch.cat([*flat, padding])


def unpack(buffers: dict[torch.dtype, Tensor], layouts: Sequence[Layout]) -> list[Tensor]:
    """The inverse of `pack`, for the buffers of all dtypes."""
    tensors, offsets = [], dict.fromkeys(buffers, 0)
    for dtype, shape in layouts:
        start = offsets[dtype]
        offsets[dtype] += math.prod(shape)
        tensors.append(buffers[dtype][start : offsets[dtype]].reshape(shape))
    return tensors
