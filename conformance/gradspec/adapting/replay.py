"""Gradient requests for an engine that differentiates functions, and not graphs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from gradspec.adapting.rewriter import Rewriter
from gradspec.analysis.paths import interior_values, requests_in
from gradspec.errors import Unsupported
from gradspec.ir.checks import require, require_types, types_of
from gradspec.ir.control import Control, Edge
from gradspec.ir.graph import Block, Op, Value, walk
from gradspec.ir.program import Program
from gradspec.ir.requests import GradientRequest
from gradspec.ir.signature import Signature


class Vjp(Control):
    """`vjp(*primals, *seeds)`: the region maps the primals to one target for each seed."""

    labels = ("function",)

    def bodies(self, op: Op) -> Sequence[Block]:
        return ()

    def edges(self, op: Op) -> Iterator[Edge]:
        (function,) = op.regions
        yield from zip(op.operands, function.args, strict=False)
        for gradient in op.results:
            yield from ((source, gradient) for source in (*op.operands, *function.results))

    def check(self, op: Op) -> None:
        (function,), count = op.regions, len(op.results)
        require(len(function.args) == count, "needs one result for each argument")
        require_types(op.operands[:count], types_of(function.args), "primals")
        require_types(op.operands[count:], types_of(function.results), "seeds")
        require_types(op.results, types_of(function.args), "results")

    def features(self, op: Op) -> Iterable[str]:
        return ("gradient",)


class Pushforward(Vjp):
    """`pushforward(*primals, *tangents)`: the region maps the primals to one target per result."""

    def check(self, op: Op) -> None:
        (function,) = op.regions
        require_types(op.operands, types_of(function.args) * 2, "primals and tangents")
        require_types(op.results, types_of(function.results), "results")


VJP = Signature("vjp", "The gradients of a function's arguments.", control=Vjp())
PUSHFORWARD = Signature(
    "pushforward", "The tangents of a function's results.", control=Pushforward()
)


def outline_gradients(
    program: Program, chosen: Callable[[GradientRequest, int], bool] = lambda request, depth: True
) -> Program:
    """Replace gradient ops of a pure program by `vjp(*primals, *seeds)`, which has one region.

    The region is the function to differentiate: from the primals to the targets, through a copy
    of the ops between them. Whatever else it needs it captures, so that is constant to this
    gradient and not to a later one. The results are the primals' gradients. `chosen` gets each
    request and the number of regions around it.

    A `jvp` becomes `pushforward(*primals, *tangents)` in the same way, whose results are the
    targets' tangents.
    """
    return _Outliner(program, chosen).rewrite()


class _Outliner(Rewriter):
    adds = (VJP, PUSHFORWARD)

    def __init__(self, program: Program, chosen: Callable[[GradientRequest, int], bool]) -> None:
        if program.states:
            raise ValueError("a replay would repeat writes, so thread_effects must come first")
        super().__init__(program)
        self.chosen = chosen
        self.named_later = _named_later(program)
        self.masks: set[Value] = set()

    def lower_dropout(self, op: Op) -> Sequence[Value]:
        """The mask is drawn apart, so that a replay can capture it."""
        (x,) = self.get(op.operands)
        mask = self.out.emit("dropout", self.out.emit("ones_like", x), **op.attrs)
        self.masks.add(mask)
        return [self.out.emit("multiply", x, mask)]

    def lower_grad(self, op: Op) -> Sequence[Value]:
        request = self.request(op)
        if not self.chosen(request, len(self.out.blocks) - 1):
            return self.copy(op)
        wrt = list(dict.fromkeys(request.wrt))
        primals, function = self._function(op, "vjp", wrt)
        seeds = request.seeds or [self.out.emit("ones_like", target) for target in request.targets]
        gradients = [Value(value.type) for value in wrt]
        results = self.out.append("vjp", (*primals, *seeds), gradients, [function])
        if len(wrt) == len(request.wrt):
            return results
        return [self.out.emit("identity", results[wrt.index(value)]) for value in request.wrt]

    lower_append_backward = lower_grad

    def lower_jvp(self, op: Op) -> Sequence[Value]:
        request = self.request(op)
        if not self.chosen(request, len(self.out.blocks) - 1):
            return self.copy(op)
        tangents: dict[Value, Value] = {}
        for value, tangent in zip(request.wrt, request.seeds, strict=True):
            is_repeated = value in tangents
            tangents[value] = (
                self.out.emit("add", tangents[value], tangent) if is_repeated else tangent
            )
        primals, function = self._function(op, "pushforward", list(tangents))
        results = [Value(target.type) for target in request.targets]
        return self.out.append("pushforward", (*primals, *tangents.values()), results, [function])

    def _function(self, op: Op, parent: str, wrt: Sequence[Value]) -> tuple[list[Value], Block]:
        """The primals, and the region from them to the targets of the gradient op."""
        request = self.request(op)
        varied = [value for value in wrt if value not in request.no_grad]
        held = self.masks.union(request.no_grad, self.get(self.named_later[op]))
        earlier = (emitted for block in self.out.blocks for emitted in block.ops)
        replayed = _between(earlier, varied, request.targets, held)
        if any(inner.name == "dropout" for inner in walk(replayed)):
            raise Unsupported("a region must run again to be differentiated, with another mask")
        # A requested value that is itself replayed gets its gradient through a zero added to it.
        recomputed = {value for inner in replayed for value in inner.results} - held
        primals = [
            self.out.emit("zeros_like", value) if value in recomputed else value for value in wrt
        ]

        args = {value: Value(value.type, value.name, value.stop_gradient) for value in wrt}
        copier = Rewriter(self.program)
        copier.values = {value: args[value] for value in varied}
        with copier.out.region(parent, args.values()) as block:
            for inner in replayed:
                for value, copy in zip(inner.results, copier.lower(inner), strict=True):
                    if value in varied and value not in held:
                        copier.bind(value, copier.out.emit("add", copy, args[value]))
                    elif value not in held:
                        copier.bind(value, copy)
        return primals, block.close(copier.get(request.targets))


def _named_later(program: Program) -> dict[Op, set[Value]]:
    """For each gradient op, the values off its own paths that a later one asks for or cuts.

    A replay must capture those. Were they computed again, the later op would miss the copy.
    """
    later: set[Value] = set()
    found, signatures = {}, program.signatures
    for op, scope in reversed(list(requests_in(program))):
        request = GradientRequest.of(op)
        found[op] = later - interior_values(scope, request, signatures) if later else set()
        later.update(request.wrt, request.no_grad)
    return found


def _between(
    scope: Iterable[Op], sources: Iterable[Value], targets: Iterable[Value], held: set[Value]
) -> list[Op]:
    """The ops that depend on a source and that a target needs, but not by way of `held`.

    Flags and ops that cut gradients are not looked at: pruning is the engine's to do.
    """
    changed, downstream = set(sources), []
    for op in scope:
        used = op.uses()
        if not changed.isdisjoint(used):
            changed.update(value for value in op.results if value not in held)
            downstream.append((op, used))
    needed, ops = set(targets) - held, []
    for op, used in reversed(downstream):
        if not needed.isdisjoint(op.results):
            needed.update(value for value in used if value not in held)
            ops.append(op)
    return ops[::-1]
