"""What this process has used. Linux can tell more than other systems."""

from __future__ import annotations

import contextlib
import ctypes
import gc
import os
import re
import time
from collections.abc import Iterator
from pathlib import Path

PROCESS = Path("/proc/self")


class Meter:
    """Adds up the time in its `running` blocks.

    On one core it leaves out the time that other processes held that core, which on a shared
    machine is most of the noise. With more cores or with an accelerator, work goes on while a
    thread waits, so the wall clock stands.
    """

    def __init__(self, device: str) -> None:
        self._alone = device == "cpu" and len(allowed_cores()) == 1
        self._queued = _time_in_queue() if self._alone else 0.0
        self._wall = self._cpu = 0.0

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        cpu, wall = time.process_time(), time.perf_counter()
        yield
        self._wall += time.perf_counter() - wall
        self._cpu += time.process_time() - cpu

    def seconds(self) -> float:
        if not self._alone:
            return self._wall
        # Our threads also wait for each other, and between the blocks; CPU time bounds that error.
        waited = _time_in_queue() - self._queued
        return min(self._wall, max(self._cpu, self._wall - waited))


class MemoryGauge:
    """The peak of resident memory, above its level when the gauge was made.

    Pages of files are left out: they are the engine's code, which the first run to need it reads.
    """

    def __init__(self) -> None:
        gc.collect()
        self._level: int | None = None
        with contextlib.suppress(OSError, AttributeError, TypeError):
            # Without a trim, this workload would reuse the last one's pages and seem to need none.
            ctypes.CDLL(None).malloc_trim(0)
        with contextlib.suppress(OSError):
            (PROCESS / "clear_refs").write_text("5")  # This resets the kernel's peak.
            self._level = _status_bytes("VmRSS") - _status_bytes("RssFile")

    def peak(self) -> int | None:
        if self._level is None:
            return None
        return max(0, _status_bytes("VmHWM") - _status_bytes("RssFile") - self._level)


def allowed_cores() -> list[int]:
    """Empty where a process cannot be held to some cores."""
    return sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []


def _time_in_queue() -> float:
    """For how long this process's threads have been ready to run, without a core."""
    nanoseconds = 0
    for thread in PROCESS.glob("task/*"):
        with contextlib.suppress(OSError, IndexError):  # The thread has ended.
            nanoseconds += int((thread / "schedstat").read_bytes().split()[1])
    return nanoseconds / 1e9


def _status_bytes(name: str) -> int:
    found = re.search(rf"^{name}:\s*(\d+) kB", (PROCESS / "status").read_text(), re.MULTILINE)
    if found is None:
        raise OSError(f"the kernel does not report {name}")
    return int(found[1]) * 1024
