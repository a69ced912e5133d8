"""Drives a backend through a job, in whichever process holds the backend."""

from __future__ import annotations

import inspect
import operator
import textwrap
import traceback
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import dropwhile
from typing import Any

import numpy as np

from gradspec.backend import NOTED_EMULATIONS, Backend, Executable, Feed, Ragged
from gradspec.errors import ERROR_KINDS, Crashed, Unsupported
from gradspec.ir.graph import State, Value
from gradspec.ir.types import NUMPY_NAMES, Array, Type
from gradspec.text import clip, gist, printable
from gradspec.worker.channel import DTYPES_BY_NUMPY_NAME
from gradspec.worker.job import (
    COMPILE,
    OP_COUNTS,
    START_UP,
    Failure,
    Job,
    JobStep,
    Observation,
    Observed,
    Origin,
    StepObservation,
    step_phase,
)
from gradspec.worker.stacks import OUR_SOURCE, site_of, stack_of, translated_from

MAX_MESSAGE = 4000
MAX_QUOTED = 100_000
"""How far into a message its first statement is looked for, since a stack may come before it."""
MAX_MISSHAPEN = 2**16
"""The most elements of a result with the wrong shape that are kept, to be shown."""
FAILURE_KINDS: dict[str, type[BaseException]] = {
    **ERROR_KINDS,
    "unsupported": Unsupported,
    "crashed": Crashed,
}


class Host:
    """Holds a backend, and announces each phase, so that a crash can be placed in one."""

    backend: Backend
    options: Mapping[str, str]
    """What its constructor was given."""

    def __init__(self, announce: Callable[[str], None] = lambda phase: None) -> None:
        self.phase = START_UP
        self._announce = announce

    def enter(self, phase: str) -> None:
        self.phase = phase
        self._announce(phase)

    def failure(self, error: BaseException) -> Failure:
        """Describe what the backend raised. SystemExit and KeyboardInterrupt are raised again."""
        if isinstance(error, SystemExit | KeyboardInterrupt):
            raise error
        kind = next((k for k, cls in FAILURE_KINDS.items() if isinstance(error, cls)), "error")
        original = translated_from(error)
        if kind in ("unsupported", "crashed"):
            failure = Failure(kind, self.phase, clip(str(error) or "no reason given", MAX_MESSAGE))
            if original is error:
                return failure
        else:
            said = ": ".join(filter(None, [type(error).__name__, _gist(error)]))
            failure = Failure(kind, self.phase, clip(_message(error), MAX_MESSAGE), gist=said)
        translated = original is not error
        origin = Origin(type(original).__name__, site_of(original), _gist(original), translated)
        return replace(failure, frames=stack_of(original), origin=origin, exception=original)


def observe(host: Host, job: Job) -> Observation:
    steps: list[StepObservation] = []
    counts = failure = None
    emulations: dict[str, str] = {}
    NOTED_EMULATIONS.clear()
    try:
        host.enter(COMPILE)
        executable = host.backend.compile(job.program)
        if job.count_ops:
            host.enter(OP_COUNTS)
            counts = {str(op): operator.index(n) for op, n in executable.op_counts().items()}
        for index, step in enumerate(job.steps):
            host.enter(step_phase(index))
            steps.append(_run(host, executable, step))
            if step.state:
                # State may be updated in place, so unlike an output it is copied at once.
                state = pick(executable.state(), step.state, "state()")
                steps[-1] = replace(steps[-1], state=_copies(state, job.program.states))
        emulations = emulations_of(executable)
    except BaseException as error:  # Rust panics and pytest.skip() are not Exceptions.
        failure = host.failure(error)
    # Only now are the outputs read, so that a buffer which a later step reused shows as wrong.
    steps = [replace(step, fetch=_copies(step.fetch, job.program.outputs)) for step in steps]
    return Observation(tuple(steps), counts, failure, NOTED_EMULATIONS | emulations)


def emulations_of(executable: Executable) -> dict[str, str]:
    """An adapter that is older than `Executable.emulations` may use the name for something else."""
    method: Any = getattr(executable, "emulations", None)
    try:
        inspect.signature(method).bind()
    except (TypeError, ValueError):
        return {}
    reported = method()
    if not isinstance(reported, Mapping):
        return {}
    return {printable(str(key)): printable(str(how)) for key, how in reported.items()}


def fresh_feed(feed: Feed) -> dict[str, Array | Ragged]:
    return {
        name: Ragged(*map(np.array, value)) if isinstance(value, Ragged) else np.array(value)
        for name, value in feed.items()
    }


def _message(error: BaseException) -> str:
    return _cause_first("".join(traceback.format_exception_only(error)).strip())


def _gist(error: BaseException) -> str:
    return gist(printable(_message(error).partition(": ")[2][:MAX_QUOTED]))


def _cause_first(message: str) -> str:
    """The message without the stack that a graph engine may quote before it says what is wrong."""
    kind, _, text = message.partition(": ")
    lines = text.splitlines()
    if not any(line.lstrip().startswith(f'File "{OUR_SOURCE}') for line in lines):
        return message
    frames = [k for k, line in enumerate(lines) if line.lstrip().startswith('File "')]
    # A line that ends in a colon is the stack's heading.
    before = [line for line in lines[: frames[0]] if line and not line.endswith(":")]
    under_frame = lines[frames[-1]].partition("File")[0] + " "
    after = dropwhile(
        lambda line: line.startswith(under_frame) or not line, lines[frames[-1] + 1 :]
    )
    text = "\n".join([*before, textwrap.dedent("\n".join(after))]).strip()
    return f"{kind}: {text}" if text else message


def _run(host: Host, executable: Executable, step: JobStep) -> StepObservation:
    for reader in step.rewind:
        executable.rewind(reader)
    try:
        outputs = executable.run(fresh_feed(step.feed), list(step.fetch))
        return StepObservation(fetch=pick(outputs, step.fetch, "run()"))
    except tuple(ERROR_KINDS.values()) as error:
        return StepObservation(raised=host.failure(error))


def pick(values: object, names: Iterable[str], method: str) -> dict[str, Observed]:
    if not names:
        return {}
    if not isinstance(values, Mapping):
        raise TypeError(f"{method} must return a mapping of names, not {type(values).__name__}")
    return {name: _as_array(values[name]) if name in values else "nothing" for name in names}


def _as_array(value: Any) -> Observed:
    array = np.asarray(value)
    if array.dtype.name in NUMPY_NAMES.values():
        return array
    if array.dtype.kind in "OSU" and not isinstance(value, np.ndarray):
        return "None" if value is None else f"a {type(value).__name__}"
    return f"{array.dtype.name}{list(array.shape)}"


def _copies(
    values: Mapping[str, Observed], declared: Mapping[str, Value | State]
) -> dict[str, Observed]:
    return {name: _copy(value, declared[name].type) for name, value in values.items()}


def _copy(value: Observed, declared: Type) -> Observed:
    """A large array of a shape that the program rules out is wrong whatever it holds."""
    if isinstance(value, str):
        return value
    if value.size > MAX_MISSHAPEN and not declared.admits(value.shape):
        return str(Type(DTYPES_BY_NUMPY_NAME[value.dtype.name], value.shape))
    return value.copy()
