"""The wire format between the harness and a worker: JSON, then the arrays' raw bytes.

Nothing in a message is executed, and only the records in `RECORDS` can be built from one, so the
two sides may differ in their Python and NumPy versions.
"""

from __future__ import annotations

import dataclasses
import json
import math
import struct
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import Any

import numpy as np

from gradspec.backend import Ragged
from gradspec.ir.graph import Block, Op, Reader, State, Value
from gradspec.ir.program import Program
from gradspec.ir.types import NUMPY_NAMES, Type, numpy_dtype
from gradspec.worker import job

MAGIC = b"gspc"
HEADER = struct.Struct("<4sQQ")
DTYPES_BY_NUMPY_NAME = {numpy_name: dtype for dtype, numpy_name in NUMPY_NAMES.items()}

SCALARS = (str, int, float, type(None))
_type = lru_cache(maxsize=1024)(Type)

RECORDS: dict[str, type] = {
    record.__name__: record
    for record in (
        *(Block, Program, Reader, State, Type),
        job.BackendInfo,
        job.Failure,
        job.Job,
        job.JobStep,
        job.Observation,
        job.Origin,
        job.StepObservation,
    )
}


class ChannelError(Exception):
    """The bytes are not a message."""


def encode(message: object) -> bytes:
    writing = Writing()
    text = json.dumps([writing.flatten(message), writing.rows()]).encode()
    return b"".join([HEADER.pack(MAGIC, len(text), writing.size), text, *writing.arrays])


def take_frame(buffer: bytearray) -> bytearray | None:
    """Remove the first message's bytes from `buffer`, if they have all arrived."""
    if not MAGIC.startswith(buffer[: len(MAGIC)]):
        raise ChannelError("something else wrote to the worker's channel")
    if len(buffer) < HEADER.size:
        return None
    _, text_size, data_size = HEADER.unpack_from(buffer)
    size = HEADER.size + text_size + data_size
    if len(buffer) < size:
        return None
    frame = buffer[:size]
    del buffer[:size]
    return frame


def decode(frame: bytes | bytearray) -> Any:
    """The inverse of `encode`. Arrays come back read-only."""
    end = HEADER.size + HEADER.unpack_from(frame)[1]
    tree, rows = json.loads(frame[HEADER.size : end])
    values = [Value(_type(dtype, tuple(shape), kind), *rest) for dtype, shape, kind, *rest in rows]
    return Reading(memoryview(frame)[end:], values).rebuild(tree)


@cache
def _sent_fields(record: type) -> list[str]:
    return [field.name for field in dataclasses.fields(record) if "local" not in field.metadata]


@cache
def _our_dtype(dtype: np.dtype[Any]) -> str:
    return DTYPES_BY_NUMPY_NAME[dtype.name]  # NumPy works the name out anew each time.


class Writing:
    """Flattens to JSON scalars, and lists whose first element says what the others are.

    A program travels as IR, since lowering its source again would cost more than most cases take
    to run. Its values compare by identity, so they go in a table and ops name them by index.
    """

    def __init__(self) -> None:
        self.arrays: list[memoryview] = []
        """The bytes of each, not copied yet."""
        self.size = 0
        self.values: dict[Value, int] = {}

    def flatten(self, item: Any) -> Any:
        if isinstance(item, SCALARS):
            return item
        match item:
            case Op():
                ends = self._indices(item.operands), self._indices(item.results)
                parts = self._each(item.attrs), [*map(self.flatten, item.regions)]
                return ["op", item.name, *ends, *parts, item.line]
            case Value():
                return ["value", *self._indices([item])]
            case tuple() | list():
                return [type(item).__name__, *map(self.flatten, item)]
            case np.ndarray() | np.generic():
                offset, dtype = self.size, _our_dtype(item.dtype)
                flat = np.asarray(item, numpy_dtype(dtype)).ravel()
                self.arrays.append(flat.view(np.uint8).data)
                self.size += flat.nbytes
                return ["array", dtype, item.shape, offset]
            case Mapping():
                return ["mapping", self._each(item)]
        record: type = type(item)
        fields = {name: self.flatten(getattr(item, name)) for name in _sent_fields(record)}
        return ["record", record.__name__, fields]

    def rows(self) -> list[tuple[Any, ...]]:
        return [
            (v.type.dtype, v.type.shape, v.type.kind, v.name, v.stop_gradient, v.literal)
            for v in self.values
        ]

    def _each(self, parts: Mapping[str, Any]) -> dict[str, Any]:
        return {key: self.flatten(part) for key, part in parts.items()} if parts else {}

    def _indices(self, values: Iterable[Value]) -> list[int]:
        return [self.values.setdefault(value, len(self.values)) for value in values]


@dataclasses.dataclass
class Reading:
    data: memoryview
    values: list[Value]

    def rebuild(self, node: Any) -> Any:
        if not isinstance(node, list):
            return node
        match node:
            case ["op", name, operands, results, attrs, regions, line]:
                ends = self._values(operands), self._values(results)
                return Op(name, *ends, self._each(attrs), tuple(map(self.rebuild, regions)), line)
            case ["mapping", parts]:
                return self._each(parts)
            case ["tuple", *parts]:
                return tuple(map(self.rebuild, parts))
            case ["list", *parts]:
                return list(map(self.rebuild, parts))
            case ["Ragged", *parts]:
                return Ragged(*map(self.rebuild, parts))
            case ["value", index]:
                return self.values[index]
            case ["array", dtype, shape, offset]:
                flat = np.frombuffer(self.data, numpy_dtype(dtype), math.prod(shape), offset)
                array = flat.reshape(shape).copy()  # A view might not be aligned.
                array.flags.writeable = False
                return array
            case ["record", name, fields]:
                return RECORDS[name](**self._each(fields))
        raise ChannelError(f"a {node[0]} cannot cross the channel")

    def _each(self, parts: Mapping[str, Any]) -> dict[str, Any]:
        return {key: self.rebuild(part) for key, part in parts.items()} if parts else {}

    def _values(self, indices: Iterable[int]) -> tuple[Value, ...]:
        return tuple(map(self.values.__getitem__, indices))
