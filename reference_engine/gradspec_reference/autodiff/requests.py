"""Rewrites the gradient ops in program order, so each sees only ordinary ops before it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TypeAlias

from gradspec import Block, GradientRequest, Op, Program, Type, Value
from gradspec.analysis.paths import unstopped_values
from gradspec.analysis.scopes import EarlierOps, relevant_groups
from gradspec.ir.graph import State
from gradspec.ir.requests import with_request
from gradspec_reference.autodiff.activity import Activity
from gradspec_reference.autodiff.expansions import Expansion, expand
from gradspec_reference.autodiff.rules import Rule
from gradspec_reference.autodiff.sweep import StructuralRule, Sweep
from gradspec_reference.autodiff.transforms import without_rules
from gradspec_reference.dialect import DIALECT, SIGNATURES
from gradspec_reference.emitter import Emitter, Sym, emit

Preceding: TypeAlias = list[EarlierOps]
"""The ops before a point: those of each enclosing block, outermost first, then of its own."""

RequestRule: TypeAlias = Callable[["Differentiator", Op, Preceding], list[Op]]


@dataclass(frozen=True)
class Autodiff:
    """The tables that autodiff runs on."""

    expansions: Mapping[str, Expansion]
    late_expansions: Mapping[str, Expansion]
    """For an op whose arguments are independent inputs to the gradient ops inside it. It is
    expanded once those are rewritten."""
    requests: Mapping[str, RequestRule]
    activity: Callable[[list[Op], Iterable[Value], Iterable[Value], set[Value]], Activity]
    rules: Mapping[str, Rule]
    structural_rules: Mapping[str, StructuralRule]
    optimizers: Mapping[str, Callable[..., Sym]]


class Differentiator:
    def __init__(self, autodiff: Autodiff, program: Program) -> None:
        self.autodiff = autodiff
        self.program = program
        self.states = dict(program.states)
        self.frozen = {state.handle for state in self.states.values() if state.stops_gradient}
        self.differentiated: Counter[str] = Counter()
        """For each op name, how many ops got a backward."""

    def run(self) -> Program:
        body = self._block(expand(self.program.body, self.autodiff.expansions), [])
        return replace(self.program, body=without_rules(body), states=self.states, dialect=DIALECT)

    def _block(self, block: Block, enclosing: Preceding) -> Block:
        ops = EarlierOps()
        preceding = [*enclosing, ops]
        for op in block.ops:
            if op.name in self.autodiff.requests:
                ops.extend(self.autodiff.requests[op.name](self, op, preceding))
            elif op.regions:
                regions = tuple(self._block(region, preceding) for region in op.regions)
                out = Emitter(op.line)
                expansion = self.autodiff.late_expansions.get(op.name, Emitter.insert)
                expansion(out, replace(op, regions=regions))
                ops.extend(out.ops)
            else:
                ops.extend([op])
        return Block(block.args, ops.ops(), block.results)

    def sweep(self, op: Op, preceding: Preceding, more_sources: Iterable[Value] = ()) -> Sweep:
        """Emit the backward of a request. Any of the preceding ops may come to save values."""
        request, autodiff = GradientRequest.of(op), self.autodiff
        sources = (*request.wrt, *more_sources)
        relevant = relevant_groups(preceding, sources, request.targets)
        active = autodiff.activity(
            [earlier for ops, position in relevant for earlier in ops.groups[position]],
            sources,
            request.targets,
            self.frozen.union(request.no_grad),
        )
        rules = autodiff.rules, autodiff.structural_rules
        sweep = Sweep(*rules, active, self.differentiated, Emitter(op.line))
        ones = (emit("ones_like", sweep.sym(target)).value for target in request.targets)
        for target, seed in zip(request.targets, request.seeds or ones, strict=True):
            sweep.add(target, seed)
        for ops, position in reversed(relevant):
            sweep.run(ops.groups[position])
            ops.index(position)
        sweep.out.line = op.line
        return sweep

    @cached_property
    def enabled_leaves(self) -> list[Value]:
        roots = (value for value in self.program.externals if value not in self.frozen)
        return unstopped_values(self.program.body.ops, roots, SIGNATURES)[1]

    def new_slot(self, out: Emitter, parameter: Value, role: str, type: Type) -> Sym:
        name = f"{parameter.name}@{role}{len(self.states)}"
        shape = parameter.type.shape if type.rank else ()
        self.states[name] = State.of_zeros(name, Type(type.dtype, shape))
        return Sym(out, self.states[name].handle)


def _with_results(sweep: Sweep, op: Op) -> list[Op]:
    for value, result in zip(GradientRequest.of(op).wrt, op.results, strict=True):
        sweep.out.append("identity", [sweep.cotangent(value)], [result])
    return sweep.out.ops


def rewrite_grad(differentiator: Differentiator, op: Op, preceding: Preceding) -> list[Op]:
    return _with_results(differentiator.sweep(op, preceding), op)


def rewrite_jvp(differentiator: Differentiator, op: Op, preceding: Preceding) -> list[Op]:
    """A backward is linear in its seeds, so its own backward to them is the forward derivative.

    Those seeds only stand in: what is computed from them is dead code, unless it gives a shape.
    """
    request, out = GradientRequest.of(op), Emitter(op.line)
    stand_ins = tuple(Sym(out, target).zeros().value for target in request.targets)
    backward = differentiator.sweep(with_request(op, request._replace(seeds=stand_ins)), preceding)
    gradients = tuple(map(backward.cotangent, request.wrt))
    ops = EarlierOps([*out.ops, *backward.out.ops])
    transposed = with_request(op, GradientRequest(gradients, request.seeds, stand_ins, ()))
    forward = _with_results(differentiator.sweep(transposed, [ops]), transposed)
    return [*ops.ops(), *forward]


def rewrite_append_backward(
    differentiator: Differentiator, op: Op, preceding: Preceding
) -> list[Op]:
    # The op lists only the leaves that it can see; those inside regions are requested too.
    return _with_results(differentiator.sweep(op, preceding, differentiator.enabled_leaves), op)


def rewrite_minimize(differentiator: Differentiator, op: Op, preceding: Preceding) -> list[Op]:
    request, sweep = GradientRequest.of(op), differentiator.sweep(op, preceding)
    settings = {key: value for key, value in op.attrs.items() if key not in ("groups", "optimizer")}
    optimizer = differentiator.autodiff.optimizers.get(op.attrs["optimizer"])
    for parameter in request.wrt:
        if parameter not in sweep.cotangents:
            continue
        dtype, direction = parameter.type.dtype, sweep.sym(sweep.cotangents[parameter])
        if optimizer:
            # Half precision holds neither Adam's epsilon nor the squares of small gradients.
            g = sweep.sym(sweep.cotangent(parameter))
            g = _converted(g, "f64" if dtype == "f64" else "f32")
            new_slot = partial(differentiator.new_slot, sweep.out, parameter)
            direction = _converted(optimizer(g, new_slot, **settings), dtype)
        rate = _converted(sweep.sym(*request.learning_rate), dtype)
        sweep.out.infer("descend", parameter, direction.value, rate.value)
    return sweep.out.ops


def _converted(x: Sym, dtype: str) -> Sym:
    return x if x.type.dtype == dtype else emit("astype", x, dtype=dtype)


REQUEST_RULES: dict[str, RequestRule] = {
    "grad": rewrite_grad,
    "jvp": rewrite_jvp,
    "append_backward": rewrite_append_backward,
    "minimize": rewrite_minimize,
}
