"""Kernels of the ops on state, readers, arrays, stacks and rows, and of those that make tensors."""

from __future__ import annotations

from functools import partial
from typing import Any

import torch
from torch import Tensor

from gradspec import EndOfData, Op
from gradspec.ir.inference import range_size
from gradspec_reference.runtime.containers import Cell, Elements, Rows, Stack, accumulate, frames
from gradspec_reference.runtime.context import Context, Kernel
from gradspec_reference.runtime.device import (
    HOST,
    TORCH_DTYPES,
    host_scalar,
    scalar_to_device,
    to_tensor,
)
from gradspec_reference.runtime.tensor_kernels import Function, flat_along


def _assign(cell: Cell, value: Tensor) -> Tensor:
    if value.shape != cell.tensor.shape:
        raise ValueError(f"cannot assign shape {list(value.shape)} to {list(cell.tensor.shape)}")
    cell.tensor = value
    return value


def _position(array: Elements, i: Tensor, *, appending: bool = False) -> int:
    index = int(i)
    if not 0 <= index < array.count + appending:
        raise IndexError(f"index {index} is out of range for an array of {array.count}")
    return index


def _entry_read(array: Elements | None, i: Tensor, like: Tensor) -> Tensor:
    return _or_zeros(array.current().get(int(i)) if array else None, like)


def _restack(array: Elements | None, like: Tensor) -> Tensor:
    stacked = torch.zeros_like(like)
    for index, tensor in array.current().items() if array else ():
        stacked[index] = tensor
    return stacked


def _or_zeros(value: Tensor | None, like: Tensor) -> Tensor:
    return torch.zeros_like(like) if value is None else value


def _to_dense(rows: Rows | None, like: Tensor) -> Tensor:
    dense = like.new_zeros(like.shape)
    return dense.index_add_(0, *rows.joined()) if rows else dense


CONTAINERS: dict[str, Function] = {
    "read_state": lambda cell: cell.tensor,
    "assign": _assign,
    "array": lambda element: Elements({}),
    "array_write": lambda a, i, v: a.updated(_position(a, i, appending=True), v),
    "array_read": lambda a, i: a.current()[_position(a, i)],
    "array_length": lambda a: host_scalar(a.count),
    "array_entry": lambda g, i: Elements({int(i): g}),
    "array_entry_read": _entry_read,
    "array_erase": lambda a, i: a and a.updated(int(i), None),
    "array_unstack": lambda g: Elements({index: g[index] for index in range(len(g))}),
    "array_restack": _restack,
    "tuple_push": lambda *stack_and_frame: stack_and_frame,
    "tuple_depth": lambda stack: host_scalar(sum(1 for _ in frames(stack))),
    "accumulate": accumulate,
    "or_zeros": _or_zeros,
    "rows": lambda g, indices, like: Rows((flat_along(g, indices.long(), like, 0),)),
    "to_dense": _to_dense,
}


def _constant(op: Op, context: Context) -> Function:
    return lambda: to_tensor(op.attrs["value"], context.home(op.result.type))


def _zero(op: Op, context: Context) -> Function:
    type = op.result.type
    if type.kind != "tensor":
        return lambda: None
    zero = torch.zeros((), dtype=TORCH_DTYPES[type.dtype], device=context.device)
    return lambda: zero.expand([size or 0 for size in type.shape])


def _arange(op: Op, context: Context) -> Function:
    type = op.result.type

    def kernel(*bounds: Tensor) -> Tensor:
        start, stop, step = (bound.item() for bound in bounds)
        # A static size comes from the literals as written; rounded bounds could give one more.
        size = type.size if type.size is not None else range_size(start, stop, step)
        steps = torch.arange(
            size, dtype=torch.float64 if type.is_float else torch.int64, device=HOST
        )
        return (start + steps * step).to(TORCH_DTYPES[type.dtype]).to(context.device)

    return kernel


def _array_stack(op: Op, context: Context) -> Function:
    type = op.result.type

    def kernel(array: Elements) -> Tensor:
        if entries := array.current():
            return torch.stack([entries[index] for index in range(array.count)])
        shape = [size or 0 for size in type.shape]
        return torch.zeros(shape, dtype=TORCH_DTYPES[type.dtype], device=context.device)

    return kernel


def _tuple_pop(op: Op, context: Context) -> Function:
    absent = (None,) * len(op.results)

    def kernel(stack: Stack) -> Any:
        return stack or absent

    return kernel if len(absent) > 1 else lambda stack: kernel(stack)[0]


def _read(op: Op, context: Context) -> Function:
    name = op.attrs["reader"]

    def kernel() -> Tensor:
        batch = next(context.readers[name], None)
        if batch is None:
            raise EndOfData(f"the reader '{name}' has no batch left")
        return batch

    return kernel


def _descend(op: Op, context: Context) -> Function:
    in_place = op in context.plan.in_place

    def kernel(cell: Cell, direction: Tensor | Rows | None, rate: Tensor) -> None:
        if isinstance(direction, Tensor):
            out = cell.tensor if in_place else None
            cell.tensor = torch.addcmul(cell.tensor, direction, rate, value=-1, out=out)
        elif direction:
            indices, values = direction.joined()
            table = cell.tensor if in_place else cell.tensor.clone()
            cell.tensor = table.index_add_(0, indices, values * rate, alpha=-1)

    return kernel


PREPARED: dict[str, Kernel] = {
    "constant": _constant,
    "zero": _zero,
    "arange": _arange,
    "array_stack": _array_stack,
    "tuple_pop": _tuple_pop,
    "read": _read,
    "descend": _descend,
    "to_device": lambda op, context: partial(scalar_to_device, device=context.device),
}
"""The kernels that need more than their operands and attributes."""
