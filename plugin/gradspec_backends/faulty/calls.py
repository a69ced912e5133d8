"""Faults in calls, recomputation and custom gradients."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import torch

from gradspec import Op, Value
from gradspec.ir.graph import walk
from gradspec_backends.faulty.autodiff import Analysis, rules_before_pruning
from gradspec_backends.faulty.fault import (
    LOOPS,
    Function,
    Injection,
    activity,
    around,
    around_kernel,
    faults_of,
    miscompiling,
    passes,
)
from gradspec_backends.faulty.regions import stopping_yields
from gradspec_reference.autodiff.activity import Activity
from gradspec_reference.autodiff.transforms import without_rules
from gradspec_reference.emitter import Emitter, substituted
from gradspec_reference.engine import Engine
from gradspec_reference.passes.plan import Plan
from gradspec_reference.passes.recomputation import defer_saved_values

fault = faults_of("calls, recomputation and custom gradients")


def _source_name(call: Op) -> str:
    """The name of the `def`, for a call and for its backward alike."""
    name: str = call.attrs["function"]
    return name.partition(".")[0].removesuffix("_grad")


def _one_stack_per_function(engine: Engine) -> Engine:
    latest: dict[tuple[str, Any], Any] = {}

    def slot(op: Op, stack: Value) -> tuple[str, Any]:
        return _source_name(op), getattr(stack.type, "slots", None)

    def call(right: Function, op: Op, regions: Any, operands: list[Any], *captures: Any) -> Any:
        for position, value in enumerate(op.operands):
            if value.type.kind == "stack":
                operands[position] = latest.get(slot(op, value), operands[position])
        results = right(regions, operands, *captures)
        for value, result in zip(op.results, results, strict=True):
            if value.type.kind == "stack":
                latest[slot(op, value)] = result
        return results

    return around_kernel(["call"], call)(engine)


def _paths_of_first_call(
    right: Analysis,
    scope: list[Op],
    sources: Iterable[Value],
    targets: Iterable[Value],
    cut: set[Value],
) -> Activity:
    active = right(scope, sources, targets, cut)
    first: dict[str, Op] = {}
    lost: set[Value] = set()
    for call in (op for op in walk(scope) if op.name == "call"):
        model = first.setdefault(call.attrs["function"], call)
        pairs = zip(model.regions[0].args, call.regions[0].args, strict=False)
        lost.update(own for traced, own in pairs if traced not in active)
    return right(scope, sources, targets, cut | lost)


def _captures_of_first_call(engine: Engine) -> Engine:
    def reuse_captures(plan: Plan) -> None:
        first: dict[tuple[Any, ...], list[Value]] = {}
        ops = []
        for op in plan.program.body.ops:
            if op.name != "call":
                ops.append(op)
                continue
            own = op.captures()
            traced = first.setdefault((_source_name(op), *(value.type for value in own)), own)
            body = substituted(op.regions[0], dict(zip(own, traced, strict=True)))
            ops.append(replace(op, regions=(body,)))
        plan.set_body(replace(plan.program.body, ops=tuple(ops)))

    return replace(engine, passes=[reuse_captures, *engine.passes])


def _operands_for_arguments(out: Emitter, op: Op) -> Op:
    (body,) = op.regions
    operands = dict(zip(body.args, op.operands, strict=True))
    return replace(op, operands=(), regions=(substituted(replace(body, args=()), operands),))


def _restoring_generator(right: Function, op: Op, *arguments: Any) -> Any:
    with torch.random.fork_rng(devices=[]):
        return right(*arguments)


def _running_again(*names: str) -> Injection:
    """The second run of a `recompute` performs the named ops, and does not replay them."""

    def forget(plan: Plan) -> None:
        plan.replayed = {op for op in plan.replayed if op.name not in names}

    return passes(defer_saved_values, defer_saved_values, forget)


def _rules_dropped_in(*names: str) -> Injection:
    return miscompiling(
        names, lambda out, op: replace(op, regions=tuple(map(without_rules, op.regions)))
    )


def _stopping_unused_arguments(out: Emitter, op: Op) -> Op:
    body = op.regions[0]
    used = {*body.results, *(value for inner in body.ops for value in inner.uses())}
    pairs = zip(op.operands, body.args, strict=True)
    operands = (x if argument in used else out.emit("stop_gradient", x) for x, argument in pairs)
    return replace(op, operands=tuple(operands))


FAULTS = [
    fault(
        "calls_share_saved_values",
        "The backward of every call of a function reads what its last call saved.",
        "call.saved-values",
        _one_stack_per_function,
    ),
    fault(
        "first_call_decides_paths",
        "An argument that needs no gradient in a function's first call gets none in the others.",
        "call.paths",
        activity(_paths_of_first_call),
    ),
    fault(
        "first_call_decides_captures",
        "A trace is reused for a function of the same name that captures other values.",
        "call.value",
        _captures_of_first_call,
    ),
    fault(
        "call_needs_every_rule",
        "Inside a call, rules are looked up before pruning.",
        "call.paths",
        around("structural_rules", ["call"], rules_before_pruning),
    ),
    fault(
        "arguments_are_their_operands",
        "A call is inlined, so a `grad` inside it confuses arguments that are one value.",
        "call.grad-inside",
        miscompiling(["call"], _operands_for_arguments),
    ),
    fault(
        "calls_draw_the_same_mask",
        "A call does not hand its random generator back, so the next draws the same mask.",
        "call.effects",
        around_kernel(["call"], _restoring_generator),
    ),
    fault(
        "recompute_repeats_writes",
        "The second run of a block reads and writes the state again.",
        "recompute.effects",
        _running_again("read_state", "assign"),
    ),
    fault(
        "recompute_undoes_later_writes",
        "The second run of a block writes what the first one wrote, over what was written since.",
        "recompute.effects",
        _running_again("assign"),
    ),
    fault(
        "recompute_reads_current_state",
        "The second run of a block reads the state as it is by then.",
        "recompute.effects",
        _running_again("read_state"),
    ),
    fault(
        "recompute_draws_again",
        "The second run of a block draws new masks.",
        "recompute.mask",
        _running_again("dropout_mask"),
    ),
    fault(
        "rule_dropped_in_control_flow",
        "Inside a branch or a loop, a custom gradient's body is differentiated.",
        "custom.rule",
        _rules_dropped_in("if", *LOOPS),
    ),
    fault(
        "rule_dropped_in_transforms",
        "Inside a call, `recompute` or `vmap`, a custom gradient's body is differentiated.",
        "custom.rule",
        _rules_dropped_in("call", "recompute", "vmap"),
    ),
    fault(
        "rule_differentiable_once",
        "What a custom rule gives is a constant to higher orders.",
        "custom.higher-order",
        miscompiling(["custom_gradient"], stopping_yields(lambda block, position: True)),
    ),
    fault(
        "body_decides_custom_paths",
        "An argument that the body ignores gets no gradient from the rule.",
        "custom.paths",
        miscompiling(["custom_gradient"], _stopping_unused_arguments),
    ),
]
