"""A function with a gradient rule of its own, as the op that a `PyLayer` becomes in a graph."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import paddle
from paddle.jit.dy2static.py_layer import StaticPyLayerContext

from gradspec import Block, Op, Value, Walker


def as_pylayer(walker: Walker, op: Op, *, closure: bool) -> list[Any]:
    """Lower a `custom_gradient`.

    With `closure`, the rule refers to the op's operands and results. Otherwise the forward saves
    those that the rule uses.
    """
    body, rule = op.regions
    seeded = [position for position, result in enumerate(op.results) if result.type.is_float]
    seed_args, other_args = rule.args[: len(seeded)], rule.args[len(seeded) :]
    ruling = Block(ops=rule.ops, results=rule.results)
    used = [v for v in ruling.captures() if v.literal is None and v not in seed_args]
    outer = {value: walker.values[value] for value in used if value not in other_args}

    def used_of(results_and_inputs: Sequence[Any]) -> list[Any]:
        known = outer | dict(zip(other_args, results_and_inputs, strict=True))
        return [known[value] for value in used]

    def forward(context: Any, *inputs: Any) -> list[Any]:
        _bind(walker, body, body.args, inputs)
        results = walker.block(Block(ops=body.ops, results=body.results))
        if used and not closure:
            context.save_for_backward(*used_of([*results, *inputs]))
        return results

    def backward(context: Any, *seeds: Any) -> list[Any]:
        _bind(walker, rule, seed_args, [seeds[position] for position in seeded])
        if closure:
            _bind(walker, rule, used, used_of(walker.get([*op.results, *op.operands])))
        elif used:
            _bind(walker, rule, used, context.saved_tensor())
        gradients = iter(walker.block(ruling))
        walker.values.update(outer)
        return [next(gradients) if x.type.is_float else None for x in op.operands]

    context = StaticPyLayerContext()
    results = paddle.static.nn.static_pylayer(
        partial(forward, context), walker.get(op.operands), partial(backward, context)
    )
    return list(paddle.utils.flatten(results))


def _bind(walker: Walker, block: Block, values: Sequence[Value], natives: Sequence[Any]) -> None:
    """A `PyLayer` gets its caller's own tensors, so one that is flagged or asked for is copied."""
    requests = (op for op in block.walk() if walker.signatures[op.name].requests_gradient)
    requested = {value for op in requests for value in op.operands}
    for value, native in zip(values, natives, strict=True):
        if value.type.is_float and (value in requested or value.stop_gradient is not None):
            native = paddle.assign(native)
            native.stop_gradient = False  # What was saved comes back stopped.
        walker.bind(value, native)
