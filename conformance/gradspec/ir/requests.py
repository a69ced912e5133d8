"""What a gradient op asks for."""

from __future__ import annotations

from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from gradspec.ir.checks import require, require_types, types_of
from gradspec.ir.graph import Op, Value


class GradientRequest(NamedTuple):
    """The operands of `grad`, `append_backward`, `minimize` or `jvp`, by role.

    def lower_grad(self, op):
        request = GradientRequest.of(op)
        return engine.gradients(self.get(request.targets), self.get(request.wrt))
    """

    targets: tuple[Value, ...]
    seeds: tuple[Value, ...]
    """One per target and of its type, or none at all, which means ones. For `jvp` they are the
    tangents: one for each of `wrt`, and of its type."""
    wrt: tuple[Value, ...]
    """Values or state handles: those listed, the top-level leaves, or the parameters."""
    no_grad: tuple[Value, ...]
    learning_rate: tuple[Value, ...] = ()
    """One rank 0 value, for `minimize`."""

    @classmethod
    def of(cls, op: Op) -> GradientRequest:
        operands = iter(op.operands)
        return cls(*(tuple(islice(operands, size)) for size in op.attrs["groups"]))


def with_request(op: Op, request: GradientRequest) -> Op:
    """The op with the request's values as its operands: the inverse of `GradientRequest.of`."""
    operands = tuple(value for group in request for value in group)
    return replace(op, operands=operands, attrs={**op.attrs, "groups": tuple(map(len, request))})


def gradient_results(request: GradientRequest, forward_mode: bool = False) -> tuple[Value, ...]:
    """New values for the gradients. A request with a learning rate applies them, and gives none."""
    if request.learning_rate:
        return ()
    return tuple(
        Value(value.type.tensor) for value in (request.targets if forward_mode else request.wrt)
    )


def check_request(op: Op, forward_mode: bool = False) -> None:
    require(sum(op.attrs["groups"]) == len(op.operands), "has groups that miss its operands")
    request = GradientRequest.of(op)
    if request.seeds or forward_mode:
        seeded = request.wrt if forward_mode else request.targets
        require_types(request.seeds, [value.type.tensor for value in seeded], "seeds")
    require_types(op.results, types_of(gradient_results(request, forward_mode)), "results")
