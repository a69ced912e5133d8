"""What a program demands of an engine, derived from its IR."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from gradspec.ir.gradients import (
    GRADIENT_OPS,
    GradientRequest,
    active_values,
    loop_carries,
    requests_in,
)
from gradspec.ir.graph import Op, Program, Value, uses, walk

FEATURES = {
    "gradient": "any of `grad`, `append_backward` and `minimize`",
    "grad_through_if": "a gradient path crosses an `if`",
    "grad_through_while": "a gradient path crosses a `while`",
    "grad_through_for": "a gradient path crosses a `for`",
    "grad_through_dynamic_for": "a gradient path crosses a `for` whose count is not a constant",
    "grad_through_parallel_do": "a gradient path crosses a `parallel_do`",
    "grad_through_array": "a gradient path crosses an array",
    "grad_in_region": "a gradient op stands inside a region",
    "grad_of_intermediate": "a gradient with respect to a value that is no input or state",
    "higher_order": "a gradient path crosses an earlier gradient",
    "no_grad": "a gradient op with `no_grad`",
    "stop_gradient_flag": "a written `stop_gradient` flag",
    "sparse_gradient": "a gradient path crosses `embedding(sparse=True)`",
    "sgd": "`minimize` with `sgd`",
    "momentum": "`minimize` with `momentum`",
    "adam": "`minimize` with `adam`",
    "nested_regions": "a region inside a region",
    "dynamic_trip_count": "a `for` whose count is not a constant",
    "shape_changing_carry": "a carry whose type is wider than its initial or its yielded value's",
    "shape_changing_branch": "an `if` whose branches yield different shapes",
    "aliased_result": "a region yields one value twice, or a value that it did not compute",
    "captured_result": "a region yields a value of an enclosing block",
    "aliased_view": "a region yields a view of a value, or takes in a value and a view of it",
    "dynamic_shape": "a tensor with a dynamic dimension",
    "zero_size": "a tensor with a static dimension of 0",
    "ragged": "a ragged input",
    "state": "a parameter or a variable",
    "state_declared_in_region": "a state declared inside a region",
    "write_in_region": "a state written inside a region",
    "reader": "a reader",
}
"""The name of each op and dtype that a program uses is a feature too."""

VIEWS = frozenset({"reshape", "expand_dims", "squeeze", "broadcast_to", "slice", "stop_gradient"})
"""The ops whose result shares its operand's memory, in an engine that has views."""


def features_of(program: Program) -> frozenset[str]:
    ops = list(program.walk())
    constants = {op.result for op in ops if op.name == "constant"}
    values = [*program.externals, *program.body.defined()]
    values += [value for op in ops for region in op.regions for value in region.defined()]
    types = {value.type for value in values}
    present = {
        "stop_gradient_flag": any(value.stop_gradient is not None for value in values),
        "dynamic_shape": any(not type.is_static for type in types),
        "zero_size": any(0 in type.shape for type in types),
        "ragged": program.lengths,
        "state": program.states,
        "state_declared_in_region": any(state.declared_in for state in program.states.values()),
        "reader": program.readers,
        "aliased_view": _has_aliased_view(ops),
    }
    found = {name for name, holds in present.items() if holds}
    found.update(op.name for op in ops)
    found.update(type.dtype for type in types)
    for op in ops:
        if op.regions:
            found.update(_region_features(op, constants))
    for op, scope in requests_in(program.body):
        found.update(_gradient_features(program, op, scope, constants))
    return frozenset(found)


def view_bases(ops: Iterable[Op]) -> dict[Value, Value]:
    """For each view, the value that owns its memory. `ops` are in program order."""
    bases: dict[Value, Value] = {}
    for op in ops:
        if op.name in VIEWS:
            bases[op.result] = bases.get(op.operands[0], op.operands[0])
    return bases


def _has_aliased_view(ops: list[Op]) -> bool:
    bases = view_bases(ops)

    def overlap(values: Iterable[Value]) -> bool:
        distinct = set(values)
        return len({bases.get(value, value) for value in distinct}) < len(distinct)

    return bool(bases) and any(
        overlap(uses(op)) or overlap((*region.args, *region.captures(), *region.results))
        for op in ops
        for region in op.regions
    )


def _writes_state(op: Op) -> bool:
    return op.name in ("assign", "minimize") or (op.name == "batch_norm" and op.attrs["training"])


def _has_dynamic_count(op: Op, constants: set[Value]) -> bool:
    return op.name == "for" and op.operands[0] not in constants


def _region_features(op: Op, constants: set[Value]) -> Iterator[str]:
    for region in op.regions:
        if any(inner.regions for inner in region.ops):
            yield "nested_regions"
        if any(inner.name in GRADIENT_OPS for inner in region.ops):
            yield "grad_in_region"
        if any(map(_writes_state, region.ops)):
            yield "write_in_region"
        computed = {result for inner in region.ops for result in inner.results}
        if len(computed.intersection(region.results)) < len(region.results):
            yield "aliased_result"
        if not {*computed, *region.args}.issuperset(region.results):
            yield "captured_result"
    if _has_dynamic_count(op, constants):
        yield "dynamic_trip_count"
    if op.name == "if":
        then, otherwise = ([value.type for value in branch.results] for branch in op.regions)
        if then != otherwise:
            yield "shape_changing_branch"
    elif op.name != "parallel_do":
        for initial, _, yielded, result in loop_carries(op):
            if not initial.type == yielded.type == result.type:
                yield "shape_changing_carry"


def _gradient_features(
    program: Program, op: Op, scope: tuple[Op, ...], constants: set[Value]
) -> Iterator[str]:
    request = GradientRequest.of(op)
    yield "gradient"
    if op.name == "minimize":
        yield op.attrs["optimizer"]
    if request.no_grad:
        yield "no_grad"
    if not set(request.wrt).issubset(program.externals):
        yield "grad_of_intermediate"
    active = active_values(scope, request)
    for crossed in walk(scope):
        passed = active.intersection(crossed.results)
        if not passed:
            continue
        if any(value.type.kind == "array" for value in passed):
            yield "grad_through_array"
        yielded = (value for region in crossed.regions for value in region.results)
        if active.isdisjoint((*crossed.operands, *yielded)):
            continue  # The path starts at this op's result.
        if crossed.regions:
            yield f"grad_through_{crossed.name}"
        if _has_dynamic_count(crossed, constants):
            yield "grad_through_dynamic_for"
        if crossed.name in GRADIENT_OPS:
            yield "higher_order"
        if crossed.attrs.get("sparse"):
            yield "sparse_gradient"
