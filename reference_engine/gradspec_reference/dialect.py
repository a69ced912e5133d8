"""The types and ops that the engine adds to the language's.

Those that autodiff emits are closed under differentiation: each has a gradient made of ops from
here and from the language, which is what gives gradients of any order.

Beside "tensor", "array" and "state" there are two kinds of value. "rows" is a row-sparse
cotangent. "stack" is what a region saves for its backward; see `StackType`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from gradspec import Type
from gradspec.ir import inference, table
from gradspec.ir.checks import require
from gradspec.ir.signature import Operand, Signature
from gradspec.ir.transforms import Once
from gradspec.ir.types import FLOATS, INTEGERS


@dataclass(frozen=True, eq=False, slots=True)
class StackType(Type):
    """An immutable stack of frames, each with one value per slot.

    A stack type has one `tuple_push` and one `tuple_pop` in the whole program, so it compares by
    identity, and slot k is a plain edge from that push's operand to that pop's result.

    A stack's cotangent is a stack of its active slots' cotangents, and push and pop are each
    other's adjoint. Popping the empty stack gives absent values, so it is the zero, and stacks add
    frame by frame from the top.
    """

    dtype: str = "frames"
    kind: str = "stack"
    slots: tuple[Type, ...] = ()

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __str__(self) -> str:
        return f"stack({', '.join(map(str, self.slots))})"


def as_kind(type: Type, kind: str) -> Type:
    return Type(type.dtype, type.shape, kind)


def _first(first: Any, *_: Any, **__: Any) -> Type:
    return first  # type: ignore[no-any-return]


def _as_like(g: Type, *operands: Type, **_: Any) -> Type:
    return Type(g.dtype, operands[-1].shape)


def _push(stack: StackType, values: Sequence[Type]) -> Type:
    kinds = [[(type.kind, type.dtype, type.rank) for type in ts] for ts in (values, stack.slots)]
    require(kinds[0] == kinds[1], f"pushes other values than {stack} holds")
    return stack


def _with_indices(x: Type, **window: Any) -> tuple[Type, Type]:
    out = inference.pool2d(x, **window)
    return out, Type("i64", out.shape)


G = Operand("g", FLOATS)
X = Operand("x", FLOATS)
FIXED = Operand("x", FLOATS, differentiable=False)
LIKE = Operand("like", shared=False, differentiable=False)
"""An operand that gives only its shape."""
INDEX = Operand("indices", INTEGERS, shared=False)
POSITION = table.POSITION
MASK = Operand("mask", ("bool",), shared=False)
SCALE, BIAS = (Operand(name, FLOATS, optional=True) for name in ("scale", "bias"))
ARRAY = Operand("a", FLOATS, kind="array")
STACK = Operand("stack", ("frames",), shared=False, kind="stack")
ANYTHING = Operand("value", (*LIKE.dtypes, "frames"), shared=False, kind="any")


def _op(name: str, infer: Any, *operands: Operand, doc: str, **traits: Any) -> Signature:
    return Signature(name, doc, operands, infer=infer, **traits)


# fmt: off
_ENGINE_OPS = [
    # Forms of language ops that expose what their gradients need.
    _op("normalize_batch", _first, X, SCALE, BIAS, allocates=True,
        doc="batch_norm in training, without state."),
    _op("normalize_with", _first, X, FIXED, FIXED, SCALE, BIAS, allocates=True,
        doc="batch_norm in inference."),
    _op("move_statistics", lambda x, mean, var, **_: (mean, var), FIXED, FIXED, FIXED,
        doc="batch_norm's running mean and variance after a batch."),
    _op("max_pool2d_with_indices", _with_indices, X, doc="Also where each maximum was."),
    _op("dropout_mask", lambda x, rate: Type("bool", x.shape), FIXED, doc="True where kept."),
    _op("dropout_with_mask", _first, X, MASK, doc="Keeps and rescales."),
    _op("block", None, control=Once(), doc="Runs its body once, as a call with no name."),
    # Adjoints, and their adjoints.
    _op("relu_grad", _first, G, FIXED, doc="`g` where `x` is positive."),
    _op("normal_cdf", _first, X, doc="For gelu."),
    _op("sum_like", _as_like, G, LIKE, doc="Undoes a broadcast."),
    _op("broadcast_like", _as_like, G, LIKE, doc="Undoes a sum."),
    _op("reshape_like", _as_like, G, LIKE, doc="Undoes a reshape."),
    _op("split_like", lambda g, likes, axis: tuple(_as_like(g, like) for like in likes),
        G, replace(LIKE, variadic=True), doc="Undoes a concat."),
    _op("divide_by_count", _first, G, LIKE, doc="By the size of `like` over `axis`, less `less`."),
    _op("has_single_element", lambda like, axis: Type("bool"), LIKE, measures=True,
        doc="Over `axis`."),
    _op("prod_derivative", _first, X, Operand("directions", FLOATS, variadic=True),
        doc="The gradient of prod's repeated derivative along the directions."),
    _op("slice_grad", _as_like, G, LIKE, doc="Pads with zeros."),
    _op("take_grad", _as_like, G, INDEX, LIKE, doc="Adds into zeros."),
    _op("take_along_axis_grad", _as_like, G, INDEX, LIKE, doc="Adds into zeros."),
    _op("sequence_repeat", _as_like, G, INDEX, LIKE, doc="Each sequence's row, once per row."),
    _op("conv2d_grad_input", _as_like, G, X, LIKE, allocates=True,
        doc="From the cotangent and the filters."),
    _op("conv2d_grad_filter", _as_like, G, X, LIKE, allocates=True,
        doc="From the cotangent and the input."),
    _op("avg_pool2d_grad", _as_like, G, LIKE, doc="Spreads over each window."),
    _op("pool_scatter", _as_like, G, INDEX, LIKE, allocates=True,
        doc="Adds at the maxima's places."),
    _op("pool_gather", _as_like, G, INDEX, doc="Picks at the maxima's places."),
    # Cotangents that are not dense tensors.
    _op("zero", None, constant=True,
        doc="The zero of its static type, or of a stack, array or rows."),
    _op("accumulate", _first, ANYTHING, ANYTHING, doc="Adds two stacks, arrays or rows."),
    _op("or_zeros", _as_like, G, LIKE, doc="Zeros in place of an absent value."),
    _op("rows", lambda g, indices, like: as_kind(like, "rows"), G, INDEX, LIKE,
        doc="take_grad on axis 0, left sparse."),
    _op("to_dense", _as_like, replace(G, kind="rows"), LIKE, doc="Adds the rows into zeros."),
    _op("array_entry", lambda g, i: as_kind(g, "array"), G, POSITION,
        doc="Zero but for element i."),
    _op("array_entry_read", _as_like, ARRAY, POSITION, LIKE, doc="Element i, or zeros."),
    _op("array_erase", _first, ARRAY, POSITION, doc="Makes element i zero."),
    _op("array_unstack", lambda g: Type(g.dtype, g.shape[1:], "array"), G, doc="One per row."),
    _op("array_restack", _as_like, ARRAY, LIKE, doc="Stacks, with zeros for absent elements."),
    _op("tuple_push", _push, STACK, replace(ANYTHING, variadic=True), doc="One more frame."),
    _op("tuple_pop", lambda stack: (stack, *stack.slots), STACK, doc="The rest, then the top."),
    _op("tuple_depth", inference.size, STACK, measures=True, doc="The number of frames."),
    # Updates and placement.
    _op("descend", lambda *_: (), replace(FIXED, kind="state"), replace(FIXED, kind="any"), FIXED,
        writes=table.first_operand, doc="state -= rate * direction, which is dense or rows."),
    _op("to_device", _first, Operand("x"), doc="Moves a scalar that the host may hold."),
    # What the optimising passes emit.
    _op("fused", None, replace(X, variadic=True), allocates=True,
        doc="The sum that `of` names, of the first operand and a product of the other two."),
    _op("number", None, constant=True, doc="A scalar constant, as a Python number."),
    _op("count", None, replace(table.ANY, variadic=True),
        doc="The op that `of` names, on two scalars, as a Python number."),
    _op("as_tensor", _first, table.ANY, doc="A scalar that may be a Python number."),
    _op("select", inference.take, table.ANY, POSITION, view=True, doc="`take` of one index."),
]
# fmt: on

DIALECT = {signature.name: signature for signature in _ENGINE_OPS}
SIGNATURES = table.SIGNATURES | DIALECT
