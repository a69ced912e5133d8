"""`grad`, `jvp`, `append_backward`, `minimize` and the optimizers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from gradspec.analysis.paths import active_values, crossings, requests_in, unstopped_values
from gradspec.ir import attributes
from gradspec.ir.attributes import is_integer
from gradspec.ir.checks import Mismatch, require
from gradspec.ir.graph import Op, Value
from gradspec.ir.program import Program
from gradspec.ir.requests import GradientRequest
from gradspec.ir.signature import REQUIRED
from gradspec.ir.table import SIGNATURES
from gradspec.ir.types import Type
from gradspec.language.builder import SourceBuilder
from gradspec.language.calls import Form, apply
from gradspec.language.terms import Optimizer, Term, describe


def _listed(term: Term) -> list[Term]:
    return term if isinstance(term, list) else [term]


def _floats(terms: Term, what: str) -> tuple[Value, ...]:
    for term in _listed(terms):
        is_float = isinstance(term, Value) and term.type.is_float and term.type.kind != "array"
        require(is_float, f"'{what}' must be a float tensor, not {describe(term)}")
    return tuple(_listed(terms))


def _no_grad(terms: Term) -> tuple[Value, ...]:
    values = () if terms is None else tuple(_listed(terms))
    for term in values:
        require(isinstance(term, Value), f"'no_grad' must list values, not {describe(term)}")
    return values


def _loss(term: Term) -> tuple[Value, ...]:
    require(not isinstance(term, list), "'loss' must be one float tensor, not a list")
    return _floats(term, "loss")


def _seeds(
    builder: SourceBuilder, seeds: Term, owners: Term, noun: str, owner: str
) -> tuple[Value, ...]:
    """A seed or a tangent for each of `owners`, which is a value or a list of them."""
    # For one value, a list of numbers is its seed; a list of one tensor holds its seed.
    holds_seed = isinstance(seeds, list) and [type(seed) for seed in seeds] == [Value]
    terms = _listed(seeds) if isinstance(owners, list) or holds_seed else [seeds]
    values = _listed(owners)
    require(len(terms) == len(values), f"needs one {noun} for each {owner}, {len(values)} in all")
    made = []
    for term, value in zip(terms, values, strict=True):
        wanted = value.type.tensor
        seed = builder.value(term, f"a {noun}", wanted.dtype)
        if seed.type == Type(wanted.dtype) and wanted.rank:
            seed = _filling(builder, value, seed)
        fits = seed.type.join(wanted) and seed.type.admits(wanted.shape)
        require(fits, f"a {noun} of type {seed.type} does not fit its {owner}, {wanted}")
        made.append(seed)
    return tuple(made)


def _filling(builder: SourceBuilder, like: Value, scalar: Value) -> Term:
    if like.type.kind == "state":
        return apply(builder, "full", scalar, list(like.type.shape))
    return apply(builder, "multiply", apply(builder, "ones_like", like), scalar)


def _emit(
    builder: SourceBuilder, name: str, request: GradientRequest, **attrs: Any
) -> Sequence[Value]:
    results = builder.request(name, request, **attrs)
    for value, gradient in zip(request.wrt, results, strict=False):
        if value in builder.lengths:
            builder.lengths[gradient] = builder.lengths[value]
    return results


def _grad(builder: SourceBuilder, y: Term, x: Term, seeds: Term, no_grad: Term) -> Term:
    targets, wrt = _floats(y, "y"), _floats(x, "x")
    require(targets and wrt, "needs at least one 'y' and one 'x'")
    seeded = () if seeds is None else _seeds(builder, seeds, y, "seed", "target")
    results = _emit(builder, "grad", GradientRequest(targets, seeded, wrt, _no_grad(no_grad)))
    return list(results) if isinstance(x, list) else results[0]


def _jvp(builder: SourceBuilder, y: Term, x: Term, tangents: Term, no_grad: Term) -> Term:
    targets, wrt = _floats(y, "y"), _floats(x, "x")
    require(targets and wrt, "needs at least one 'y' and one 'x'")
    seeds = _seeds(builder, tangents, x, "tangent", "'x'")
    results = builder.request("jvp", GradientRequest(targets, seeds, wrt, _no_grad(no_grad)))
    return list(results) if isinstance(y, list) else results[0]


def _append_backward(builder: SourceBuilder, loss: Term, no_grad: Term) -> None:
    builder.require_top_level()
    roots, ops = builder.gradient_roots(), builder.block.ops
    top_level = {result for op in ops for result in op.results if result.type.kind == "tensor"}
    _, leaves = unstopped_values(ops, roots, SIGNATURES)
    enabled = (leaf for leaf in leaves if leaf in top_level)
    request = GradientRequest(_loss(loss), (), (*roots, *enabled), _no_grad(no_grad))
    gradients = _emit(builder, "append_backward", request)
    builder.gradients = dict(zip(request.wrt, gradients, strict=True))


def leaf_gradient(builder: SourceBuilder, leaf: Term) -> Value:
    """`x.grad`."""
    if builder.gradients is None:
        raise Mismatch(".grad needs an earlier append_backward")
    [value] = _floats([leaf], "what stands before .grad")
    if value in builder.gradients:
        return builder.gradients[value]
    is_variable = value.type.kind == "state" and not builder.states[value.name or ""].trainable
    cause = "only a leaf of the latest append_backward has .grad; use grad for other values"
    require(value.stop_gradient or is_variable, cause)
    return _zeros_like(builder, value)


def _zeros_like(builder: SourceBuilder, value: Value) -> Value:
    tensor = builder.emit("read_state", value) if value.type.kind == "state" else value
    zeros: Value = apply(builder, "zeros_like", tensor)
    return zeros


def _minimize(builder: SourceBuilder, loss: Term, optimizer: Term, no_grad: Term) -> None:
    cause = f"needs sgd(...), momentum(...) or adam(...), not {describe(optimizer)}"
    require(isinstance(optimizer, Optimizer), cause)
    targets = _loss(loss)
    parameters = tuple(state.handle for state in builder.states.values() if state.trainable)
    rate = builder.value(optimizer.learning_rate, "'lr'", _covering_dtype(parameters or targets))
    is_scalar = rate.type.is_float and rate.type == Type(rate.type.dtype)
    require(is_scalar, f"'lr' must be a float of rank 0, not {rate.type}")
    request = GradientRequest(targets, (), parameters, _no_grad(no_grad), (rate,))
    _emit(builder, "minimize", request, **optimizer.attrs)


def _covering_dtype(values: Sequence[Value]) -> str:
    """The narrowest float dtype that holds every number which one of the values can."""
    dtypes = {value.type.dtype for value in values}
    return dtypes.pop() if len(dtypes) == 1 else "f64" if "f64" in dtypes else "f32"


def _optimizer(name: str, **defaults: float) -> Form:
    def form(builder: SourceBuilder, lr: Term, **settings: Term) -> Optimizer:
        for key, term in settings.items():
            is_number = is_integer(term) or isinstance(term, float)
            require(is_number and term >= 0, f"'{key}' must be a number that is not negative")
            require(not key.startswith("beta") or term < 1, f"'{key}' must be below 1")
        numbers = {key: attributes.number()(term, Type("f64")) for key, term in settings.items()}
        return Optimizer(lr, {"optimizer": name, **numbers})

    return form, {"lr": REQUIRED, **defaults}


GRADIENT_FORMS: dict[str, Form] = {
    "grad": (_grad, {"y": REQUIRED, "x": REQUIRED, "seeds": None, "no_grad": None}),
    "jvp": (_jvp, {"y": REQUIRED, "x": REQUIRED, "tangents": REQUIRED, "no_grad": None}),
    "append_backward": (_append_backward, {"loss": REQUIRED, "no_grad": None}),
    "minimize": (_minimize, {"loss": REQUIRED, "optimizer": REQUIRED, "no_grad": None}),
    "sgd": _optimizer("sgd"),
    "momentum": _optimizer("momentum", mu=0.9),
    "adam": _optimizer("adam", beta1=0.9, beta2=0.999, eps=1e-8),
}


def check_requests(builder: SourceBuilder, program: Program) -> None:
    """The checks that must wait for the whole program: a later trip can unstop a carry."""
    unstopped: set[Value] | None = None
    for op, scope in requests_in(program):
        if op.name not in ("grad", "jvp"):
            continue
        builder.line = op.line
        request = GradientRequest.of(op)
        for value in set(request.wrt).difference(program.externals):
            if unstopped is None:
                roots = builder.gradient_roots()
                unstopped, _ = unstopped_values(program.body.ops, roots, SIGNATURES)
            require(
                value in unstopped or value.stop_gradient,
                f"{op.name}: '{value.name or 'x'}' stops gradients, since no input or parameter "
                "reaches it; set its stop_gradient to False to make it a leaf",
            )
        _check_no_all_sum(op, scope)
    if {"jvp", "custom_gradient"} <= {op.name for op in program.walk()}:
        _check_no_custom_rule(builder, program)
    builder.line = 0


def _check_no_custom_rule(builder: SourceBuilder, program: Program) -> None:
    for op, crossing in crossings(program).items():
        builder.line = op.line
        lines = [crossed.line for crossed in crossing.ops if crossed.name == "custom_gradient"]
        if op.name == "jvp" and lines:
            raise Mismatch(
                f"jvp: a path crosses the @custom_gradient that line {min(lines)} calls, or a "
                "gradient through it, and its rule is for reverse mode alone"
            )


def _check_no_all_sum(request: Op, scope: Sequence[Op]) -> None:
    # An all_sum that is in the scope, and not in a region of it, belongs to an enclosing block.
    sums = [op for op in scope if op.name == "all_sum"]
    if sums:
        active = active_values(scope, GradientRequest.of(request), SIGNATURES)
        crosses = any(active.issuperset((*op.operands, op.result)) for op in sums)
        cause = "inside parallel_do it is per place, and cannot cross all_sum"
        require(not crosses, f"{request.name}: {cause}")
