"""Splits the ops that hide state, a choice or a random draw, so their gradients can see it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TypeAlias

from gradspec import Block, Op, Type, Value
from gradspec_reference.emitter import Emitter, rewritten

Expansion: TypeAlias = Callable[[Emitter, Op], None]


def _batch_norm(out: Emitter, op: Op) -> None:
    x, mean, var, *affine = op.operands
    stored = [out.infer("stop_gradient", *out.infer("read_state", s))[0] for s in (mean, var)]
    attrs = dict(op.attrs)
    shared = {key: attrs.pop(key) for key in ("present", "eps")}
    if not attrs.pop("training"):
        out.append("normalize_with", [x, *stored, *affine], op.results, **shared)
        return
    out.append(
        "normalize_batch", [x, *affine], op.results, **shared, skip_single=attrs["skip_single"]
    )
    moved = out.infer("move_statistics", x, *stored, **attrs)
    for state, value in zip((mean, var), moved, strict=True):
        out.infer("assign", state, value)


def _max_pool2d(out: Emitter, op: Op) -> None:
    indices = Value(Type("i64", op.result.type.shape))
    out.append("max_pool2d_with_indices", op.operands, [op.result, indices], **op.attrs)


def _dropout(out: Emitter, op: Op) -> None:
    rate = op.attrs["rate"] if op.attrs["training"] else 0.0
    mask = out.infer("dropout_mask", *op.operands, rate=rate)
    out.append("dropout_with_mask", [*op.operands, *mask], op.results, rate=rate)


EXPANSIONS: dict[str, Expansion] = {
    "batch_norm": _batch_norm,
    "max_pool2d": _max_pool2d,
    "dropout": _dropout,
}

COUNTED_AS = {
    "normalize_batch": "batch_norm",
    "normalize_with": "batch_norm",
    "max_pool2d_with_indices": "max_pool2d",
    "dropout_with_mask": "dropout",
}
"""The language op whose backward is that of an expansion's differentiable op."""


def expand(block: Block, expansions: Mapping[str, Expansion]) -> Block:
    def expanded(op: Op) -> list[Op]:
        if op.name not in expansions:
            return [op]
        out = Emitter(op.line)
        expansions[op.name](out, op)
        return out.ops

    return rewritten(block, expanded)
