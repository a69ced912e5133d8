"""Faults in what gets a backward, and in what a gradient op asks for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from gradspec import Block, GradientRequest, NoGradient, Op, Value
from gradspec.ir.control import loop_carries
from gradspec.ir.graph import walk
from gradspec.ir.requests import with_request
from gradspec_backends.faulty.fault import (
    LOOPS,
    REQUESTS,
    Function,
    Injection,
    activity,
    around,
    around_kernel,
    faults_of,
    misreading,
    rule,
)
from gradspec_reference.autodiff.activity import Activity
from gradspec_reference.autodiff.requests import Differentiator, Preceding
from gradspec_reference.autodiff.rules import same
from gradspec_reference.autodiff.sweep import Sweep
from gradspec_reference.runtime.containers import Elements

fault = faults_of("autodiff")

Analysis = Callable[..., Activity]


def _from_stopped_inputs_too(
    right: Analysis, preceding: list[Op], sources: Iterable[Value], *rest: object
) -> Activity:
    inputs = Block(ops=tuple(preceding)).captures()
    stopped = {value for value in inputs if value.stop_gradient}
    users = (op for op in walk(preceding) if not stopped.isdisjoint(op.operands) and not op.regions)
    active = right(preceding, [*sources, *(v for op in users for v in op.results)], *rest)
    active.values |= stopped.difference(sources)
    return active


def cutting(victims: Callable[[Op, Activity], Iterable[Value]]) -> Injection:
    """An analysis that also cuts the values which `victims` picks, given the right answer."""

    def wrong(
        right: Analysis,
        preceding: list[Op],
        sources: Iterable[Value],
        targets: Iterable[Value],
        cut: set[Value],
    ) -> Activity:
        active = right(preceding, sources, targets, cut)
        more = {value for op in walk(preceding) for value in victims(op, active)}
        return right(preceding, sources, targets, cut | more.difference(sources))

    return activity(wrong)


def carries_that_start_inactive(op: Op, active: Activity) -> Iterator[Value]:
    if op.name in LOOPS:
        yield from (arg for initial, arg, _, _ in loop_carries(op) if initial not in active)


def _results_that_one_branch_stops(op: Op, active: Activity) -> Iterator[Value]:
    if op.name == "if":
        stopping = {inner.result for inner in walk([op]) if inner.name == "stop_gradient"}
        for k, result in enumerate(op.results):
            yields = [branch.results[k] for branch in op.regions]
            if any(value in stopping or value.stop_gradient for value in yields):
                yield result


def rules_before_pruning(right: Function, sweep: Sweep, op: Op) -> object:
    for inner in walk([op]):
        if inner.name in ("opaque", "target_assign"):
            raise NoGradient(f"{inner.name} has no gradient rule")
    return right(sweep, op)


def _seeing_blocks(count: int) -> Injection:
    return around(
        "requests", REQUESTS, lambda right, r, op, preceding: right(r, op, preceding[-count:])
    )


def _partial_derivatives(
    right: Function, differentiator: Differentiator, op: Op, preceding: Preceding
) -> list[Op]:
    request, ops = GradientRequest.of(op), []
    for value, result in zip(request.wrt, op.results, strict=True):
        others = tuple(other for other in request.wrt if other is not value)
        alone = request._replace(wrt=(value,), no_grad=request.no_grad + others)
        ops += right(differentiator, replace(with_request(op, alone), results=(result,)), preceding)
    return ops


def _keeping_no_grad(request: GradientRequest, differentiator: Differentiator) -> GradientRequest:
    differentiator.frozen.update(request.no_grad)
    return request


def _without_inner_parameters(
    request: GradientRequest, differentiator: Differentiator
) -> GradientRequest:
    inner = {state.handle for state in differentiator.states.values() if state.declared_in}
    return request._replace(wrt=tuple(value for value in request.wrt if value not in inner))


def _first_read_wins(right: Function, op: Op, a: object, b: object) -> object:
    if isinstance(a, Elements) and isinstance(b, Elements):
        earlier = dict(a.current())
        return Elements(b.current() | earlier)
    return right(a, b)


FAULTS = [
    fault(
        "backward_for_stopped_inputs",
        "An op whose inputs all stop gradients still gets a backward.",
        "prune.path prune.propagation",
        activity(_from_stopped_inputs_too),
    ),
    fault(
        "grad_sees_own_block",
        "A `grad` in a region does not reach the ops of enclosing blocks.",
        "grad.in-region",
        _seeing_blocks(1),
    ),
    fault(
        "grad_sees_parent_block",
        "A `grad` in a region reaches its parent block, and none further out.",
        "grad.in-region",
        _seeing_blocks(2),
    ),
    fault(
        "parallel_do_needs_every_rule",
        "Inside `parallel_do`, rules are looked up before pruning.",
        "prune.before-rules",
        around("structural_rules", ["parallel_do"], rules_before_pruning),
    ),
    fault(
        "branch_needs_every_rule",
        "Inside an `if`, rules are looked up before pruning.",
        "prune.before-rules",
        around("structural_rules", ["if"], rules_before_pruning),
    ),
    fault(
        "missing_rule_gives_zero",
        "A needed op with no gradient rule gives zeros, and no error.",
        "prune.missing-rule",
        rule("opaque", lambda g, out, x: g.zeros()),
    ),
    fault(
        "carry_activity_not_iterated",
        "A carry that starts as a constant is taken to be one on every trip.",
        "prune.per-result loop.gradient",
        cutting(carries_that_start_inactive),
    ),
    fault(
        "one_branch_stops_both",
        "A result that one branch stops is stopped for both.",
        "prune.per-result",
        cutting(_results_that_one_branch_stops),
    ),
    fault(
        "no_grad_ignored",
        "`no_grad` cuts nothing.",
        "prune.no-grad",
        misreading(lambda request, differentiator: request._replace(no_grad=())),
    ),
    fault(
        "no_grad_persists",
        "`no_grad` cuts its values for later calls too.",
        "prune.no-grad",
        misreading(_keeping_no_grad),
    ),
    fault(
        "seeds_ignored",
        "Every target is seeded with ones.",
        "grad.seeds",
        misreading(lambda request, differentiator: request._replace(seeds=()), ["grad"]),
    ),
    fault(
        "requested_values_cut_paths",
        "`grad` leaves out the paths through the other values that it requests.",
        "grad.total",
        around("requests", ["grad"], _partial_derivatives),
    ),
    fault(
        "inner_parameter_not_trained",
        "`minimize` misses the parameters that are declared inside regions.",
        "state.persistence optimizer.selection",
        misreading(_without_inner_parameters, ["minimize"]),
    ),
    fault(
        "saved_values_are_constants",
        "What a region saves has no gradient, so higher orders through it lose terms.",
        "grad.higher-order",
        around("structural_rules", ["tuple_pop"], lambda right, sweep, op: []),
    ),
    fault(
        "overwritten_slot_keeps_gradient",
        "A write does not take over its array slot's gradient from the value that it replaces.",
        "array.gradient",
        rule("array_write", same),
    ),
    fault(
        "array_reads_do_not_add",
        "Of several reads of one array slot, only one passes its gradient.",
        "array.gradient",
        around_kernel(["accumulate"], _first_read_wins),
    ),
]
