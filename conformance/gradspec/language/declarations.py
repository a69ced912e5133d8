"""Inputs, state and readers."""

from __future__ import annotations

from functools import partial

from gradspec.ir.attributes import is_integer
from gradspec.ir.checks import Mismatch, require
from gradspec.ir.graph import Reader, State, Value
from gradspec.ir.signature import REQUIRED
from gradspec.ir.types import Array, Type
from gradspec.language.builder import SourceBuilder
from gradspec.language.calls import Form
from gradspec.language.terms import Normal, Term, describe, is_literal, literal_array


def _declared_type(builder: SourceBuilder, name: str, type: Term) -> Type:
    taken = name in builder.inputs or name in builder.states or name in builder.readers
    require(not taken, f"'{name}' is already declared")
    if not isinstance(type, Type):
        raise Mismatch(f"needs a type, such as float[2, None], not {describe(type)}")
    return type


def _stored(builder: SourceBuilder, term: Term, type: Type) -> Array:
    """An initial value or a batch: a number that fills the type, a list, or `normal`."""
    require(isinstance(term, Normal) or is_literal(term), f"{describe(term)} is not a literal")
    if isinstance(term, list):
        array = literal_array(term, type.dtype)
        if not array.size and array.ndim < type.rank:  # [] cannot show the sizes after its 0.
            array = array.reshape(array.shape + tuple(n or 0 for n in type.shape[array.ndim :]))
        require(type.admits(array.shape), f"a value of shape {list(array.shape)} is not {type}")
        return array
    require(type.is_static, f"only a list can give the shape of {type}")
    if not isinstance(term, Normal):
        return builder.reserve(type, literal_array(term, type.dtype))
    require(type.is_float, f"normal cannot fill {type}")
    return builder.reserve(type, term)


def _data(builder: SourceBuilder, name: str, type: Term, ragged: Term) -> Value:
    builder.require_top_level()
    value = Value(_declared_type(builder, name, type), name)
    require(isinstance(ragged, bool), "'ragged' must be True or False")
    if ragged:
        cause = "a ragged input's type is that of all its rows together, such as float[None, 2]"
        require(value.type.rank, cause)
        builder.lengths[value] = Value(Type("i64", (None,)), f"{name}.lengths")
    builder.inputs[name] = value
    builder.allow_flags([value])
    return value


def _state(builder: SourceBuilder, name: str, type: Term, init: Term, *, trainable: bool) -> State:
    type = _declared_type(builder, name, type)
    require(type.is_static, f"a state's shape must be static, not {type}")
    require(type.is_float or not trainable, f"a parameter must be float, not {type}")
    handle = Value(Type(type.dtype, type.shape, "state"), name)
    state = State(name, handle, _stored(builder, init, type), trainable, builder.enclosing)
    builder.states[name] = state
    builder.append("declare", [handle], ())
    builder.allow_flags([handle])
    return state


def _reader(builder: SourceBuilder, name: str, type: Term, batches: Term) -> Reader:
    type = _declared_type(builder, name, type)
    require(isinstance(batches, list), f"'batches' must be a list, not {describe(batches)}")
    reader = Reader(name, type, tuple(_stored(builder, batch, type) for batch in batches))
    builder.readers[name] = reader
    return reader


def _read(builder: SourceBuilder, reader: Term) -> Value:
    builder.require_top_level()
    require(isinstance(reader, Reader), f"needs a reader, not {describe(reader)}")
    return builder.append("read", (), [Value(reader.type)], reader=reader.name)[0]


def _normal(builder: SourceBuilder, seed: Term, scale: Term) -> Normal:
    require(is_integer(seed) and 0 <= seed < 2**32, "'seed' must be an integer from 0 to 2**32 - 1")
    require(is_integer(scale) or isinstance(scale, float), "'scale' must be a number")
    return Normal(seed, scale)


DECLARATIONS: dict[str, Form] = {
    "data": (_data, {"type": REQUIRED, "ragged": False}),
    "parameter": (partial(_state, trainable=True), {"type": REQUIRED, "init": REQUIRED}),
    "variable": (partial(_state, trainable=False), {"type": REQUIRED, "init": REQUIRED}),
    "reader": (_reader, {"type": REQUIRED, "batches": REQUIRED}),
}
"""Each takes the name that is assigned, too."""

DATA_FORMS: dict[str, Form] = {
    "read": (_read, {"reader": REQUIRED}),
    "normal": (_normal, {"seed": REQUIRED, "scale": 1}),
}
