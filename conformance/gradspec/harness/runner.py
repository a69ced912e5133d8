"""Runs jobs on one backend, in a worker that is replaced when it is lost, or in this process."""

from __future__ import annotations

import contextlib
import os
import shutil
import textwrap
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

import numpy as np

from gradspec.harness.process import WorkerProcess
from gradspec.ir.program import Program
from gradspec.language import parse
from gradspec.registry import UnknownBackend, locate
from gradspec.worker.job import COMPILE, START_UP, BackendInfo, Failure, Job, JobStep, Observation
from gradspec.worker.observe import Host
from gradspec.worker.server import answer

Isolation: TypeAlias = Literal["worker", "case", "none"]

DEFAULT_TIMEOUT = 60.0
DEFAULT_STARTUP_TIMEOUT = 300.0
SPEC_FLAGS = ("python", "device", "timeout", "startup_timeout", "isolation")
"""The fields of `BackendSpec` that are each set by the flag of that name."""


class StartupError(Exception):
    """The backend cannot start. The message is complete, and meant for the user."""


@dataclass(frozen=True)
class BackendSpec:
    """Which backend to run, and how."""

    name: str
    python: str | None = None
    device: str | None = None
    """None leaves it to the backend."""
    options: Mapping[str, str] = field(default_factory=dict)
    timeout: float = DEFAULT_TIMEOUT
    startup_timeout: float = DEFAULT_STARTUP_TIMEOUT
    isolation: Isolation = "worker"

    def pytest_arguments(self, *, alias: bool = False) -> list[str]:
        """The flags that say the same to pytest. Defaults are left out."""
        backend, *others = (flag.removeprefix("--") for flag in self.command_arguments())
        prefix = "--" if alias else "--gradspec-"
        return [prefix + backend, *(f"--gradspec-{flag}" for flag in others)]

    def command_arguments(self) -> list[str]:
        """The same for the gradspec command."""
        default = BackendSpec(self.name)
        changed = [name for name in SPEC_FLAGS if getattr(self, name) != getattr(default, name)]
        return [
            f"--backend={self.name}",
            *(f"--{name.replace('_', '-')}={getattr(self, name)}" for name in changed),
            *(f"--option={key}={value}" for key, value in self.options.items()),
        ]


class InProcess:
    """Stands in for a `WorkerProcess`. It cannot enforce a timeout or survive a real crash."""

    ended = False

    def __init__(self) -> None:
        self._host = Host()
        self._message: tuple[Any, ...] = ()

    def send(self, message: tuple[Any, ...]) -> None:
        self._message = message

    def receive(self, phase: str, timeout: float) -> object:
        try:
            return answer(self._host, *self._message)
        except SystemExit as error:
            return Failure("crashed", self._host.phase, f"the backend called exit({error.code!r})")

    def take_output(self) -> str:
        return ""

    def close(self) -> None:
        pass

    kill = close


class Runner:
    """A context manager. Any call that needs a new worker may raise `StartupError`."""

    info: BackendInfo
    job_request = "run"

    def __init__(self, spec: BackendSpec) -> None:
        self.spec = spec
        self.jobs_served = 0
        """How many the current worker has had. At zero, no earlier job can cause a failure."""
        self._worker: WorkerProcess | InProcess | None = None
        self._starting: WorkerProcess | InProcess | None = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.retire()

    def start(self) -> BackendInfo:
        self._ready()
        return self.info

    def start_early(self) -> None:
        """Let the engine load while the caller does other work. `start` reports any failure."""
        if self._worker is None and self._starting is None:
            with contextlib.suppress(StartupError):
                self._starting = self._spawn()

    def retire(self) -> None:
        """End the worker. The next job starts a fresh one."""
        starting, self._starting = self._starting, None
        if starting is not None:
            starting.kill()
        worker, self._worker, self.jobs_served = self._worker, None, 0
        if worker is not None:
            worker.close()

    def run(self, job: Job, features: Iterable[str] | None = None) -> Observation:
        """Run a job, unless the backend declines one of `features` (default: the program's)."""
        used = sorted(job.program.features if features is None else features)
        if missing := tuple(name for name in used if name in self.info.unsupported):
            reason = "; ".join(f"{name}: {self.info.unsupported[name]}" for name in missing)
            return Observation(failure=Failure("unsupported", COMPILE, reason, missing=missing))
        if self.spec.isolation == "case" and self.jobs_served:
            self.retire()
        worker = self._ready()
        started = time.perf_counter()
        reply = self.request(self.job_request, job)
        seen = reply if isinstance(reply, Observation) else Observation(failure=reply)
        declared = {name: self.info.emulated[name] for name in used if name in self.info.emulated}
        seen = replace(
            seen,
            seconds=time.perf_counter() - started,
            emulations={**declared, **seen.emulations},
            output=worker.take_output(),
        )
        if seen.failure and seen.failure.kind == "error" and self._has_lost_its_device():
            self.retire()
        return seen

    def _has_lost_its_device(self) -> bool:
        """After a device-side assertion, CUDA fails every later call of the same process."""
        if self.info.device == "cpu" or not isinstance(self._worker, WorkerProcess):
            return False
        program = parse("x = data(float[2])\ny = x + x", outputs=["y"], dtype="f32")
        step = JobStep(feed={"x": np.ones(2, np.float32)}, fetch=("y",))
        reply = self.request("run", Job(program, (step,)))
        failure = reply.failure if isinstance(reply, Observation) else reply
        return failure is not None and failure.kind != "unsupported"

    def dump(self, program: Program) -> str | None:
        """The engine's own graph, if it can show one."""
        reply = self.request("dump", program)
        return reply if isinstance(reply, str) else None

    def request(self, name: str, *arguments: object, timeout: float | None = None) -> Any:
        """The reply to one of `server.REQUESTS`, or a `Failure`."""
        worker = self._ready()
        self.jobs_served += 1
        worker.send((name, *arguments))
        reply = worker.receive(COMPILE, timeout or self.spec.timeout)
        if worker.ended:
            self.retire()
        return reply

    def _ready(self) -> WorkerProcess | InProcess:
        if self._worker is not None and self._worker.ended:
            self.retire()
        if self._worker is None:
            self._worker = self._launch()
        return self._worker

    def _spawn(self) -> WorkerProcess | InProcess:
        spec = self.spec
        try:
            target = locate(spec.name)
            worker = _open(spec, target)
        except (UnknownBackend, OSError) as error:
            raise self._cannot_start(str(error)) from None
        options = {**spec.options, **({"device": spec.device} if spec.device else {})}
        worker.send(("start", target, options))
        return worker

    def _launch(self) -> WorkerProcess | InProcess:
        worker, self._starting = self._starting or self._spawn(), None
        reply = worker.receive(START_UP, self.spec.startup_timeout)
        output = worker.take_output()
        if isinstance(reply, BackendInfo):
            self.info = reply
            return worker
        worker.close()
        assert isinstance(reply, Failure)
        details = [*reply.frames[-3:], *output.splitlines()[-20:]]
        if reply.message.startswith("ModuleNotFoundError") and not self.spec.python:
            details.append("If the engine has an environment of its own, name its interpreter")
            details.append("with --gradspec-python (--python for the gradspec command).")
        text = textwrap.indent("\n".join(details), "    ")
        raise self._cannot_start(f"{reply.message}\n{text}".rstrip())

    def _cannot_start(self, cause: str) -> StartupError:
        return StartupError(f"backend '{self.spec.name}' cannot start: {cause}")


def _open(spec: BackendSpec, target: str) -> WorkerProcess | InProcess:
    if spec.isolation == "none":
        if spec.python:
            raise OSError("another interpreter needs a worker, which --pdb and isolation=none lack")
        return InProcess()
    if os.name != "posix":
        raise OSError("workers need Linux or macOS; use --gradspec-isolation=none")
    if spec.python is None:
        return WorkerProcess(None, target)
    # Links stay unresolved, since Python finds a virtual environment by the path of the link.
    python = shutil.which(os.path.expanduser(spec.python))  # noqa: PTH111
    if python is None:
        raise OSError(f"{spec.python} is not an executable file")
    return WorkerProcess(str(Path(python).absolute()), target)
