"""What a fault is, and the ways to swap one into the engine's tables."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias

from gradspec import Executable, GradientRequest, Op
from gradspec.ir.requests import with_request
from gradspec.ir.table import SIGNATURES
from gradspec_reference.autodiff.activity import Activity
from gradspec_reference.autodiff.rules import Rule
from gradspec_reference.emitter import Emitter
from gradspec_reference.engine import Engine
from gradspec_reference.passes.plan import Pass
from gradspec_reference.runtime.context import Context, plain

Injection: TypeAlias = Callable[[Engine], Engine]
Function: TypeAlias = Callable[..., Any]

LOOPS = [op.name for op in SIGNATURES.values() if op.control and op.control.repeats]
REQUESTS = [op.name for op in SIGNATURES.values() if op.requests_gradient]


@dataclass(frozen=True)
class Fault:
    name: str
    area: str
    about: str
    breaks: tuple[str, ...]
    """The spec's rules that it breaks. A case that cites one of them must catch it."""
    inject: Injection
    wrap: Callable[[Executable], Executable] = lambda executable: executable
    """For a fault that lies outside the engine's tables."""
    schedule: str = "program"


def faults_of(area: str) -> Callable[..., Fault]:
    def fault(
        name: str, about: str, breaks: str, inject: Injection = lambda e: e, **options: Any
    ) -> Fault:
        return Fault(name, area, about, tuple(breaks.split()), inject, **options)

    return fault


def _editing(table: str, names: Iterable[str], edit: Callable[[Any], Any]) -> Injection:
    def inject(engine: Engine) -> Engine:
        entries = getattr(engine.autodiff, table)
        edited: Any = {**entries, **{name: edit(entries.get(name)) for name in names}}
        return replace(engine, autodiff=replace(engine.autodiff, **{table: edited}))

    return inject


def rule(name: str, *partials: Function) -> Injection:
    """Other gradient functions for an op's first operands."""

    def edit(right: Rule | None) -> Rule:
        return (*partials, *(right or ())[len(partials) :])

    return _editing("rules", [name], edit)


def around(table: str, names: Iterable[str], wrong: Function) -> Injection:
    """`wrong(right, ...)` in place of each named function of one of autodiff's tables."""
    return _editing(table, names, lambda right: partial(wrong, right))


def miscompiling(names: Iterable[str], wrong: Callable[[Emitter, Op], Op | None]) -> Injection:
    """Each named op is rewritten before autodiff, to what `wrong` emits and then gives."""

    def expansion(out: Emitter, op: Op) -> None:
        if last := wrong(out, op):
            out.insert(last)

    return _editing("expansions", names, lambda _: expansion)


def misreading(edit: Function, names: Iterable[str] = REQUESTS) -> Injection:
    """The gradient ops act on `edit(request, differentiator)` in place of their request."""

    def wrong(right: Function, differentiator: Any, op: Op, scope: Any) -> Any:
        return right(
            differentiator, with_request(op, edit(GradientRequest.of(op), differentiator)), scope
        )

    return around("requests", names, wrong)


def activity(wrong: Callable[..., Activity]) -> Injection:
    """`wrong(right, scope, sources, targets, cut)` in place of the activity analysis."""

    def inject(engine: Engine) -> Engine:
        analysis = partial(wrong, engine.autodiff.activity)
        return replace(engine, autodiff=replace(engine.autodiff, activity=analysis))

    return inject


def kernel(name: str, function: Function) -> Injection:
    return lambda engine: replace(engine, kernels={**engine.kernels, name: plain(function)})


def around_kernel(names: Iterable[str], wrong: Function) -> Injection:
    """`wrong(right, op, *operands)` in place of each named op's prepared kernel."""

    def inject(engine: Engine) -> Engine:
        def prepare(op: Op, context: Context) -> Function:
            return partial(wrong, engine.kernels[op.name](op, context), op)

        return replace(engine, kernels={**engine.kernels, **dict.fromkeys(names, prepare)})

    return inject


def passes(old: Pass, *new: Pass) -> Injection:
    """Other passes, or none, in place of one."""

    def inject(engine: Engine) -> Engine:
        swapped = [p for right in engine.passes for p in (new if right is old else [right])]
        return replace(engine, passes=swapped)

    return inject
