"""Recognises the programs whose results the spec leaves to the engine."""

from __future__ import annotations

from gradspec.analysis.paths import (
    crossings,
    gradient_edges,
    interior_values,
    reachable,
    requests_in,
)
from gradspec.ir.graph import Op, Value
from gradspec.ir.program import Program
from gradspec.ir.requests import GradientRequest
from gradspec.ir.transforms import RuleArguments


def is_left_open(program: Program) -> bool:
    return _depends_on_what_rules_save(program) or _differentiates_a_used_result(program)


def _depends_on_what_rules_save(program: Program) -> bool:
    """Whether a result depends on which forward values an engine's gradient rules use.

    It does where a gradient's own gradient is taken, or cut, between the first one's `x` and `y`;
    and it decides whether the second one needs the rule that `opaque` lacks.
    """
    interiors: dict[Op, set[Value]] = {}
    for op, scope in requests_in(program):
        request, edges = GradientRequest.of(op), list(gradient_edges(scope, program.signatures))
        upstream = reachable(request.targets, ((b, a) for a, b in edges), lambda value: True)
        for earlier, interior in interiors.items():
            if not upstream.isdisjoint(earlier.results) and (
                "opaque" in program.features or interior & {*request.wrt, *request.no_grad}
            ):
                return True
        interiors[op] = interior_values(scope, request, program.signatures)
    return False


def _differentiates_a_used_result(program: Program) -> bool:
    """Whether a higher order crosses a custom rule that reads a result of its function."""
    if "grad_through_rule" not in program.features:
        return False
    for op in (op for crossing in crossings(program).values() for op in crossing.rules):
        rule = op.regions[1]
        used = {*rule.results, *(value for inner in rule.ops for value in inner.uses())}
        if not used.isdisjoint(RuleArguments.of(op).results):
            return True
    return False
