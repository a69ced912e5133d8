"""What a backend is asked to do, and what was seen. No expected value is in any of it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from gradspec.backend import Feed
from gradspec.ir.program import Program
from gradspec.ir.types import Array

START_UP = "start-up"
COMPILE = "compile"
OP_COUNTS = "op counts"

Observed: TypeAlias = Array | str
"""An array in one of the language's dtypes, or a description of whatever came instead."""


def step_phase(index: int) -> str:
    return f"step {index + 1}"


@dataclass(frozen=True)
class JobStep:
    feed: Feed = field(default_factory=dict)
    fetch: tuple[str, ...] = ()
    state: tuple[str, ...] = ()
    rewind: tuple[str, ...] = ()


@dataclass(frozen=True)
class Job:
    """Compile a program once, and run the steps on that executable."""

    program: Program
    steps: tuple[JobStep, ...] = ()
    count_ops: bool = False


@dataclass(frozen=True)
class Origin:
    """What the engine itself raised, before any adapter translated it; or what ended a worker."""

    type: str
    """An exception's class, or a signal's name."""
    site: str = ""
    """The innermost function of the engine or its adapter, as "module:function"."""
    gist: str = ""
    """The part of the message that is the same on any machine."""
    translated: bool = False
    """The adapter raised one of the language's errors, or `Unsupported`, in its place."""


@dataclass(frozen=True)
class Failure:
    """Why the backend gave no answer."""

    kind: str
    """Either "error", "crashed", "timeout", "unsupported", or one of the language's error kinds."""
    phase: str
    message: str
    frames: tuple[str, ...] = ()
    """The adapter's and the engine's stack, innermost last."""
    missing: tuple[str, ...] = ()
    """The keys of `Backend.unsupported` that declined the job."""
    gist: str = ""
    """The exception's class, and the part of its message that is the same on any machine."""
    origin: Origin | None = None
    exception: BaseException | None = field(default=None, compare=False, metadata={"local": True})
    """The exception itself, for a debugger. It does not cross the channel."""


@dataclass(frozen=True)
class StepObservation:
    fetch: Mapping[str, Observed] = field(default_factory=dict)
    state: Mapping[str, Observed] = field(default_factory=dict)
    raised: Failure | None = None
    """One of the language's errors, after which an executable is still good for more steps."""


@dataclass(frozen=True)
class Observation:
    steps: tuple[StepObservation, ...] = ()
    """The steps that finished. A crash or a timeout loses them all."""
    counts: Mapping[str, int] | None = None
    failure: Failure | None = None
    """What ended the job early."""
    emulations: Mapping[str, str] = field(default_factory=dict)
    output: str = ""
    """The end of what the worker printed meanwhile."""
    seconds: float = 0.0


@dataclass(frozen=True)
class BackendInfo:
    """What a started backend says of itself, and of the interpreter that it runs in."""

    version: str
    device: str
    unsupported: Mapping[str, str]
    emulated: Mapping[str, str]
    default_options: Mapping[str, str]
    expectations: str | None
    python: str
    numpy: str
    engine_packages: tuple[str, ...] = ()
