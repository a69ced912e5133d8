"""Runs a `recompute` block again, when its backward asks for the values that it saved.

In place of a stack, the block gives a function that makes it. That holds what the block captured,
and what its reads of state and its draws of masks gave, in the order in which they ran. In the
second run those ops give the same again, and a write does nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from gradspec import Op
from gradspec_reference.runtime.context import Context, Kernel, Performer
from gradspec_reference.runtime.tensor_kernels import Function


def _recompute(op: Op, context: Context) -> Function:
    deferred = [k for k, result in enumerate(op.results) if result.type in context.plan.deferred]

    def run(body: Function, captures: Sequence[Any], perform: Performer) -> list[Any]:
        outer, context.perform = context.perform, perform
        try:
            return list(body(*captures))
        finally:
            context.perform = outer

    def kernel(regions: Sequence[Function], operands: list[Any], *captures: Any) -> list[Any]:
        (body,), outer = regions, context.perform
        answers: list[Any] = []

        def record(effect: Callable[[], Any]) -> Any:
            answers.append(outer(effect))  # An enclosing block may be in its own second run.
            return answers[-1]

        def replay(position: int) -> Any:
            remaining = iter(answers)
            return run(body, captures, lambda effect: next(remaining))[position]

        results = run(body, captures, record)
        for position in deferred:
            results[position] = partial(replay, position)
        return results

    return kernel


def _observing(kernel: Kernel, op: Op, context: Context) -> Function:
    observe = kernel(op, context)
    if op not in context.plan.replayed:
        return observe
    return lambda *operands: context.perform(partial(observe, *operands))


def _writing(kernel: Kernel, op: Op, context: Context) -> Function:
    write = kernel(op, context)
    if op not in context.plan.replayed:
        return write

    def write_once(cell: Any, value: Any, *rest: Any) -> Any:
        def effect() -> None:  # It gives nothing, so that the value is not kept.
            write(cell, value, *rest)

        context.perform(effect)
        return value

    return write_once


def _popping(kernel: Kernel, op: Op, context: Context) -> Function:
    pop = kernel(op, context)
    if op.operands[0].type not in context.plan.deferred:
        return pop
    return lambda make: pop(make and make())


_WRAPPERS = {
    **dict.fromkeys(("read_state", "dropout_mask"), _observing),
    **dict.fromkeys(("assign", "descend"), _writing),
    "tuple_pop": _popping,
}


def with_recomputation(kernels: Mapping[str, Kernel]) -> dict[str, Kernel]:
    wrapped = {name: partial(wrapper, kernels[name]) for name, wrapper in _WRAPPERS.items()}
    return {**kernels, **wrapped, "recompute": _recompute}
