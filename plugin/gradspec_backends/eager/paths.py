"""What a tape cannot tell, since it records only what ran: the static paths of gradients.

They decide whether a program is `no_gradient`, and which parameters `minimize` updates.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gradspec.errors import NoGradient, Unsupported
from gradspec.ir.graph import Block, Op, Value
from gradspec.ir.program import Program
from gradspec.ir.requests import GradientRequest
from gradspec.ir.table import SIGNATURES

Node = Hashable
"""A value, or `(gradient op, node)` for that op's gradient at the node."""

_REQUESTS = ("grad", "append_backward", "minimize", "jvp")
_NO_RULE = ("opaque", "target_assign")
_BILINEAR = ("multiply", "matmul", "conv2d")
_PIECEWISE_LINEAR = frozenset(
    """add subtract negative abs floor_divide remainder maximum minimum clip where sum mean max min
    cumulative_sum reshape permute_dims expand_dims squeeze broadcast_to concat stack flip take
    take_along_axis slice full astype identity sequence_sum relu max_pool2d avg_pool2d embedding
    dropout array_write array_read array_stack read_state all_sum pad index_add index_update
    boolean_mask sort dynamic_reshape dynamic_broadcast_to dynamic_full""".split()  # noqa: SIM905
)


@dataclass
class StaticPaths:
    gated: set[Value] = field(default_factory=set)
    """The values at which some gradient is taken or cut."""
    blocked: set[Value] = field(default_factory=set)
    """The values and states that are flagged, or declared, to stop gradients."""
    trained: dict[Op, list[Value]] = field(default_factory=dict)
    """The parameters that each `minimize` updates."""


def static_paths(program: Program) -> StaticPaths:
    """Raises `NoGradient` if some request needs an op that has no rule."""
    graph = _Graph()
    graph.found.blocked.update(value for value in program.externals if value.stop_gradient)
    graph.found.blocked.update(s.handle for s in program.states.values() if s.stops_gradient)
    graph.add_block(program.body)
    return graph.found


class _Edge(NamedTuple):
    source: Node
    dependent: Node
    slope: tuple[Node, ...] = ()
    """What the derivative along the edge varies with; it matters from the second order on."""
    op: Op | None = None
    rule: Mapping[Node, Op | None] | None = None
    """Across a custom gradient: the operands that its rule uses for this source, and `dependent`
    if it uses that seed. With each goes the first op on its way that has no rule itself."""


class _Graph:
    """Edges are added in program order, and a region's own only after its body.

    So a request sees just the ops before it, and the arguments of the regions around it as inputs.
    """

    def __init__(self) -> None:
        self.found = StaticPaths()
        self.leaving: defaultdict[Node, list[_Edge]] = defaultdict(list)
        self.entering: defaultdict[Node, list[_Edge]] = defaultdict(list)
        self.enabled: list[Value] = []

    def add_block(self, block: Block) -> None:
        self._note_flags(block.args)
        for op in block.ops:
            if op.name not in (_REGION_LINKS if op.regions else SIGNATURES):
                raise Unsupported(f"the oracle does not know the op {op.name}")
            for region in op.regions:
                self.add_block(region)
                if any(inner.name in _REQUESTS for inner in region.walk()):
                    self.found.gated.update(region.args)
                    self.found.gated.update(o.result for o in region.ops if o.name == "all_sum")
            if op.name in _REQUESTS:
                self._add_request(op)
            elif op.name == "custom_gradient":
                self._add(list(self._custom_edges(op)))
            else:
                self._add(_region_edges(op) if op.regions else _op_edges(op))
            self._note_flags(op.results)

    def _note_flags(self, values: Iterable[Value]) -> None:
        for value in values:
            if value.stop_gradient:
                self.found.blocked.add(value)
            elif value.stop_gradient is False:
                self.enabled.append(value)

    def _add(self, edges: Iterable[_Edge]) -> None:
        for edge in edges:
            self.leaving[edge.source].append(edge)
            self.entering[edge.dependent].append(edge)

    def _add_request(self, op: Op) -> None:
        request = GradientRequest.of(op)
        self.found.gated.update(request.wrt, request.no_grad)
        sources = list(request.wrt)
        if op.name == "append_backward":  # Leaves inside regions are not among its operands.
            unstopped = self._downstream(sources, ())
            sources += [value for value in self.enabled if value not in unstopped]
        active = self._upstream(request.targets, self._downstream(sources, request.no_grad))
        edges = self._edges_within(active)
        if first := _first_without_rule(edges):
            raise NoGradient(
                f"{op.name} on line {op.line} must pass through {first.name} on line {first.line}, "
                "which has no gradient rule"
            )
        if op.name == "minimize":
            self.found.trained[op] = [handle for handle in request.wrt if handle in active]
        else:
            self._add(_derivative_edges(op, edges))

    def _custom_edges(self, op: Op) -> Iterator[_Edge]:
        """Each float operand leads to each float result. No edge enters or leaves the regions."""
        rule = op.regions[1]
        results, operands = _floats(op.results), _floats(op.operands)
        seeds, arguments = rule.args[: len(results)], rule.args[len(results) + len(op.results) :]
        for source, gradient in zip(operands, rule.results, strict=True):
            for result, seed in zip(results, seeds, strict=True):
                used: dict[Node, Op | None] = {}
                for outer, inner in (result, seed), *zip(op.operands, arguments, strict=True):
                    if between := self._upstream([gradient], self._downstream([inner], ())):
                        lacking = _first_without_rule(self._edges_within(between))
                        used[outer] = used.get(outer) or lacking
                yield _Edge(source, result, rule=used)

    def _edges_within(self, nodes: set[Node]) -> list[_Edge]:
        return [edge for node in nodes for edge in self.entering[node] if edge.source in nodes]

    def _downstream(self, sources: Iterable[Node], no_grad: Iterable[Value]) -> set[Node]:
        cut, pending = self.found.blocked.union(no_grad), list(sources)
        found: set[Node] = set()
        while pending:
            if (node := pending.pop()) not in found and node not in cut:
                found.add(node)
                pending += (edge.dependent for edge in self.leaving[node])
        return found

    def _upstream(self, targets: Iterable[Node], within: set[Node]) -> set[Node]:
        pending = list(targets)
        found: set[Node] = set()
        while pending:
            if (node := pending.pop()) not in found and node in within:
                found.add(node)
                pending += (edge.source for edge in self.entering[node])
        return found


def _floats(values: Iterable[Value]) -> list[Value]:
    return [value for value in values if value.type.is_float]


def _first_without_rule(edges: Iterable[_Edge]) -> Op | None:
    lacking = (edge.op for edge in edges if edge.op and edge.op.name in _NO_RULE)
    return min(lacking, key=lambda op: op.line, default=None)


def _op_edges(op: Op) -> Iterator[_Edge]:
    results = _floats(op.results)
    if not (results and op.operands):
        return
    sources = SIGNATURES[op.name].differentiable_operands(op)
    for position, source in enumerate(sources):
        slope = tuple(sources)
        if op.name in _PIECEWISE_LINEAR:
            slope = ()
        elif op.name in _BILINEAR or (op.name == "divide" and position == 0):
            slope = (sources[1 - position],)
        yield from (_Edge(source, result, slope, op) for result in results)


_Links = list[tuple[Sequence[Value], Sequence[Value]]]
"""Pairs of lists, in which each value of the first is handed on as that of the second."""


def _loop_links(initial: Sequence[Value], carries: Sequence[Value], op: Op) -> _Links:
    yielded = op.regions[-1].results
    return [(yielded, op.results), (initial, carries), (initial, op.results), (yielded, carries)]


def _function_links(op: Op) -> _Links:
    return [(op.operands, op.regions[0].args), (op.regions[0].results, op.results)]


# The oracle does not ask an op's signature for these, so that a mistake there is not shared.
_REGION_LINKS: dict[str, Callable[[Op], _Links]] = {
    "if": lambda op: [(branch.results, op.results) for branch in op.regions],
    "while": lambda op: _loop_links(op.operands, op.regions[1].args, op),
    "for": lambda op: _loop_links(op.operands[1:], op.regions[0].args[1:], op),
    **dict.fromkeys(("parallel_do", "call", "recompute", "vmap"), _function_links),
    "custom_gradient": lambda op: [],  # Its paths do not run through its regions.
}


def _region_edges(op: Op) -> Iterator[_Edge]:
    for sources, dependents in _REGION_LINKS[op.name](op):
        yield from (
            _Edge(a, b) for a, b in zip(sources, dependents, strict=True) if b.type.is_float
        )


def _derivative_edges(op: Op, edges: Iterable[_Edge]) -> Iterator[_Edge]:
    """How the results of a gradient op depend on its seeds and on the forward values.

    Tangents flow along the edges, and gradients against them.
    """
    request, is_forward = GradientRequest.of(op), op.name == "jvp"
    seeded, answered = request.targets, request.wrt
    if is_forward:
        seeded, answered = answered, seeded
    for seed, value in zip(request.seeds, seeded, strict=False):
        yield _Edge(seed, (op, value))
    for source, dependent, slope, _, rule in edges:
        start, end = (op, dependent), (op, source)
        if is_forward:
            start, end = end, start
        if rule is None:
            yield _Edge(start, end, slope)
            yield from (_Edge(node, end, (start, *slope)) for node in set(slope))
        else:
            used = {start if node is dependent else node: lacking for node, lacking in rule.items()}
            yield from (_Edge(node, end, tuple(used), lacking) for node, lacking in used.items())
    for value, result in zip(answered, op.results, strict=True):
        yield _Edge((op, value), result)
