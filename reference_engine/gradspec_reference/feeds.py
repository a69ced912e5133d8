"""Checks a feed against a program's inputs, before anything runs."""

from __future__ import annotations

from typing import Any

import numpy as np

from gradspec import BadFeed, Program, Ragged, Type
from gradspec.backend import Feed
from gradspec.errors import suggestion
from gradspec.ir.types import Array, numpy_dtype


def checked_arrays(program: Program, feed: Feed) -> list[Array]:
    """One array per input, then one per ragged input's lengths, as in `Program.externals`."""
    for name in feed.keys() - program.inputs.keys():
        raise BadFeed(f"the program has no input '{name}'{suggestion(name, program.inputs)}")
    rows, lengths = [], []
    for name, value in program.inputs.items():
        if name not in feed:
            raise BadFeed(f"the input '{name}' is not fed")
        fed = feed[name]
        if isinstance(fed, Ragged) != (name in program.lengths):
            kind = "needs" if name in program.lengths else "does not take"
            raise BadFeed(f"the input '{name}' {kind} a Ragged(values, lengths)")
        rows.append(_checked(name, fed.values if isinstance(fed, Ragged) else fed, value.type))
        if isinstance(fed, Ragged):
            sizes = _checked(f"{name}.lengths", fed.lengths, program.lengths[name].type)
            if (sizes < 0).any() or sizes.sum() != len(rows[-1]):
                raise BadFeed(f"the lengths of '{name}' do not divide its {len(rows[-1])} rows")
            lengths.append(sizes)
    return rows + lengths


def _checked(name: str, fed: Any, type: Type) -> Array:
    array = np.asarray(fed)
    if not type.admits(array.shape):
        raise BadFeed(f"'{name}' is {type}, but was fed shape {list(array.shape)}")
    converted = array.astype(numpy_dtype(type.dtype), copy=False)
    if not type.is_float and not np.array_equal(array, converted):
        raise BadFeed(f"'{name}' is {type}, which cannot hold the {array.dtype} values fed")
    return converted
