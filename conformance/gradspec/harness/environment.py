"""Describes the machine, so that timings are compared on like hardware only."""

from __future__ import annotations

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

from gradspec.harness.runner import BackendSpec
from gradspec.results.records import BackendRecord, Environment
from gradspec.worker.job import BackendInfo
from gradspec.worker.meters import allowed_cores


def describe_backend(spec: BackendSpec, info: BackendInfo | None = None) -> BackendRecord:
    """Without `info`, as much as is known of a backend that has not started."""
    return BackendRecord(
        name=spec.name,
        device=info.device if info else spec.device or "cpu",
        requested_device=spec.device,
        options=dict(spec.options),
        default_options=dict(info.default_options) if info else {},
        version=info.version if info else "unknown",
        unsupported=dict(info.unsupported) if info else {},
        emulated=dict(info.emulated) if info else {},
    )


def describe_environment(info: BackendInfo) -> Environment:
    gpus = sorted(Path("/proc/driver/nvidia/gpus").glob("*/information"))
    return Environment(
        gradspec=version("gradspec"),
        python=info.python,
        numpy=info.numpy,
        platform=f"{platform.system()} {platform.release()}",
        machine=platform.machine(),
        cpu=_field(Path("/proc/cpuinfo"), "model name") or platform.processor(),
        cores=len(allowed_cores()) or os.cpu_count() or 0,
        memory_gib=round(_memory() / 2**30, 1),
        accelerators=tuple(_field(gpu, "Model") for gpu in gpus),
    )


def _memory() -> int:
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") if os.name == "posix" else 0


def _field(file: Path, name: str) -> str:
    try:
        found = re.search(rf"^{name}\s*:\s*(.+)$", file.read_text(), re.MULTILINE)
    except OSError:
        return ""
    return found[1].strip() if found else ""
