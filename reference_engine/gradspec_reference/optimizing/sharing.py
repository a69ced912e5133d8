"""Passes that compute a value once: in a step, or for all steps."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace

from gradspec import Block, Op, Value
from gradspec_reference.dialect import SIGNATURES
from gradspec_reference.passes.plan import Plan

_COPIES = ("identity", "stop_gradient")
_DIFFER_EACH_TIME = ("read_state", "read", "assign", "dropout_mask", "all_sum")
_ARRANGE = ("arange", "full", "permute_dims", "concat", "stack", "to_device")
_LARGEST_FOLDED = 2**16


def share_equal_values(plan: Plan) -> None:
    """Drop each op that copies a value, or that repeats an earlier op of its block.

    Nothing is shared between blocks, so no value of a `recompute` comes to outlive it.
    """
    same: dict[Value, Value] = {}

    def shared(block: Block) -> Block:
        ops: list[Op] = []
        earlier: dict[Hashable, Op] = {}
        for op in block.ops:
            if op.regions or not same.keys().isdisjoint(op.operands):
                operands = tuple(same.get(value, value) for value in op.operands)
                op = replace(op, operands=operands, regions=tuple(map(shared, op.regions)))
            if op.name in _COPIES and op.operands[0].type == op.result.type:
                same[op.result] = op.operands[0]
            elif _is_function(op) and (first := earlier.setdefault(_key(op), op)) is not op:
                same.update(zip(op.results, first.results, strict=True))
            else:
                ops.append(op)
        return Block(block.args, tuple(ops), tuple(same.get(v, v) for v in block.results))

    plan.set_body(shared(plan.program.body))


def _is_function(op: Op) -> bool:
    """Whether it gives one tensor, which its operands and attributes decide."""
    gives_tensor = len(op.results) == 1 and op.result.type.kind == "tensor"
    return gives_tensor and not op.regions and op.name not in _DIFFER_EACH_TIME


def _key(op: Op) -> Hashable:
    attrs = op.attrs["value"].tobytes() if op.name == "constant" else repr(op.attrs)
    return op.name, op.operands, op.result.type, attrs


def fold_constants(plan: Plan) -> None:
    """Mark the ops on constants alone, which the executor then runs once, as it prepares them."""
    constants: set[Value] = set()
    for op in plan.program.walk():
        if SIGNATURES[op.name].constant:
            constants.add(op.result)
        elif constants.issuperset(op.operands) and _is_foldable(op):
            constants.add(op.result)
            plan.folded.add(op)


def _is_foldable(op: Op) -> bool:
    """It may stand in a branch that never runs, so it must be small and unable to raise."""
    signature = SIGNATURES[op.name]
    if not (signature.elementwise or signature.view or op.name in _ARRANGE):
        return False
    if op.name in ("floor_divide", "remainder", "pow") and not op.result.type.is_float:
        divisor = op.operands[1].literal
        if not (isinstance(divisor, int) and divisor > 0):
            return False
    size = op.result.type.size
    return size is not None and size <= _LARGEST_FOLDED
