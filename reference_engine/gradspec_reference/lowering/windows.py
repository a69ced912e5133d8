"""The adjoints of convolution and pooling.

All rest on one table: the position in the image of each element of each window. Taking those
positions gives the windows as the columns of a matrix, and adding at them is the adjoint. So only
`take`, `index_add` and `matmul` are needed, whatever the stride, dilation and groups.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from gradspec.ir.inference import Pair
from gradspec_reference.autodiff.rules import expanded, total
from gradspec_reference.emitter import Sym, emit
from gradspec_reference.lowering.shapes import (
    Size,
    arange,
    broadcast,
    flattened,
    product,
    quotient,
    reshaped,
    scattered,
    shape_of,
    zeros,
)
from gradspec_reference.lowering.tensors import Lowering, widened


@dataclass(frozen=True)
class Windows:
    """How windows slide over an NCHW image."""

    image: Sym
    """Only its shape matters."""
    result: Sym
    """It has one element for each window, in each plane."""
    kernel: Sequence[Size]
    stride: Pair
    padding: Pair
    dilation: Pair = (1, 1)

    def coordinates(self, axis: int) -> Sym:
        """Along the height (0) or the width (1) of the padded image, by offset and by window."""
        offsets = arange(self.kernel[axis], self.result) * self.dilation[axis]
        starts = arange(shape_of(self.result)[2 + axis], self.result) * self.stride[axis]
        return expanded(offsets, 1) + starts

    def table(self, rows: Sym, columns: Sym, width: Size) -> Sym:
        """Flat positions in a plane: one row for each offset, and one column for each window."""
        positions = expanded(rows * width, 1, 3) + expanded(columns, 0, 2)
        return reshaped(positions, [product(self.kernel), product(shape_of(self.result)[2:])])

    def _padded(self) -> tuple[list[Size], Sym]:
        """The shape of the padded image, and the positions in one of its planes."""
        batch, channels, *plane = shape_of(self.image)
        height, width = (size + 2 * pad for size, pad in zip(plane, self.padding, strict=True))
        positions = self.table(self.coordinates(0), self.coordinates(1), width)
        return [batch, channels, height, width], positions

    def gather(self) -> Sym:
        """The windows of the image, as [N, C, offsets, windows]."""
        shape, positions = self._padded()
        x = emit("pad", self.image, widths=tuple((pad, pad) for pad in (0, 0, *self.padding)))
        return emit("take", reshaped(x, [*shape[:2], product(shape[2:])]), positions, axis=2)

    def scatter(self, windows: Sym) -> Sym:
        """The adjoint of `gather`. `windows` need only have its elements in the same order."""
        shape, positions = self._padded()
        planes = zeros([*shape[:2], product(shape[2:])], windows)
        windows = reshaped(windows, [*shape[:2], *shape_of(positions)])
        x = reshaped(emit("index_add", planes, positions, windows, axis=2), shape)
        inside = tuple((pad, -pad or None, None) for pad in (0, 0, *self.padding))
        return emit("slice", x, slices=inside)


def _by_group(g: Sym, groups: int) -> Sym:
    """A convolution's cotangent, as [N, groups, filters, windows]."""
    batch, filters, *plane = shape_of(g)
    return reshaped(g, [batch, groups, quotient(filters, groups), product(plane)])


def _conv2d_grad_input(g: Sym, w: Sym, like: Sym, groups: int, **window: Pair) -> Sym:
    filters, *patch = shape_of(w)
    matrices = reshaped(w, [groups, quotient(filters, groups), product(patch)])
    windows = emit("permute_dims", matrices, axes=(0, 2, 1)) @ _by_group(g, groups)
    return Windows(like, g, patch[1:], **window).scatter(windows)


def _conv2d_grad_filter(g: Sym, x: Sym, like: Sym, groups: int, **window: Pair) -> Sym:
    shape, (batch, _, *plane) = shape_of(like), shape_of(g)
    windows = Windows(x, g, shape[2:], **window).gather()
    matrices = reshaped(windows, [batch, groups, product(shape[1:]), product(plane)])
    by_image = _by_group(g, groups) @ emit("permute_dims", matrices, axes=(0, 1, 3, 2))
    return reshaped(total(by_image, (0,), keepdims=False), shape)


def _avg_pool2d_grad(g: Sym, like: Sym, kernel: Pair, stride: Pair, padding: Pair) -> Sym:
    (batch, channels, *plane), count = shape_of(g), product(kernel)
    shares = broadcast(expanded(g / count, 2), [batch, channels, count, *plane])
    return Windows(like, g, kernel, stride, padding).scatter(shares)


def _max_pool2d_with_indices(x: Sym, **window: Any) -> list[Sym]:
    """Each index is a position in the flattened `x`."""
    pooled = emit("max_pool2d", x, **window)
    windows, (batch, channels, *plane) = Windows(x, pooled, **window), shape_of(x)
    # A place in the padding stands for the nearest element, which lies in the same window.
    rows, columns = (
        emit("clip", windows.coordinates(k) - pad, 0, plane[k] - 1, present=("min", "max"))
        for k, pad in enumerate(windows.padding)
    )
    starts = reshaped(arange(batch * channels, x) * product(plane), [batch, channels, 1, 1])
    positions = starts + windows.table(rows, columns, plane[1])
    best = emit("argmax", _pool_gather(x, positions), axis=2, keepdims=True)
    return [pooled, reshaped(emit("take_along_axis", positions, best, axis=2), shape_of(pooled))]


def _pool_gather(g: Sym, indices: Sym) -> Sym:
    return emit("take", flattened(g), indices, axis=0)


WINDOW_OPS: dict[str, Lowering] = {
    "conv2d_grad_input": widened(_conv2d_grad_input),
    "conv2d_grad_filter": widened(_conv2d_grad_filter),
    "avg_pool2d_grad": widened(_avg_pool2d_grad),
    "max_pool2d_with_indices": _max_pool2d_with_indices,
    "pool_scatter": widened(scattered),
    "pool_gather": _pool_gather,
}
