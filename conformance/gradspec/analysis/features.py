"""What a program demands of an engine, derived from its IR."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from gradspec.analysis.aliases import view_bases
from gradspec.analysis.effects import written_states
from gradspec.analysis.paths import Crossing, crossings
from gradspec.analysis.rows import row_dependent
from gradspec.ir.graph import Block, Op, Value
from gradspec.ir.program import Program
from gradspec.ir.requests import GradientRequest

_CROSSED = {
    "if": "an `if`",
    "while": "a `while`",
    "for": "a `for`",
    "dynamic_for": "a `for` whose count is not a constant",
    "parallel_do": "a `parallel_do`",
    "array": "an array",
    "call": "a call of a `@function`",
    "recompute": "a `recompute`",
    "vmap": "a `vmap`",
}

FEATURES = {
    "gradient": "any of `grad`, `append_backward`, `minimize` and `jvp`",
    **{f"grad_through_{key}": f"a gradient path crosses {it}" for key, it in _CROSSED.items()},
    "grad_through_custom_gradient": "a gradient path crosses a call of a `@custom_gradient`",
    "grad_through_rule": "a gradient path crosses an earlier gradient that used a custom rule",
    **{f"jvp_through_{key}": f"the path of a `jvp` crosses {it}" for key, it in _CROSSED.items()},
    "grad_in_region": "a gradient op stands inside a region",
    "grad_in_vmap": "a gradient op stands inside a `vmap`",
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
    "row_dependent_if": "an `if` in a `vmap`, whose predicate depends on the row",
    "row_dependent_while": "a `while` in a `vmap`, whose condition depends on the row",
    "row_dependent_for": "a `for` in a `vmap`, whose count depends on the row",
    "row_dependent_size": "a tensor in a `vmap`, whose size depends on the row",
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


def features_of(program: Program) -> frozenset[str]:
    survey = _Survey(program)
    found = set(survey.of_program())
    for op in survey.ops:
        if op.regions:
            found.update(survey.of_region_op(op))
        if op.name == "vmap":
            found.update(survey.of_rows(*op.regions))
    for op, crossing in crossings(program).items():
        found.update(survey.of_request(op, crossing))
    return frozenset(found)


class _Survey:
    """Names the features of each part of one program."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.signatures = program.signatures
        self.ops = list(program.walk())
        self.constants = {op.result for op in self.ops if self.signatures[op.name].constant}
        self.bases = view_bases(program)

    def of_program(self) -> Iterator[str]:
        program = self.program
        values = [*program.externals, *program.body.defined()]
        values += [value for op in self.ops for region in op.regions for value in region.defined()]
        types = {value.type for value in values}
        states = program.states.values()
        present = {
            "stop_gradient_flag": any(value.stop_gradient is not None for value in values),
            "dynamic_shape": any(not type.is_static for type in types),
            "zero_size": any(0 in type.shape for type in types),
            "ragged": program.lengths,
            "state": states,
            "state_declared_in_region": any(state.declared_in for state in states),
            "reader": program.readers,
        }
        yield from (name for name, holds in present.items() if holds)
        yield from (op.name for op in self.ops)
        yield from (type.dtype for type in types)

    def of_region_op(self, op: Op) -> Iterator[str]:
        control = self.signatures[op.name].control
        if control is None:
            raise ValueError(f"op {op.name} has regions, but its signature has no control")
        yield from control.features(op)
        if self._has_dynamic_count(op):
            yield "dynamic_trip_count"
        if self.bases and self._share_memory(op.uses()):
            yield "aliased_view"
        for region in op.regions:
            yield from self._of_region(region)

    def _of_region(self, region: Block) -> Iterator[str]:
        if any(inner.regions for inner in region.ops):
            yield "nested_regions"
        if any(self.signatures[inner.name].requests_gradient for inner in region.ops):
            yield "grad_in_region"
        if written_states(region.ops, self.signatures):
            yield "write_in_region"
        computed = {result for inner in region.ops for result in inner.results}
        if len(computed.intersection(region.results)) < len(region.results):
            yield "aliased_result"
        if not {*computed, *region.args}.issuperset(region.results):
            yield "captured_result"
        if self.bases and self._share_memory((*region.args, *region.captures(), *region.results)):
            yield "aliased_view"

    def of_rows(self, body: Block) -> Iterator[str]:
        varying = row_dependent(body, self.signatures)
        for op in body.walk():
            signature = self.signatures[op.name]
            if signature.requests_gradient:
                yield "grad_in_vmap"
            elif signature.control:
                if not varying.isdisjoint(signature.control.deciders(op)):
                    yield f"row_dependent_{op.name}"
            elif any(y.type.kind == "tensor" and not y.type.is_static for y in op.results):
                roles = zip(signature.roles(len(op.operands), op.attrs), op.operands, strict=True)
                if any(role.on_host and value in varying for role, value in roles):
                    yield "row_dependent_size"

    def of_request(self, op: Op, crossing: Crossing) -> Iterator[str]:
        request = GradientRequest.of(op)
        yield "gradient"
        if request.learning_rate:
            yield op.attrs["optimizer"]
        if request.no_grad:
            yield "no_grad"
        if not set(request.wrt).issubset(self.program.externals):
            yield "grad_of_intermediate"
        through = "jvp_through" if self.signatures[op.name].forward_mode else "grad_through"
        if crossing.arrays:
            yield f"{through}_array"
        if crossing.rules:
            yield "grad_through_rule"
        for crossed in crossing.ops:
            yield from self._of_crossed(crossed, through)

    def _of_crossed(self, op: Op, through: str) -> Iterator[str]:
        if op.regions:
            yield f"{through}_{op.name}"
        if self._has_dynamic_count(op):
            yield f"{through}_dynamic_{op.name}"
        if self.signatures[op.name].requests_gradient:
            yield "higher_order"
        if op.attrs.get("sparse"):
            yield "sparse_gradient"

    def _has_dynamic_count(self, op: Op) -> bool:
        control = self.signatures[op.name].control
        count = control.trip_count(op) if control else None
        return count is not None and count not in self.constants

    def _share_memory(self, values: Iterable[Value]) -> bool:
        distinct = set(values)
        return len({self.bases.get(value, value) for value in distinct}) < len(distinct)
