"""What ops do to state and to readers, inside their regions too."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from gradspec.ir.graph import Op, Value, walk
from gradspec.ir.signature import Signature


class Access(NamedTuple):
    resource: Value | str
    """A state's handle, or a reader's name."""
    changes: bool


def accesses(ops: Iterable[Op], signatures: Mapping[str, Signature]) -> Iterator[Access]:
    """Each use of a state or a reader, in program order."""
    for op in walk(ops):
        signature = signatures[op.name]
        if signature.reads_data:
            yield Access(op.attrs["reader"], changes=True)
        if signature.reads_state:
            handles = (value for value in op.operands if value.type.kind == "state")
            yield from (Access(handle, changes=False) for handle in handles)
        if signature.writes:
            yield from (Access(handle, changes=True) for handle in signature.writes(op))


def written_states(ops: Iterable[Op], signatures: Mapping[str, Signature]) -> list[Value]:
    """The handles of the states that may be written, in order of first write."""
    changed = (resource for resource, changes in accesses(ops, signatures) if changes)
    return [resource for resource in dict.fromkeys(changed) if isinstance(resource, Value)]


def has_effect(op: Op, signatures: Mapping[str, Signature]) -> bool:
    """Whether an op must run even if nothing uses its results."""
    return any(access.changes for access in accesses([op], signatures))
