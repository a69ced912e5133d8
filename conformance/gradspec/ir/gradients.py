"""What the three gradient ops ask for, and the static paths that gradients can take."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple, TypeAlias, TypeVar

from gradspec.ir.graph import Block, Op, Value, walk
from gradspec.ops import SIGNATURES, Signature

GRADIENT_OPS = ("grad", "append_backward", "minimize")

Node = TypeVar("Node", bound=Hashable)
Edge: TypeAlias = tuple[Value, Value]


class GradientRequest(NamedTuple):
    """The operands of `grad`, `append_backward` or `minimize`, by role."""

    targets: tuple[Value, ...]
    seeds: tuple[Value, ...]
    """One per target and of its type, or none at all, which means ones."""
    wrt: tuple[Value, ...]
    """Values or state handles: those listed, the top-level leaves, or the parameters."""
    no_grad: tuple[Value, ...]
    learning_rate: tuple[Value, ...] = ()
    """One rank 0 value, for `minimize`."""

    @classmethod
    def of(cls, op: Op) -> GradientRequest:
        operands = iter(op.operands)
        return cls(*(tuple(islice(operands, size)) for size in op.attrs["groups"]))


def loop_carries(op: Op) -> Iterator[tuple[Value, Value, Value, Value]]:
    """Each carry of a `while` or `for`, as (initial, body argument, yielded, result)."""
    body, counted = op.regions[-1], op.name == "for"
    return zip(op.operands[counted:], body.args[counted:], body.results, op.results, strict=True)


def _if_edges(op: Op) -> Iterator[Edge]:
    for branch in op.regions:
        yield from zip(branch.results, op.results, strict=True)


def _loop_edges(op: Op) -> Iterator[Edge]:
    for position, (initial, argument, yielded, result) in enumerate(loop_carries(op)):
        in_condition = op.regions[0].args[position : position + 1] if op.name == "while" else ()
        for receiver in (argument, result, *in_condition):
            yield initial, receiver
            yield yielded, receiver


def _parallel_edges(op: Op) -> Iterator[Edge]:
    yield from zip(op.operands, op.regions[0].args, strict=True)
    yield from zip(op.regions[0].results, op.results, strict=True)


def _request_edges(op: Op) -> Iterator[Edge]:
    # Until it is rewritten, a gradient may depend on anything that its request names.
    request = GradientRequest.of(op)
    for wrt, result in zip(request.wrt, op.results, strict=False):
        yield from ((source, result) for source in (*request.targets, *request.seeds, wrt))


REGION_EDGES: dict[str, Callable[[Op], Iterator[Edge]]] = {
    "if": _if_edges,
    "while": _loop_edges,
    "for": _loop_edges,
    "parallel_do": _parallel_edges,
}
"""How each op with regions hands values into them, from trip to trip, and out."""

_STRUCTURED_EDGES = REGION_EDGES | dict.fromkeys(GRADIENT_OPS, _request_edges)


def gradient_edges(
    ops: Iterable[Op], signatures: Mapping[str, Signature] = SIGNATURES
) -> Iterator[Edge]:
    """Each (source, dependent) pair of float values in `ops` and their regions.

    A loop's edges form cycles, so plain reachability gives the fixpoint over its carries.
    """
    for op in walk(ops):
        if structured := _STRUCTURED_EDGES.get(op.name):
            yield from (edge for edge in structured(op) if edge[1].type.is_float)
            continue
        sources = signatures[op.name].differentiable_operands(op)
        for result in op.results:
            if result.type.is_float:
                for source in sources:
                    yield source, result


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
    scope: Iterable[Op], request: GradientRequest, signatures: Mapping[str, Signature] = SIGNATURES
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
    signatures: Mapping[str, Signature] = SIGNATURES,
) -> set[Value]:
    """The active values that a path passes through or ends at, as opposed to only starts from."""
    active, edges = active_values(scope, request, signatures), gradient_edges(scope, signatures)
    return {dependent for source, dependent in edges if source in active and dependent in active}


def requests_in(block: Block, before: tuple[Op, ...] = ()) -> Iterator[tuple[Op, tuple[Op, ...]]]:
    """Each gradient op with its scope: the earlier ops of its own and the enclosing blocks."""
    for position, op in enumerate(block.ops):
        if op.name in GRADIENT_OPS:
            yield op, before + block.ops[:position]
        for region in op.regions:
            if any(inner.name in GRADIENT_OPS for inner in region.walk()):
                yield from requests_in(region, before + block.ops[:position])


def requests_inner_leaf(body: Block) -> bool:
    """Whether an `append_backward` asks for a leaf inside a region, which its operands lack."""
    inner = (value for op in body.walk() for region in op.regions for value in region.defined())
    appends = any(op.name == "append_backward" for op in body.ops)
    return appends and any(value.stop_gradient is False for value in inner)


def unstopped_values(
    ops: Collection[Op], roots: Iterable[Value], signatures: Mapping[str, Signature] = SIGNATURES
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
