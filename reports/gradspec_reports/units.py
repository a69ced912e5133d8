"""Figures as people read them."""

from __future__ import annotations

import math
from datetime import UTC, datetime

_TIME_UNITS = {"min": 60, "s": 1, "ms": 1e-3, "µs": 1e-6}


def figure(value: float) -> str:
    """Three significant digits, and no exponent."""
    return f"{value:.{max(0, 2 - math.floor(math.log10(value)))}f}" if value > 0 else "0"


def times(ratio: float) -> str:
    return f"{figure(ratio)}×"


def duration(seconds: float) -> str:
    unit = next((unit for unit, size in _TIME_UNITS.items() if seconds >= size), "µs")
    return f"{figure(seconds / _TIME_UNITS[unit])} {unit}"


def memory(size: int) -> str:
    return f"{size / 2**20:.1f} MiB"


def moment(when: datetime) -> str:
    return f"{when.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
