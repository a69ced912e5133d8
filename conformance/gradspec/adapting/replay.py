"""Gradient requests for an engine that differentiates functions, and not graphs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain

from gradspec.adapting.rewriter import Rewriter
from gradspec.errors import Unsupported
from gradspec.ir.gradients import GradientRequest, interior_values, requests_in
from gradspec.ir.graph import Block, Op, Program, Value, uses, walk
from gradspec.ops import Signature


def outline_gradients(
    body: Block,
    signatures: Mapping[str, Signature],
    chosen: Callable[[GradientRequest, int], bool] = lambda request, depth: True,
) -> Block:
    """Replace gradient ops of a pure block by `vjp(*primals, *seeds)`, which has one region.

    The region is the function to differentiate: from the primals to the targets, through a copy
    of the ops between them. Whatever else it needs it captures, so that is constant to this
    gradient and not to a later one. The results are the primals' gradients. `chosen` gets each
    request and the number of regions around it.
    """
    outliner = _Outliner(Program(body, {}, ()), chosen, _named_later(body, signatures))
    return outliner.close(body.args, outliner.block(body, body.args))


class _Outliner(Rewriter):
    def __init__(
        self,
        program: Program,
        chosen: Callable[[GradientRequest, int], bool],
        named_later: Mapping[Op, set[Value]],
    ) -> None:
        super().__init__(program)
        self.chosen = chosen
        self.named_later = named_later
        self.masks: set[Value] = set()

    def lower_dropout(self, op: Op) -> Sequence[Value]:
        """The mask is drawn apart, so that a replay can capture it."""
        (x,) = self.get(op.operands)
        mask = self.emit("dropout", self.emit("ones_like", x), **op.attrs)
        self.masks.add(mask)
        return [self.emit("multiply", x, mask)]

    def lower_grad(self, op: Op) -> Sequence[Value]:
        request = self.request(op)
        if not self.chosen(request, len(self.open_blocks) - 1):
            return self.copy(op)
        wrt = list(dict.fromkeys(request.wrt))
        varied = [value for value in wrt if value not in request.no_grad]
        held = self.masks.union(request.no_grad, self.get(self.named_later[op]))
        replayed = _between(chain(*self.open_blocks), varied, request.targets, held)
        if any(inner.name == "dropout" for inner in walk(replayed)):
            raise Unsupported("a region must run again to be differentiated, with another mask")
        # A requested value that is itself replayed gets its gradient through a zero added to it.
        recomputed = {value for inner in replayed for value in inner.results} - held
        primals = [
            self.emit("zeros_like", value) if value in recomputed else value for value in wrt
        ]
        seeds = request.seeds or [self.emit("ones_like", target) for target in request.targets]

        args = {value: Value(value.type, value.name, value.stop_gradient) for value in wrt}
        copier = Rewriter(self.program)
        copier.values = {value: args[value] for value in varied}
        for inner in replayed:
            for value, copy in zip(inner.results, copier.copy(inner), strict=True):
                if value not in held:
                    moved = copier.emit("add", copy, args[value]) if value in varied else copy
                    copier.bind(value, moved)
        function = copier.close(args.values(), copier.get(request.targets))

        results = tuple(Value(value.type) for value in wrt)
        self.append(Op("vjp", (*primals, *seeds), results, regions=(function,)))
        if len(wrt) == len(request.wrt):
            return results
        return [self.emit("identity", results[wrt.index(value)]) for value in request.wrt]

    lower_append_backward = lower_grad


def _named_later(body: Block, signatures: Mapping[str, Signature]) -> dict[Op, set[Value]]:
    """For each gradient op, the values that a later one asks for or cuts, but for its interior.

    A replay must capture those. Were they computed again, the later op would miss the copy.
    """
    later: set[Value] = set()
    found = {}
    for op, scope in reversed(list(requests_in(body))):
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
        used = uses(op)
        if not changed.isdisjoint(used):
            changed.update(value for value in op.results if value not in held)
            downstream.append((op, used))
    needed, ops = set(targets) - held, []
    for op, used in reversed(downstream):
        if not needed.isdisjoint(op.results):
            needed.update(value for value in used if value not in held)
            ops.append(op)
    return ops[::-1]
