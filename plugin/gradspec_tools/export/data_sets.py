"""The model, inputs and right outputs of each step of a case."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from gradspec import Array, Program, Unsupported
from gradspec.adapting import numpy_dtype
from gradspec.case import Case, Expected, Step, Variant
from gradspec.harness.compare import compare
from gradspec_backends.eager import Eager
from gradspec_tools.export.formats import Format

ROOMS = (16, 128, 1024, 8192)


class DataSet(NamedTuple):
    step: int
    """Counted from 1."""
    model: Any
    inputs: Sequence[Array]
    outputs: Mapping[str, Array]


class _Answer(NamedTuple):
    fetched: Mapping[str, Array]
    state: Mapping[str, Array]


def data_sets(case: Case, variant: Variant, format: Format) -> list[DataSet]:
    """One for each step that expects no error. `Unsupported` says why there are none.

    The backend's executable runs the steps as it would for a runtime. The runtime here notes what
    it is given, and returns the right answer.
    """
    program, answers = _solve(case, variant, format)
    calls: list[tuple[Any, list[Array]]] = []
    outputs: dict[str, Array] = {}

    def load(model: Any) -> Callable[[list[Array]], Sequence[Array]]:
        def run(inputs: list[Array]) -> Sequence[Array]:
            calls.append((model, inputs))
            return list(outputs.values())

        return run

    executable, found = format.executable(program, load), []
    for (number, step), answer in zip(_steps(variant, executable.rewind), answers, strict=True):
        state = {f"state {name}": answer.state[name] for name in program.states}
        outputs = {**answer.fetched, **state}
        executable.run(step.feed, ())
        found.append(DataSet(number, *calls[-1], outputs))
    return found


def _steps(variant: Variant, rewind: Callable[[str], None]) -> Iterator[tuple[int, Step]]:
    """A step that raises changes nothing but for its rewinds, so it can be passed over."""
    for number, step in enumerate(variant.steps, 1):
        for reader in step.rewind:
            rewind(reader)
        if not step.raises:
            yield number, step


def _solve(case: Case, variant: Variant, format: Format) -> tuple[Program, list[_Answer]]:
    """The program with every state of the model, and all its outputs and states at each step."""
    for room in ROOMS:
        program = format.with_all_states(variant.program, room)
        oracle = Eager().compile(program)
        steps, answers = [], []
        for _, step in _steps(variant, oracle.rewind):
            steps.append(step)
            answers.append(_Answer(oracle.run(step.feed, program.output_names), oracle.state()))
        if all(format.has_room(answer.state, room) for answer in answers):
            return program, [
                _Answer(_stated(case, step.fetch, fetched), _stated(case, step.state, state))
                for step, (fetched, state) in zip(steps, answers, strict=True)
            ]
    raise Unsupported(f"an array or a loop is longer than {ROOMS[-1]}")


def _stated(
    case: Case, stated: Mapping[str, Expected], computed: Mapping[str, Array]
) -> dict[str, Array]:
    """The case's own values where it has them, and the oracle's elsewhere."""
    values = dict(computed)
    for name, expected in stated.items():
        if difference := compare(expected, computed[name], case.tolerance).difference:
            raise Unsupported(f"the oracle disagrees with the case on {name}: {difference}")
        values[name] = np.asarray(expected.value).astype(numpy_dtype(expected.dtype))
    return values
