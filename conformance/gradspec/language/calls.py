"""Calls of ops: from arguments as written to typed operands and canonical attributes."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from gradspec.ir import attributes
from gradspec.ir.checks import Mismatch, is_integer_scalar, require
from gradspec.ir.graph import Op, Value
from gradspec.ir.inference import range_size
from gradspec.ir.signature import REQUIRED, Operand, Signature
from gradspec.ir.table import SIGNATURES
from gradspec.ir.types import INTEGERS, NUMBERS, Type
from gradspec.language import hints
from gradspec.language.builder import SourceBuilder
from gradspec.language.terms import Term, describe, is_literal, natural_dtype


def bind(
    parameters: Mapping[str, Term], args: Sequence[Term], keywords: Mapping[str, Term]
) -> dict[str, Term]:
    """Match arguments to `parameters`, which maps each name to its default or to REQUIRED."""
    if len(args) > len(parameters):
        raise Mismatch(f"takes at most {len(parameters)} arguments ({', '.join(parameters)})")
    given = dict(zip(parameters, args, strict=False))
    for name, term in keywords.items():
        if name not in parameters:
            raise Mismatch(f"has no argument '{name}'{hints.for_argument(name, parameters)}")
        require(name not in given, f"got '{name}' twice")
        given[name] = term
    bound = {**parameters, **given}
    for name, term in bound.items():
        if term is REQUIRED:
            raise Mismatch(f"needs the argument '{name}'")
    return bound


def parameters_of(signature: Signature) -> dict[str, Term]:
    operands = {o.name: None if o.optional else REQUIRED for o in signature.operands}
    return operands | {attribute.name: attribute.default for attribute in signature.attributes}


def _shared_dtype(builder: SourceBuilder, given: Sequence[tuple[Operand, Term]]) -> str | None:
    shared = [(role, term) for role, term in given if role.shared]
    for _, term in shared:
        if isinstance(term, Value):
            return term.type.dtype
    if not shared:
        return None
    dtype = natural_dtype([term for _, term in shared if is_literal(term)], builder.float_dtype)
    return builder.float_dtype if dtype == "i64" and dtype not in shared[0][0].dtypes else dtype


def _canonical(signature: Signature, bound: Mapping[str, Term], first: Type) -> dict[str, Any]:
    attrs = {}
    for attribute in signature.attributes:
        term = bound[attribute.name]
        try:
            items = term if isinstance(term, list) else [term]
            is_static = not any(isinstance(item, Value) for item in items)
            require(is_static, "must be a literal or an unroll index, not a tensor")
            attrs[attribute.name] = attribute.canonical(term, first)
        except Mismatch as error:
            raise Mismatch(f"'{attribute.name}' {error}") from None
    return attrs


def apply(builder: SourceBuilder, name: str, *args: Term, **keywords: Term) -> Term:
    """Emit the op `name`. Gives its result, or a list if it has several."""
    signature = SIGNATURES[name]
    bound = bind(parameters_of(signature), args, keywords)
    given: list[tuple[Operand, Term]] = []
    for role in signature.operands:
        term = bound[role.name]
        if role.variadic:
            require(isinstance(term, list) and term, f"'{role.name}' must be a list of tensors")
            given += [(role, item) for item in term]
        elif term is not None or not role.optional:
            given.append((role, term))
    dtype = _shared_dtype(builder, given)
    operands = [
        builder.value(term, f"'{role.name}'", dtype if role.shared else _own_dtype(role))
        for role, term in given
    ]
    attrs = _canonical(signature, bound, operands[0].type if operands else Type("bool"))
    if any(role.optional for role in signature.operands):
        attrs["present"] = tuple(role.name for role, _ in given if role.optional)
    results = builder.infer(name, *operands, **attrs)
    if builder.lengths:
        _keep_sequences(builder, signature, builder.ops[-1])
    return results[0] if len(results) == 1 else list(results)


def _own_dtype(role: Operand) -> str | None:
    return "i64" if role.dtypes == INTEGERS else None


def _keep_sequences(builder: SourceBuilder, signature: Signature, op: Op) -> None:
    """An op that works row by row on a ragged operand gives the same sequences."""
    for source in signature.row_wise(op) if signature.row_wise else ():
        if source in builder.lengths:
            builder.lengths[op.result] = builder.lengths[source]
            return


# Ops that the source writes otherwise than the IR holds them.


def _as_dtype(builder: SourceBuilder, term: Term, dtype: Term) -> Term:
    if dtype is None:
        return term
    if is_literal(term):
        return builder.literal(term, attributes.dtype(dtype, dtype))
    return apply(builder, "astype", term, dtype)


def _converting_first(name: str) -> Callable[..., Term]:
    """An op whose `dtype` argument converts its operand beforehand."""

    def form(builder: SourceBuilder, dtype: Term, x: Term, **rest: Term) -> Term:
        return apply(builder, name, _as_dtype(builder, x, dtype), **rest)

    return form


def _astype(builder: SourceBuilder, x: Term, dtype: Term) -> Term:
    """A fraction is not rounded to `float` on its way to another float dtype."""
    is_fraction = is_literal(x) and natural_dtype(x, "f64") == "f64"
    if is_fraction and isinstance(dtype, Type) and dtype.is_float:
        x = builder.literal(x, dtype.dtype)
    return apply(builder, "astype", x, dtype)


def _converting_to(name: str, dtype: str, sources: Sequence[str]) -> Callable[..., Term]:
    """An op that the array API defines on more dtypes than the IR does."""

    def form(builder: SourceBuilder, x: Term, **rest: Term) -> Term:
        if isinstance(x, Value) and x.type.kind == "tensor" and x.type.dtype in sources:
            x = apply(builder, "astype", x, Type(dtype))
        return apply(builder, name, x, **rest)

    return form


def _concat(builder: SourceBuilder, arrays: Term, axis: Term) -> Term:
    if axis is None and isinstance(arrays, list):
        arrays = [apply(builder, "reshape", x, [-1]) for x in arrays]
    return apply(builder, "concat", arrays, 0 if axis is None else axis)


def _with_shape(name: str, builder: SourceBuilder, x: Term, shape: Term) -> Term:
    """The op `name`, or its dynamic form if a size is a value."""
    items = shape if isinstance(shape, list) else [shape]
    if not any(isinstance(item, Value) for item in items):
        return apply(builder, name, x, shape)
    require(None not in items, "a size must be an integer scalar, not None")
    sizes = [_size(builder, item) for item in items if isinstance(item, Value)]
    marked = [None if isinstance(item, Value) else item for item in items]
    return apply(builder, f"dynamic_{name}", x, sizes, marked)


def _size(builder: SourceBuilder, size: Value) -> Term:
    require(is_integer_scalar(size.type), f"a size must be an integer scalar, not {describe(size)}")
    return size if size.type.dtype == "i64" else apply(builder, "astype", size, Type("i64"))


def _full(builder: SourceBuilder, shape: Term, fill_value: Term, dtype: Term) -> Term:
    return _with_shape("full", builder, _as_dtype(builder, fill_value, dtype), shape)


def _filled(number: int, builder: SourceBuilder, shape: Term, dtype: Term) -> Term:
    """`zeros` and `ones`."""
    dtype = Type(builder.float_dtype) if dtype is None else dtype
    return _full(builder, shape, bool(number) if dtype == Type("bool") else number, dtype)


def _sorting(name: str, builder: SourceBuilder, stable: Term, **rest: Term) -> Term:
    """A stable order is also one that `stable=False` admits."""
    require(isinstance(stable, bool), f"'stable' must be True or False, not {describe(stable)}")
    return apply(builder, name, **rest)


def _arange(builder: SourceBuilder, start: Term, stop: Term, step: Term, dtype: Term) -> Term:
    bounds = [0, start, step] if stop is None else [start, stop, step]
    require(bounds[2] != 0, "'step' cannot be 0")
    terms = [_as_dtype(builder, bound, dtype) for bound in bounds]
    result = apply(builder, "arange", *terms)
    if not all(map(is_literal, bounds)):
        return result
    require(math.isfinite((bounds[1] - bounds[0]) / bounds[2]), "needs finite bounds")
    sized = Value(Type(result.type.dtype, (range_size(*bounds),)))
    return builder.append("arange", builder.ops.pop().operands, [sized])[0]


def _one_hot(builder: SourceBuilder, dtype: Term, **rest: Term) -> Term:
    dtype = Type(builder.float_dtype) if dtype is None else dtype
    return apply(builder, "one_hot", dtype=dtype, **rest)


def _pool(name: str) -> Callable[..., Term]:
    def form(builder: SourceBuilder, x: Term, kernel: Term, stride: Term, padding: Term) -> Term:
        return apply(builder, name, x, kernel, kernel if stride is None else stride, padding)

    return form


def _lengths_of(builder: SourceBuilder, rows: Term) -> Value:
    if not isinstance(rows, Value) or rows not in builder.lengths:
        raise Mismatch(
            f"needs a ragged value, not {describe(rows)}: "
            "an input with ragged=True, or what row-wise ops make of one"
        )
    return builder.lengths[rows]


def _sequence_sum(builder: SourceBuilder, x: Term) -> Term:
    return apply(builder, "sequence_sum", x, _lengths_of(builder, x))


def _target_assign(builder: SourceBuilder, rows: Term, match: Term, mismatch: Term) -> Term:
    lengths = _lengths_of(builder, rows)
    if mismatch is None:
        mismatch = False if rows.type.dtype == "bool" else 0
    weight = Type(rows.type.dtype if rows.type.is_float else builder.float_dtype)
    return apply(builder, "target_assign", rows, lengths, match, mismatch, weight)


def _all_sum(builder: SourceBuilder, x: Term) -> Term:
    require(builder.block.parent == "parallel_do", "must stand directly inside parallel_do")
    return apply(builder, "all_sum", x)


Form = tuple[Callable[..., Term], dict[str, Term]]
"""A function of the builder and named arguments, and those arguments' defaults."""


def _with(name: str, **defaults: Term) -> dict[str, Term]:
    return parameters_of(SIGNATURES[name]) | defaults


def _plain(name: str) -> Form:
    return lambda builder, **bound: apply(builder, name, **bound), _with(name)


_NOT_WRITTEN_AS_CALLS = (
    "slice",
    "index_update",
    "boolean_mask",
    "read_state",
    "dynamic_reshape",
    "dynamic_broadcast_to",
    "dynamic_full",
)
_TAKE_DTYPE = ("sum", "prod", "cumulative_sum", "zeros_like", "ones_like")

OP_FORMS: dict[str, Form] = {
    **{
        name: _plain(name)
        for name, signature in SIGNATURES.items()
        if signature.infer and name not in _NOT_WRITTEN_AS_CALLS
    },
    **{name: (_converting_first(name), _with(name, dtype=None)) for name in _TAKE_DTYPE},
    **{name: (_pool(name), _with(name, stride=None)) for name in ("max_pool2d", "avg_pool2d")},
    **{name: (_converting_to(name, "bool", NUMBERS), _with(name)) for name in ("any", "all")},
    **{n: (_converting_to(n, "f32", INTEGERS), _with(n)) for n in ("isnan", "isfinite")},
    **{name: (partial(_with_shape, name), _with(name)) for name in ("reshape", "broadcast_to")},
    **{n: (partial(_sorting, n), _with(n, stable=True)) for n in ("sort", "argsort")},
    "zeros": (partial(_filled, 0), {"shape": REQUIRED, "dtype": None}),
    "ones": (partial(_filled, 1), {"shape": REQUIRED, "dtype": None}),
    "astype": (_astype, _with("astype")),
    "concat": (_concat, _with("concat")),
    "full": (_full, {"shape": REQUIRED, "fill_value": REQUIRED, "dtype": None}),
    "arange": (_arange, {"start": REQUIRED, "stop": None, "step": 1, "dtype": None}),
    "one_hot": (_one_hot, _with("one_hot", dtype=None)),
    "sequence_sum": (_sequence_sum, {"x": REQUIRED}),
    "target_assign": (_target_assign, {"rows": REQUIRED, "match": REQUIRED, "mismatch": None}),
    "all_sum": (_all_sum, _with("all_sum")),
}
