"""One worker process, seen from outside: it may die, hang or flood its output at any moment."""

from __future__ import annotations

import contextlib
import importlib.util
import json
import os
import selectors
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterable
from pathlib import Path

from gradspec.harness.guard import GuardedGroup
from gradspec.text import printable
from gradspec.worker import bootstrap, channel
from gradspec.worker.job import Failure, Origin
from gradspec.worker.stacks import OUR_SOURCE

OUR_PACKAGES = ("gradspec", "gradspec_backends", "gradspec_reference")
OUTPUT_TAIL = 8000
CHUNK = 1 << 16
POLL_SECONDS = 0.1
EXIT_SECONDS = 5.0


class WorkerProcess:
    def __init__(self, python: str | None, target: str) -> None:
        self.alive = True
        self._inbox, self._output = bytearray(), bytearray()
        self._outbox = memoryview(b"")
        self._socket, theirs = socket.socketpair()
        self._group = GuardedGroup()
        try:
            self._process = subprocess.Popen(
                _command(python, target, theirs.fileno()),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[theirs.fileno()],
                process_group=self._group.id,
            )
        except BaseException:
            self._socket.close()
            self._group.close()
            raise
        finally:
            theirs.close()
        assert self._process.stdout is not None
        self._printed = self._process.stdout
        os.set_blocking(self._printed.fileno(), False)
        self._socket.setblocking(False)
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._socket, selectors.EVENT_READ)
        self._selector.register(self._printed, selectors.EVENT_READ)

    @property
    def ended(self) -> bool:
        return not self.alive or self._process.poll() is not None

    def send(self, message: object) -> None:
        """What the socket does not take at once is sent while the reply is awaited."""
        self._outbox = memoryview(channel.encode(message))
        with contextlib.suppress(ConnectionError):  # `receive` says what became of the worker.
            self._flush()

    def receive(self, phase: str, timeout: float) -> object:
        """The reply; or, if the worker is lost, a `Failure` in the phase that it last announced."""
        deadline = time.monotonic() + timeout
        try:
            while time.monotonic() < deadline:
                self._exchange()
                while frame := channel.take_frame(self._inbox):
                    tag, body = channel.decode(frame)
                    if tag == "reply":
                        return body
                    phase = body
            self._process.send_signal(signal.SIGUSR1)
            self._await_exit(POLL_SECONDS)
            failure = Failure("timeout", phase, f"no answer within {timeout:g} s")
        except (EOFError, ConnectionError):
            self._await_exit(EXIT_SECONDS)
            failure = _crash(phase, self._process.poll())
        except (channel.ChannelError, ValueError, LookupError, TypeError) as error:
            failure = Failure("crashed", phase, f"the worker's answer is unreadable: {error}")
        except BaseException:  # Ctrl-C: a late reply must not answer the next request.
            self.kill()
            raise
        self.kill()
        return failure

    def send_signal(self, number: int) -> None:
        self._process.send_signal(number)

    def take_output(self) -> str:
        """The end of what the worker printed since the last call, less our own stack frames."""
        if self.alive:
            self._read_output()
        lines = self._output.decode(errors="replace").splitlines()
        self._output.clear()
        noise = (f'  File "{OUR_SOURCE}', "Extension modules: ")
        kept = (line for line in lines if not line.startswith(noise))
        return printable("\n".join(kept)).strip("\n")[-OUTPUT_TAIL:]

    def close(self) -> None:
        """Let the engine run its exit handlers, but not for long."""
        try:
            if not self.ended:
                self._socket.shutdown(socket.SHUT_WR)
                self._await_exit(EXIT_SECONDS)
        finally:
            self.kill()

    def kill(self) -> None:
        if not self.alive:
            return
        self.alive = False
        self._group.close()
        self._process.kill()  # In case it has left the group.
        self._process.wait()
        self._read_output()
        for resource in (self._selector, self._socket, self._printed):
            resource.close()

    def _flush(self) -> None:
        if self._outbox:
            with contextlib.suppress(BlockingIOError):
                rest = self._outbox[self._socket.send(self._outbox) :]
                self._outbox = rest or memoryview(b"")  # An empty view would keep the message.

    def _exchange(self) -> None:
        """Move whatever bytes can move."""
        self._flush()
        writing = selectors.EVENT_WRITE if self._outbox else 0
        self._selector.modify(self._socket, selectors.EVENT_READ | writing)
        # A child of the engine may hold the socket open, so its end is no sure sign of a crash.
        ended = self._process.poll() is not None
        for key, _ in self._selector.select(0 if ended else POLL_SECONDS):
            if key.fileobj is self._printed and not self._read_output():
                self._selector.unregister(self._printed)
        try:
            received = self._socket.recv(CHUNK)
        except BlockingIOError:
            if ended:
                raise EOFError from None
            return
        if not received:
            raise EOFError
        self._inbox += received

    def _read_output(self) -> bool:
        """Keep the tail of what is waiting. False once the other end is closed."""
        try:
            printed = os.read(self._printed.fileno(), CHUNK)
        except BlockingIOError:
            return True
        self._output += printed
        del self._output[:-OUTPUT_TAIL]
        return bool(printed)

    def _await_exit(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while self._process.poll() is None and time.monotonic() < deadline:
            self._read_output()
            time.sleep(0.002)


def _command(python: str | None, target: str, descriptor: int) -> list[str]:
    module = target.rpartition(":")[0]
    adapter = [] if module.endswith(".py") else [module.partition(".")[0]]
    settings = {
        "channel": descriptor,
        "path": None if python else [str(entry) for entry in sys.path],
        "ours": _parent_folders(OUR_PACKAGES),
        "adapter": _parent_folders(adapter),
    }
    script = bootstrap.__file__
    return [python or sys.executable, "-u", script, json.dumps(settings)]


def _parent_folders(packages: Iterable[str]) -> dict[str, str]:
    """Where each top-level package is, found without importing it."""
    folders = {}
    for name in packages:
        with contextlib.suppress(ImportError, ValueError):
            spec = importlib.util.find_spec(name)
            if spec and (places := list(spec.submodule_search_locations or [spec.origin or ""])):
                folders[name] = str(Path(places[0]).parent)
    return folders


def _crash(phase: str, status: int | None) -> Failure:
    if status is None:
        return Failure("crashed", phase, "the worker closed its channel")
    if status >= 0:
        message = f"the worker exited with status {status}"
        return Failure("crashed", phase, message, origin=Origin(f"exit status {status}"))
    name = {each.value: each.name for each in signal.Signals}.get(-status, f"signal {-status}")
    return Failure("crashed", phase, f"the worker was killed by {name}", origin=Origin(name))
