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

KEEPS_ZERO = {
    **dict.fromkeys(["add", "subtract", "negative", "sum", "sin", "tanh", "identity"], all),
    "multiply": any,
}
"""Some ops that give zero if all of their operands are zero, or if any is."""


def is_left_open(program: Program) -> bool:
    tests = _depends_on_what_rules_save, _differentiates_a_used_result, _ignores_its_seeds
    return any(test(program) for test in tests)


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


def _ignores_its_seeds(program: Program) -> bool:
    """Whether a custom rule may answer zero seeds with something else. A tape might not ask it."""
    for op in (op for op in program.walk() if op.name == "custom_gradient"):
        rule, zeros = op.regions[1], set(RuleArguments.of(op).seeds)
        for inner in rule.ops:
            keeps = KEEPS_ZERO.get(inner.name)
            if keeps and keeps(operand in zeros for operand in inner.operands):
                zeros.add(inner.result)
        if not zeros.issuperset(rule.results):
            return True
    return False
