"""Which values get a cotangent: those on an uncut path from a requested value to a target.

It is decided once per request, for the top level and all regions alike, before any rule is
looked up. So an op with no rule is an error only if it is on such a path.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from gradspec import Op, Type, Value
from gradspec.analysis.paths import between, gradient_edges
from gradspec.ir.graph import walk
from gradspec_reference.dialect import SIGNATURES, StackType
from gradspec_reference.flow import Slots, stack_slots


@dataclass
class Activity:
    values: set[Value]
    slots: Slots
    _stacks: dict[Type, tuple[list[int], StackType]] = field(default_factory=dict)

    def __contains__(self, value: Value) -> bool:
        if value.type.kind == "stack":
            return bool(self.active_slots(value.type))
        return value in self.values

    def active_slots(self, stack: Type) -> list[int]:
        return self._stack(stack)[0]

    def cotangent_type(self, type: Type) -> Type:
        if type.kind == "stack":
            return self._stack(type)[1]
        return type if type.kind == "array" else type.tensor

    def _stack(self, stack: Type) -> tuple[list[int], StackType]:
        if stack not in self._stacks:
            edges = self.slots.get(stack, [])
            active = [k for k, edge in enumerate(edges) if all(end in self for end in edge)]
            slots = tuple(self.cotangent_type(edges[k][0].type) for k in active)
            self._stacks[stack] = active, StackType(slots=slots)
        return self._stacks[stack]


def analyse_activity(
    scope: list[Op], sources: Iterable[Value], targets: Iterable[Value], cut: Collection[Value]
) -> Activity:
    """`scope` leaves out the ops that enclose the request, so no path enters through their
    carries or shards: those count as independent inputs."""
    slots = stack_slots(walk(scope))
    saved = (edge for edges in slots.values() for edge in edges if edge[0].type.is_float)
    edges = [*gradient_edges(scope, SIGNATURES), *saved]
    values = between(sources, targets, edges, lambda v: not v.stop_gradient and v not in cut)
    return Activity(values, slots)
