"""A local rank: it joins the group, and makes each call that the launcher passes on."""

from __future__ import annotations

import os
import pickle
import sys
import threading
from collections.abc import Callable, Collection
from multiprocessing.connection import Connection
from typing import Any

import torch
import torch.distributed as dist

from gradspec import Backend, Executable
from gradspec.worker import channel
from gradspec_reference.ranks.group import TORCHRUN, portable


class Server:
    """Its methods are the requests."""

    backend: Backend

    def __init__(self) -> None:
        self.executables: dict[int, Executable] = {}

    def start(self, make: Callable[..., Backend], store: str, threads: int) -> Any:
        torch.set_num_threads(threads)
        rank, count = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
        dist.init_process_group("gloo", f"file://{store}", rank=rank, world_size=count)
        self.backend = make(ranks=TORCHRUN)
        return self.backend.unsupported

    def compile(self, key: int, program: bytes, in_use: Collection[int]) -> None:
        self.executables = {old: self.executables[old] for old in in_use}
        self.executables[key] = self.backend.compile(channel.decode(program))

    def call(self, key: int | None, method: str, *arguments: object) -> Any:
        """A method of an executable, or with no key of the backend."""
        receiver = self.backend if key is None else self.executables[key]
        return getattr(receiver, method)(*arguments)


def serve(descriptor: int) -> None:
    threading.Thread(target=_end_with_launcher, daemon=True).start()
    connection, server = Connection(descriptor), Server()
    while True:
        try:
            request = connection.recv_bytes()
        except EOFError:
            os._exit(0)
        try:
            name, arguments, answering = pickle.loads(request)
            reply = getattr(server, name)(*arguments)
        except Exception as error:
            connection.send(portable(error))
        else:
            connection.send(reply if int(os.environ["RANK"]) < answering else None)


def _end_with_launcher() -> None:
    """Only the launcher holds the other end of stdin, which closes however that process ends."""
    sys.stdin.read()
    os._exit(0)
