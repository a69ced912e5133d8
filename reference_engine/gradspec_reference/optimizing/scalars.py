"""Counters, indices and predicates as Python's numbers, on which arithmetic is much quicker.

An integer or boolean scalar on the host may then be a number or a tensor at run time. Whatever
reads it with `int` or `if` takes both, and any other op gets it through `as_tensor`.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from gradspec import Block, Op, Value
from gradspec.analysis.paths import reachable
from gradspec_reference.emitter import Emitter, rewritten
from gradspec_reference.flow import move_edges, moves
from gradspec_reference.passes.placement import fits_host, is_read_by_host, scalars_on_device
from gradspec_reference.passes.plan import Plan
from gradspec_reference.runtime.context import Context, Kernel, plain
from gradspec_reference.runtime.device import HOST, TORCH_DTYPES
from gradspec_reference.runtime.tensor_kernels import Function

_OPERATORS: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "floor_divide": operator.floordiv,
    "remainder": operator.mod,
    "equal": operator.eq,
    "not_equal": operator.ne,
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
    "logical_and": operator.and_,
    "logical_or": operator.or_,
}


def count_in_python(plan: Plan) -> None:
    ops = list(plan.program.walk())
    on_device = set() if plan.on_host else scalars_on_device(ops)
    counting = {
        op
        for op in ops
        if op.name in _OPERATORS
        and all(fits_host(x.type) and x not in on_device for x in op.operands)
    }
    indices = [op.regions[0].args[0] for op in ops if op.name == "for"]
    made = [*indices, *(op.result for op in counting)]
    if not made:
        return
    plan.numbers = reachable(made, move_edges(ops), lambda value: True)
    constants = {op.result: op.attrs["value"] for op in ops if op.name == "constant"}

    def as_number(out: Emitter, x: Value) -> Value:
        if x not in constants:
            return x
        return out.append("number", (), [Value(x.type)], value=int(constants[x]))[0]

    def as_tensor(out: Emitter, x: Value) -> Value:
        return out.emit("as_tensor", x) if x in plan.numbers else x

    def yielding_tensors(block: Block) -> Block:
        out = Emitter()
        results = tuple(as_tensor(out, value) for value in block.results)
        return Block(block.args, (*block.ops, *out.ops), results)

    def counted(op: Op) -> list[Op]:
        out = Emitter(op.line)
        if op in counting:
            out.append("count", [as_number(out, x) for x in op.operands], op.results, of=op.name)
        elif op.name == "parallel_do":
            out.insert(replace(op, regions=tuple(map(yielding_tensors, op.regions))))
        elif moves(op) or plan.numbers.isdisjoint(op.operands):
            out.insert(op)
        elif op.name == "take" and op.operands[1] in plan.numbers:
            out.insert(replace(op, name="select"))
        else:
            # The host reads the bounds of `arange` too, but with `item`, which a number lacks.
            operands = [
                x if is_read_by_host(op, k) and op.name != "arange" else as_tensor(out, x)
                for k, x in enumerate(op.operands)
            ]
            out.insert(replace(op, operands=tuple(operands)))
        return out.ops

    plan.set_body(yielding_tensors(rewritten(plan.program.body, counted)))


def _count(op: Op, context: Context) -> Function:
    function, dtype = _OPERATORS[op.attrs["of"]], op.result.type.dtype
    if dtype == "bool":
        return lambda a, b: function(int(a), int(b))
    lowest = torch.iinfo(TORCH_DTYPES[dtype]).min
    span = -2 * lowest
    return lambda a, b: (function(int(a), int(b)) - lowest) % span + lowest  # It wraps around.


def _as_tensor(op: Op, context: Context) -> Function:
    dtype = TORCH_DTYPES[op.result.type.dtype]
    return lambda x: x if isinstance(x, Tensor) else torch.full((), x, dtype=dtype, device=HOST)


def _select(x: Tensor, index: Any, axis: int) -> Tensor:
    if index < 0:  # torch would count from the end, which `take` does not.
        raise IndexError(f"index {int(index)} is out of range")
    return x.select(axis, int(index))


KERNELS: dict[str, Kernel] = {
    "number": plain(lambda value: value),
    "count": _count,
    "as_tensor": _as_tensor,
    "select": plain(_select),
}
