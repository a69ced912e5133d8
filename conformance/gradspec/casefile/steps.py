"""A case's steps, checked against its program in one dtype."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from gradspec.case import Expected, Step
from gradspec.casefile.model import WrittenCase, WrittenStep
from gradspec.casefile.values import RaggedTensor, Tensor, read_ragged, read_tensor
from gradspec.documents.document import BadValue, unknown
from gradspec.ir.program import Program
from gradspec.ir.types import Type

Read = TypeVar("Read")


@dataclass(frozen=True)
class CheckedStep:
    """A step whose tensors are not allocated yet. Blanks are left out."""

    written: WrittenStep
    feed: Mapping[str, Tensor | RaggedTensor]
    fetch: Mapping[str, Tensor]
    state: Mapping[str, Tensor]

    @property
    def size(self) -> int:
        """The elements that it adds to those of earlier steps."""
        fed = [self.feed[name] for name in self.written.feed]
        return sum(tensor.size for tensor in (*fed, *self.fetch.values(), *self.state.values()))

    def allocate(self) -> Step:
        return Step(
            feed={name: tensor.array for name, tensor in self.feed.items()},
            fetch={name: Expected(t.dtype, t.exact()) for name, t in self.fetch.items()},
            state={name: Expected(t.dtype, t.exact()) for name, t in self.state.items()},
            rewind=tuple(self.written.rewind),
            raises=self.written.raises,
        )


def check_steps(case: WrittenCase, program: Program) -> Iterator[CheckedStep]:
    """Each step in turn, or a `BadValue` whose keys start at the case."""
    kept: Mapping[str, Tensor | RaggedTensor] = {}
    for index, written in enumerate(case.steps or [WrittenStep()]):
        rejected = "bad_feed" in (written.raises, case.raises if index == 0 else None)
        try:
            step = _check_step(written, program, kept, rejected)
        except BadValue as bad:
            raise BadValue(bad.cause, "steps", index, *bad.keys) from None
        yield step
        if not rejected:
            kept = step.feed


def _check_step(
    step: WrittenStep, program: Program, kept: Mapping[str, Tensor | RaggedTensor], rejected: bool
) -> CheckedStep:
    def read_input(name: str, written: Any) -> Tensor | RaggedTensor:
        read = read_ragged if name in program.lengths else read_tensor
        return read(written, program.inputs[name].type, any_shape=rejected)

    def read_expected(key: str, types: Mapping[str, Type]) -> dict[str, Tensor]:
        filled = {name: value for name, value in getattr(step, key).items() if value is not None}
        return _read_each(key, filled, lambda name, written: read_tensor(written, types[name]))

    for index, reader in enumerate(step.rewind):
        _check_name("reader", reader, program.readers, "rewind", index)
    for name in step.feed:
        _check_name("input", name, program.inputs, "feed", name)
    for name in step.state:
        _check_name("state", name, program.states, "state", name)
    feed = {**kept, **_read_each("feed", step.feed, read_input)}
    for name in program.inputs:
        if name not in feed:
            raise BadValue(f"the input '{name}' is never fed before it is needed", "feed")
    return CheckedStep(
        step,
        {name: feed[name] for name in program.inputs},
        read_expected("fetch", {name: program.outputs[name].type for name in step.fetch}),
        read_expected("state", {name: program.states[name].type for name in step.state}),
    )


def _check_name(kind: str, name: str, known: Iterable[str], *keys: str | int) -> None:
    if name not in known:
        none = "" if known else f"; the program has no {kind}"
        raise BadValue(unknown(kind, name, known) + none, *keys)


def _read_each(
    key: str, values: Mapping[str, Any], read: Callable[[str, Any], Read]
) -> dict[str, Read]:
    tensors = {}
    for name, written in values.items():
        try:
            tensors[name] = read(name, written)
        except BadValue as bad:
            raise BadValue(f"{key} '{name}': {bad.cause}", key, name, *bad.keys) from None
    return tensors
