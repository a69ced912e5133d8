"""Runs the engine as local processes. The caller is no rank itself, so it outlives any of them."""

from __future__ import annotations

import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import Any

import torch

import gradspec
import gradspec_reference
from gradspec import Backend, Executable, Program
from gradspec.backend import Feed
from gradspec.ir.types import Array
from gradspec.worker import channel
from gradspec_reference.ranks.group import RanksLost
from gradspec_reference.runtime.peers import Collective

LOOPBACK = "lo0" if sys.platform == "darwin" else "lo"
LAST_WORDS_SECONDS = 1.0
"""How long the other ranks may take to report, once one has lost them."""

_SERVE = "import sys; from gradspec_reference.ranks.server import serve; serve(int(sys.argv[1]))"


class Died(RanksLost):
    """A rank's process has ended."""


class RankProcess:
    def __init__(self, rank: int, ranks: int) -> None:
        self.rank = rank
        self._connection, theirs = multiprocessing.Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _SERVE, str(theirs.fileno())],
                stdin=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                env=_environment(rank, ranks),
            )

    def ask(self, request: bytes) -> Any:
        """The reply, which may be an error."""
        try:
            self._connection.send_bytes(request)
            return self._connection.recv()
        except (EOFError, OSError):
            status = self._process.wait()
            cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            return Died(f"rank {self.rank} has died: {cause}")

    def kill(self) -> None:
        self._process.kill()
        self._process.communicate()


class Team:
    """One start of the ranks. It ends as a whole when any of them is lost."""

    def __init__(self, make: Callable[..., Backend], ranks: int, timeout: float) -> None:
        self._timeout = timeout
        resources = ExitStack()
        self.end = weakref.finalize(self, resources.close)
        folder = resources.enter_context(tempfile.TemporaryDirectory(prefix="gradspec-ranks-"))
        self._threads = ThreadPoolExecutor(ranks)
        resources.callback(self._threads.shutdown, wait=False)
        self._processes = []
        for rank in range(ranks):
            self._processes.append(RankProcess(rank, ranks))
            resources.callback(self._processes[-1].kill)
        threads = max(1, torch.get_num_threads() // ranks)
        self.unsupported: Mapping[str, str]
        [self.unsupported] = self.ask("start", make, str(Path(folder, "store")), threads)

    def ask(self, name: str, *arguments: object, everyone: bool = False) -> list[Any]:
        """Have every rank serve a request. Gives the reply of rank 0, or those of everyone."""
        if not self.end.alive:
            raise RanksLost("the ranks that held this executable have ended")
        answering = len(self._processes) if everyone else 1
        request = pickle.dumps((name, arguments, answering))
        try:
            asked = [self._threads.submit(process.ask, request) for process in self._processes]
            replies = self._collect(asked, fatal=Exception if name == "start" else RanksLost)
        except BaseException:  # Ctrl-C too: a late reply must not answer the next request.
            self.end()
            raise
        for reply in replies:
            if isinstance(reply, Exception):
                raise reply
        return replies[:answering]

    def _collect(self, asked: list[Future[Any]], fatal: type[Exception]) -> list[Any]:
        """Every rank's reply. A step may take any time, but the ranks must finish it together."""
        done, pending = wait(asked, return_when=FIRST_COMPLETED)
        while done and pending and not any(isinstance(f.result(), fatal) for f in done):
            done, pending = wait(pending, self._timeout, FIRST_COMPLETED)
        wait(pending, LAST_WORDS_SECONDS)
        replies = {rank: future.result() for rank, future in enumerate(asked) if future.done()}
        errors = [reply for reply in replies.values() if isinstance(reply, fatal)]
        silent = [rank for rank in range(len(asked)) if rank not in replies]
        for error in errors:
            # The other ranks' loss of contact only follows from these.
            if type(error) is not RanksLost:
                raise error
        if silent:
            cause = RanksLost(f"rank {silent[0]} did not answer within {self._timeout:g} s")
            cause.add_note("\n".join(map(str, errors)))
            raise cause
        if errors:
            raise errors[0]
        return list(replies.values())


class Launcher:
    """Compiles on every rank, and starts new ranks if the last were lost."""

    def __init__(
        self, make: Callable[..., Backend], ranks: int, timeout: float, *, compares: bool
    ) -> None:
        self._settings = make, ranks, timeout
        self._compares = compares
        self._keys = count()
        self._executables: weakref.WeakSet[OnRanks] = weakref.WeakSet()
        self.team = Team(*self._settings)

    def compile(self, program: Program) -> OnRanks:
        self._revive()
        key, in_use = next(self._keys), [executable.key for executable in self._executables]
        self.team.ask("compile", key, channel.encode(program), in_use)
        executable = OnRanks(self.team, key, compares=self._compares)
        self._executables.add(executable)
        return executable

    def peak_device_memory(self) -> int | None:
        """That of the fullest device."""
        self._revive()
        peaks: list[int] = self.team.ask("call", None, "peak_device_memory", everyone=True)
        return None if peaks[0] is None else max(peaks)

    def _revive(self) -> None:
        if not self.team.end.alive:
            self._executables.clear()
            self.team = Team(*self._settings)


class OnRanks(Executable):
    """Stands for the executable that each rank holds. Rank 0 answers for all."""

    def __init__(self, team: Team, key: int, *, compares: bool) -> None:
        self.key = key
        self._team = team
        self._compares = compares

    def run(self, feed: Feed, fetch: Sequence[str]) -> Mapping[str, Array]:
        return self._arrays("run", dict(feed), list(fetch))

    def state(self) -> Mapping[str, Array]:
        return self._arrays("state")

    def rewind(self, reader: str) -> None:
        self._call("rewind", reader)

    def op_counts(self) -> Mapping[str, int]:
        return dict(self._call("op_counts"))

    def synchronize(self) -> None:
        self._call("synchronize")

    def dump(self) -> str:
        return str(self._call("dump"))

    def collectives(self) -> list[Collective]:
        return list(self._call("collectives"))

    def _call(self, method: str, *arguments: object) -> Any:
        return self._team.ask("call", self.key, method, *arguments)[0]

    def _arrays(self, method: str, *arguments: object) -> Mapping[str, Array]:
        first, *others = self._team.ask(
            "call", self.key, method, *arguments, everyone=self._compares
        )
        for rank, theirs in enumerate(others, start=1):
            for name, array in first.items():
                if (array.shape, array.tobytes()) != (theirs[name].shape, theirs[name].tobytes()):
                    raise RuntimeError(f"'{name}' differs between rank 0 and rank {rank}")
        return dict(first)


def _environment(rank: int, ranks: int) -> dict[str, str]:
    # A worker in another interpreter is lent our packages, which are then not on its path.
    ours = [str(Path(package.__path__[0]).parent) for package in (gradspec, gradspec_reference)]
    return {
        **os.environ,
        "PYTHONPATH": os.pathsep.join([*sys.path, *ours]),
        "RANK": str(rank),
        "LOCAL_RANK": str(rank),
        "WORLD_SIZE": str(ranks),
        "GLOO_SOCKET_IFNAME": LOOPBACK,
        "NCCL_SOCKET_IFNAME": LOOPBACK,
    }
