"""The requests that a backend's process answers, and the loop that serves them."""

from __future__ import annotations

import faulthandler
import importlib.util
import inspect
import os
import platform
import signal
import socket
import sys
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from gradspec.ir.program import Program
from gradspec.registry import backend_class
from gradspec.text import clip, option_text, printable
from gradspec.worker import channel, stopwatch
from gradspec.worker.job import COMPILE, BackendInfo, Job, Observation
from gradspec.worker.observe import Host, observe

MAX_DUMP = 100_000


def start(host: Host, target: str, options: Mapping[str, str]) -> BackendInfo:
    backend = host.backend = backend_class(target)(**options)
    host.options = options
    unsupported = _reasons(backend.unsupported, "unsupported")
    if importlib.util.find_spec("ml_dtypes") is None:
        unsupported.setdefault("bf16", "the backend's interpreter lacks the ml_dtypes package")
    return BackendInfo(
        version=printable(str(backend.version)),
        device=printable(str(getattr(backend, "device", options.get("device", "cpu")))),
        unsupported=unsupported,
        emulated=_reasons(backend.emulated, "emulated"),
        default_options=_default_options(type(backend)),
        expectations=os.fspath(backend.expectations) if backend.expectations else None,
        python=platform.python_version(),
        numpy=np.__version__,
        engine_packages=tuple(map(str, backend.engine_packages())),
    )


def dump(host: Host, program: Program) -> str:
    host.enter(COMPILE)
    return clip(str(host.backend.compile(program).dump()), MAX_DUMP)


def record(host: Host, job: Job, file: str) -> Observation:
    """Run a job on a second copy of the backend, whose calls of its engine go to a journal."""
    from gradspec.recording.backend import Recorded  # Only here: most workers never need it.
    from gradspec.recording.journal import Journal

    def announce(phase: str) -> None:
        host.enter(phase)
        journal.add("phase", phase)

    with Path(file).open("wb", buffering=0) as opened:
        journal, recording = Journal(opened), Host(announce)
        recording.backend = Recorded(host.backend, host.options, journal)
        observation = observe(recording, job)
        journal.add("end")
    return observation


REQUESTS: dict[str, Callable[..., object]] = {
    "start": start,
    "run": observe,
    "dump": dump,
    "record": record,
    **stopwatch.REQUESTS,
}
"""Each takes the host, then the request's arguments. `channel` must be able to carry the reply."""


def answer(host: Host, name: str, *arguments: Any) -> object:
    """The reply to a request, or the `Failure` that took its place."""
    try:
        return REQUESTS[name](host, *arguments)
    except BaseException as error:
        return host.failure(error)


def serve(descriptor: int) -> None:
    """Answer requests until the harness closes the channel."""
    connection = socket.socket(fileno=descriptor)
    connection.set_inheritable(False)
    faulthandler.enable(all_threads=False)
    faulthandler.register(signal.SIGUSR1, all_threads=False)  # Shows where a hang is.
    announcement = cache(lambda phase: channel.encode(("phase", phase)))
    host = Host(lambda phase: connection.sendall(announcement(phase)))
    buffer = bytearray()
    while received := connection.recv(1 << 16):
        buffer += received
        if frame := channel.take_frame(buffer):
            connection.sendall(channel.encode(("reply", _reply(host, frame))))


def _reply(host: Host, frame: bytearray) -> object:
    try:
        request = channel.decode(frame)
        frame.clear()  # The feeds in it may be large, and have been copied out.
        return answer(host, *request)
    except SystemExit as request:
        # An orderly exit would wait for the engine's threads, and look like a hang.
        if isinstance(request.code, int | None):
            os._exit(request.code or 0)
        print(request.code, file=sys.stderr)
        os._exit(1)
    except Exception as error:  # The request does not decode in this interpreter.
        host.enter(COMPILE)
        return host.failure(error)


def _default_options(backend: type) -> dict[str, str]:
    """The plain defaults of a constructor, and of those that it passes further options on to."""
    defaults: dict[str, str] = {}
    for ancestor in backend.__mro__[:-1]:
        if not inspect.isfunction(constructor := vars(ancestor).get("__init__")):
            continue
        parameters = inspect.signature(constructor).parameters.values()
        for parameter in parameters:
            if isinstance(parameter.default, str | int | float | None):
                defaults.setdefault(parameter.name, option_text(parameter.default))
        if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
            break
    defaults.pop("device", None)
    return defaults


def _reasons(table: object, name: str) -> dict[str, str]:
    if not isinstance(table, Mapping):
        raise TypeError(f"Backend.{name} must map names to reasons, not be {type(table).__name__}")
    return {printable(str(key)): printable(str(reason)) for key, reason in table.items()}
