"""The wire format between the harness and a worker: JSON, then the arrays' raw bytes.

Nothing in a message is executed, and only the records in `RECORDS` can be built from one, so the
two sides may differ in their Python and NumPy versions.
"""

from __future__ import annotations

import dataclasses
import json
import math
import struct
from collections.abc import Mapping
from typing import Any

import numpy as np

import gradspec
from gradspec.backend import Ragged
from gradspec.harness import job
from gradspec.ir.graph import Program
from gradspec.ir.types import NUMPY_NAMES, numpy_dtype

MAGIC = b"gspc"
HEADER = struct.Struct("<4sQQ")
DTYPES_BY_NUMPY_NAME = {numpy_name: dtype for dtype, numpy_name in NUMPY_NAMES.items()}

RECORDS: dict[str, type] = {
    record.__name__: record
    for record in (
        job.BackendInfo,
        job.Failure,
        job.Job,
        job.JobStep,
        job.Observation,
        job.StepObservation,
    )
}


class ChannelError(Exception):
    """The bytes are not a message."""


def encode(message: object) -> bytes:
    data = bytearray()
    text = json.dumps(_flatten(message, data)).encode()
    return HEADER.pack(MAGIC, len(text), len(data)) + text + data


def take_frame(buffer: bytearray) -> bytes | None:
    """Remove the first message's bytes from `buffer`, if they have all arrived."""
    if not MAGIC.startswith(buffer[: len(MAGIC)]):
        raise ChannelError("something else wrote to the worker's channel")
    if len(buffer) < HEADER.size:
        return None
    _, text_size, data_size = HEADER.unpack_from(buffer)
    size = HEADER.size + text_size + data_size
    if len(buffer) < size:
        return None
    frame = bytes(buffer[:size])
    del buffer[:size]
    return frame


def decode(frame: bytes) -> Any:
    """The inverse of `encode`, except that every sequence comes back as a tuple."""
    end = HEADER.size + HEADER.unpack_from(frame)[1]
    return _rebuild(json.loads(frame[HEADER.size : end]), memoryview(frame)[end:])


def _flatten(value: Any, data: bytearray) -> Any:
    """A JSON scalar, or a list whose first element says what the others are."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, np.ndarray | np.generic):
        offset, dtype = len(data), DTYPES_BY_NUMPY_NAME[value.dtype.name]
        data += np.asarray(value, numpy_dtype(dtype)).tobytes()
        return ["array", dtype, value.shape, offset]
    if isinstance(value, Program):
        return ["program", value.source, value.output_names, value.dtype]
    if isinstance(value, Mapping):
        return ["mapping", {key: _flatten(item, data) for key, item in value.items()}]
    if isinstance(value, tuple | list):
        tag = "ragged" if isinstance(value, Ragged) else "tuple"
        return [tag, *(_flatten(item, data) for item in value)]
    names = [field.name for field in dataclasses.fields(value) if "local" not in field.metadata]
    return ["record", type(value).__name__, {n: _flatten(getattr(value, n), data) for n in names}]


def _rebuild(node: Any, data: memoryview) -> Any:
    match node:
        case ["array", dtype, shape, offset]:
            return np.frombuffer(data, numpy_dtype(dtype), math.prod(shape), offset).reshape(shape)
        case ["program", source, outputs, dtype]:
            return gradspec.parse(source, outputs=outputs, dtype=dtype)
        case ["mapping", items]:
            return {key: _rebuild(item, data) for key, item in items.items()}
        case ["ragged", values, lengths]:
            return Ragged(_rebuild(values, data), _rebuild(lengths, data))
        case ["tuple", *items]:
            return tuple(_rebuild(item, data) for item in items)
        case ["record", name, fields]:
            return RECORDS[name](**{key: _rebuild(item, data) for key, item in fields.items()})
    return node
