"""Arithmetic on shapes in which a size is a number where it is static, and a value elsewhere.

Each helper emits the static form of an op if it can, so static shapes stay static.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from gradspec import Type, Value
from gradspec_reference.emitter import Sym, emit

Size: TypeAlias = int | Sym


def size_of(x: Sym, axis: int) -> Size:
    static = x.type.shape[axis]
    return emit("dim", x, axis=axis) if static is None else static


def shape_of(x: Sym) -> list[Size]:
    return [size_of(x, axis) for axis in range(x.type.rank)]


def product(sizes: Iterable[Size]) -> Size:
    total: Size = 1
    for size in sizes:
        total = size if total == 1 else total * size
    return total


def larger(a: Size, b: Size) -> Size:
    return max(a, b) if isinstance(a, int) and isinstance(b, int) else emit("maximum", a, b)


def quotient(a: Size, b: int) -> Size:
    return a // b if isinstance(a, int) else emit("floor_divide", a, b)


def as_value(size: Size, near: Sym) -> Sym:
    """The size as an `i64` scalar. `near` is any value of the block that is being built."""
    return near.constant(size, "i64") if isinstance(size, int) else size


def arange(size: Size, near: Sym) -> Sym:
    bounds = [as_value(bound, near).value for bound in (0, size, 1)]
    result = Value(Type("i64", (size if isinstance(size, int) else None,)))
    return Sym(near.emitter, near.emitter.append("arange", bounds, [result])[0])


def _with_shape(name: str, x: Sym, shape: Sequence[Size]) -> Sym:
    static = tuple(size if isinstance(size, int) else None for size in shape)
    if sizes := [size for size in shape if isinstance(size, Sym)]:
        return emit(f"dynamic_{name}", x, *sizes, shape=static)
    return x if x.type.shape == static else emit(name, x, shape=static)


def reshaped(x: Sym, shape: Sequence[Size]) -> Sym:
    return _with_shape("reshape", x, shape)


def flattened(x: Sym) -> Sym:
    return x if x.type.rank == 1 else emit("reshape", x, shape=(-1,))


def broadcast(x: Sym, shape: Sequence[Size]) -> Sym:
    return _with_shape("broadcast_to", x, shape)


def zeros(shape: Sequence[Size], near: Sym) -> Sym:
    """Zeros in the dtype of `near`."""
    return _with_shape("full", near.constant(0), shape)


def sliced(x: Sym, axis: int, start: int | None, stop: int | None) -> Sym:
    whole = [(None, None, None)] * x.type.rank
    return emit("slice", x, slices=(*whole[:axis], (start, stop, None), *whole[axis + 1 :]))


def stretch(x: Sym, axis: int, start: Size, size: Size) -> Sym:
    """The `size` elements along the axis from `start` on."""
    if isinstance(start, int) and isinstance(size, int):
        return sliced(x, axis, start, start + size)
    return emit("take", x, arange(size, x) + start, axis=axis)


def padded(x: Sym, axis: int, before: int, after: int) -> Sym:
    widths = tuple((before, after) if k == axis else (0, 0) for k in range(x.type.rank))
    return emit("pad", x, widths=widths) if before or after else x


def resized(x: Sym, shape: Sequence[Size | None]) -> Sym:
    """`x`, cut short or filled up with zeros at the end of each axis. None leaves an axis alone."""
    for axis, (have, want) in enumerate(zip(x.type.shape, shape, strict=True)):
        if want is None:
            continue
        if have is None or isinstance(want, Sym):
            # Every index past the end takes the one zero that is added there.
            indices = emit("minimum", arange(want, x), size_of(x, axis))
            x = emit("take", padded(x, axis, 0, 1), indices, axis=axis)
        elif have > want:
            x = sliced(x, axis, None, want)
        else:
            x = padded(x, axis, 0, want - have)
    return x


def positions_in(x: Sym) -> Sym:
    """Each element's index in the flattened `x`."""
    shape = shape_of(x)
    return reshaped(arange(product(shape), x), shape)


def scattered(g: Sym, positions: Sym, like: Sym) -> Sym:
    """Zeros of the shape of `like`, with each element of `g` added at its flat position."""
    shape = shape_of(like)
    return reshaped(emit("index_add", zeros([product(shape)], g), positions, g, axis=0), shape)
