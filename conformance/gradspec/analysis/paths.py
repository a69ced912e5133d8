"""The static paths that gradients can take."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from typing import NamedTuple, TypeVar

from gradspec.analysis.scopes import EarlierOps, relevant_groups
from gradspec.ir.control import Edge
from gradspec.ir.graph import Block, Op, Value, walk
from gradspec.ir.program import Program
from gradspec.ir.requests import GradientRequest
from gradspec.ir.signature import Signature

Node = TypeVar("Node", bound=Hashable)


def gradient_edges(ops: Iterable[Op], signatures: Mapping[str, Signature]) -> Iterator[Edge]:
    """Each (source, dependent) pair of float values in `ops` and their regions.

    A loop's edges form cycles, so plain reachability gives the fixpoint over its carries.
    """
    for op in walk(ops):
        for source, dependent in _edges(op, signatures[op.name]):
            if dependent.type.is_float:
                yield source, dependent


def _edges(op: Op, signature: Signature) -> Iterable[Edge]:
    if signature.control:
        return signature.control.paths(op)
    if signature.requests_gradient:
        # Until it is rewritten, a gradient may depend on anything that its request names.
        request = GradientRequest.of(op)
        if signature.forward_mode:
            return [
                (source, result)
                for target, result in zip(request.targets, op.results, strict=True)
                for source in (target, *request.seeds, *request.wrt)
            ]
        return [
            (source, result)
            for wrt, result in zip(request.wrt, op.results, strict=False)
            for source in (*request.targets, *request.seeds, wrt)
        ]
    sources = signature.differentiable_operands(op)
    return [(source, result) for result in op.results for source in sources]


def reachable(
    starts: Iterable[Node], edges: Iterable[tuple[Node, Node]], admits: Callable[[Node], bool]
) -> set[Node]:
    """The nodes that a walk from `starts` reaches through admitted nodes alone."""
    successors = defaultdict(list)
    for source, dependent in edges:
        successors[source].append(dependent)
    pending = list(starts)
    reached: set[Node] = set()
    while pending:
        node = pending.pop()
        if node not in reached and admits(node):
            reached.add(node)
            pending += successors.get(node, ())
    return reached


def between(
    sources: Iterable[Node],
    targets: Iterable[Node],
    edges: Collection[tuple[Node, Node]],
    uncut: Callable[[Node], bool],
) -> set[Node]:
    """The nodes on an uncut path from a source to a target."""
    downstream = reachable(sources, edges, uncut)
    return reachable(targets, ((b, a) for a, b in edges), downstream.__contains__)


def active_values(
    scope: Iterable[Op], request: GradientRequest, signatures: Mapping[str, Signature]
) -> set[Value]:
    """The values of `scope` on an uncut path from a requested value to a target."""
    no_grad = set(request.no_grad)
    return between(
        request.wrt,
        request.targets,
        list(gradient_edges(scope, signatures)),
        lambda value: not value.stop_gradient and value not in no_grad,
    )


def interior_values(
    scope: Collection[Op],
    request: GradientRequest,
    signatures: Mapping[str, Signature],
) -> set[Value]:
    """The active values that a path passes through or ends at, as opposed to only starts from."""
    active, edges = active_values(scope, request, signatures), gradient_edges(scope, signatures)
    return {dependent for source, dependent in edges if source in active and dependent in active}


def requests_in(program: Program) -> Iterator[tuple[Op, tuple[Op, ...]]]:
    """Each gradient op with its scope: the earlier ops, of its own block and the enclosing ones,
    that may lie on its paths."""
    signatures = program.signatures

    def search(block: Block, enclosing: list[EarlierOps]) -> Iterator[tuple[Op, tuple[Op, ...]]]:
        blocks = [*enclosing, EarlierOps()]
        for op in block.ops:
            if signatures[op.name].requests_gradient:
                request = GradientRequest.of(op)
                found = relevant_groups(blocks, request.wrt, request.targets)
                yield op, tuple(ops.groups[position][0] for ops, position in found)
            for region in op.regions:
                yield from search(region, blocks)
            blocks[-1].extend([op])

    return search(program.body, [])


class Crossing(NamedTuple):
    """What the paths of one gradient op pass through."""

    ops: set[Op]
    """Those of an earlier gradient that it crosses count too, and so do that one's rules."""
    rules: set[Op]
    """Each op whose own rule is crossed, as part of an earlier gradient."""
    arrays: bool


def crossings(program: Program) -> dict[Op, Crossing]:
    """For each gradient op, in program order, what its paths pass through."""
    signatures = program.signatures
    found: dict[Op, Crossing] = {}
    for op, scope in requests_in(program):
        active = active_values(scope, GradientRequest.of(op), signatures)
        ops = {earlier for earlier in walk(scope) if _is_crossed(earlier, active)}
        arrays = any(value.type.kind == "array" for value in active)
        rules: set[Op] = set()
        for gradient in [found[earlier] for earlier in ops if earlier in found]:
            ops |= gradient.ops
            arrays |= gradient.arrays
            for inner in gradient.ops:
                control = signatures[inner.name].control
                for rule in control.backward_regions(inner) if control else ():
                    rules.add(inner)
                    ops.update(rule.walk())
        found[op] = Crossing(ops, rules, arrays)
    return found


def _is_crossed(op: Op, active: set[Value]) -> bool:
    """A path that only starts at an op's result does not cross the op."""
    yielded = (value for region in op.regions for value in region.results)
    return not active.isdisjoint(op.results) and not active.isdisjoint((*op.operands, *yielded))


def differentiated_values(program: Program, by: Op | None = None) -> set[Value]:
    """The values that some gradient passes through, or that of the gradient op `by`."""
    return {
        value
        for op, scope in requests_in(program)
        if by is None or op is by
        for value in active_values(scope, GradientRequest.of(op), program.signatures)
    }


def requests_inner_leaf(program: Program) -> bool:
    """Whether an `append_backward` asks for a leaf inside a region, which its operands lack."""
    regions = (region for op in program.walk() for region in op.regions)
    inner = (value for region in regions for value in region.defined())
    appends = any(op.name == "append_backward" for op in program.body.ops)
    return appends and any(value.stop_gradient is False for value in inner)


def unstopped_values(
    ops: Collection[Op], roots: Iterable[Value], signatures: Mapping[str, Signature]
) -> tuple[set[Value], list[Value]]:
    """The values that do not stop gradients, and those of them that `False` made new leaves.

    `roots` are the float inputs and the state handles that do not stop gradients.
    """
    regions = (region for op in walk(ops) for region in op.regions)
    values = [*Block(ops=tuple(ops)).defined(), *(v for r in regions for v in r.defined())]
    enabled = [value for value in values if value.stop_gradient is False]
    edges = list(gradient_edges(ops, signatures))
    roots = list(roots)

    def unstopped_from(leaves: Iterable[Value]) -> set[Value]:
        return reachable([*roots, *leaves], edges, lambda value: not value.stop_gradient)

    # A flag makes a leaf only where the value would be stopped without it.
    leaves = list(enabled)
    for value in reversed(enabled):
        others = [leaf for leaf in leaves if leaf is not value]
        if value in unstopped_from(others):
            leaves = others
    return unstopped_from(leaves), leaves
