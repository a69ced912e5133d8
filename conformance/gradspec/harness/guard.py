"""A process group that dies with this process, however this one ends."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess


class GuardedGroup:
    """Start processes with `process_group=group.id`.

    A shell leads the group, and waits on a pipe that only we hold. When we end, the pipe closes and
    the shell kills the group: also a process that is stuck in C, and whatever it started.
    """

    def __init__(self) -> None:
        self._guard = subprocess.Popen(
            ("/bin/sh", "-c", "read _; kill -s KILL 0"),
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )
        self.id = self._guard.pid

    def close(self) -> None:
        """Kill all that is left of the group."""
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.id, signal.SIGKILL)
        self._guard.communicate()
