"""The flags, as argparse settings. Those that choose a backend also serve the gradspec command."""

from __future__ import annotations

import math
from argparse import ArgumentTypeError
from typing import Any

DEFAULT_RERUNS = 10
DEFAULT_BASELINE = "reference"
DEFAULT_CORES = 1


def key_value(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals or not key.isidentifier():
        raise ArgumentTypeError(f"'{text}' is not KEY=VALUE")
    return key, value


def seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ArgumentTypeError(f"'{text}' is not a positive number of seconds")
    return float(text)


def count(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"'{text}' is not a whole number")
    return int(text)


def positive(text: str) -> int:
    if not count(text):
        raise ArgumentTypeError("it must be at least 1")
    return int(text)


def shard(text: str) -> tuple[int, int]:
    index, _, total = text.partition("/")
    if not (index.isdecimal() and total.isdecimal() and 1 <= int(index) <= int(total)):
        raise ArgumentTypeError(f"'{text}' is not I/N with I from 1 to N")
    return int(index), int(total)


BACKEND_FLAG: dict[str, Any] = {
    "metavar": "NAME",
    "help": "the backend: an installed name, module:Class or path/to/file.py:Class",
}

BACKEND_FLAGS: dict[str, dict[str, Any]] = {
    "backend": BACKEND_FLAG,
    "python": {"metavar": "PATH", "help": "the interpreter that runs the backend"},
    "device": {"metavar": "DEVICE", "help": "passed to the backend"},
    "option": {
        "metavar": "KEY=VALUE",
        "type": key_value,
        "action": "append",
        "help": "passed to the backend; may be repeated",
    },
    "timeout": {"metavar": "SECONDS", "type": seconds, "help": "per case (default: 60)"},
    "startup-timeout": {
        "metavar": "SECONDS",
        "type": seconds,
        "help": "for the backend's start-up (default: 300)",
    },
    "isolation": {
        "choices": ("worker", "case", "none"),
        "help": "one long-lived worker process (default), one per case, or this process",
    },
}

FLAGS: dict[str, dict[str, Any]] = {
    **BACKEND_FLAGS,
    "reruns": {
        "metavar": "N",
        "type": count,
        "help": f"unexpected failures to explain by a rerun (default: {DEFAULT_RERUNS})",
    },
    "expectations": {
        "metavar": "FILE",
        "help": "known failures and tolerances (default: the backend's own; 'none' for no file)",
    },
    "update": {"action": "store_true", "help": "rewrite the expectations file from this run"},
    "nest": {
        "action": "store_true",
        "help": "rerun each item that passes inside each kind of region",
    },
    "json": {"metavar": "FILE", "help": "write the results to this file"},
    "html": {"metavar": "FILE", "help": "write a report of this run to this file"},
    "shard": {"metavar": "I/N", "type": shard, "help": "run the I-th of N parts, counted from 1"},
    "sample": {
        "metavar": "N",
        "type": positive,
        "help": "run about one item in N, the same ones every time",
    },
    "rule": {
        "metavar": "ID",
        "action": "append",
        "help": "only cases that cite this rule (a glob); may be repeated",
    },
    "feature": {
        "metavar": "NAME",
        "action": "append",
        "help": "only cases that use this feature, op or dtype (a glob); may be repeated",
    },
    "baseline": {
        "metavar": "NAME",
        "help": f"what benchmarks are timed against (default: {DEFAULT_BASELINE}; or 'none')",
    },
    **{
        f"baseline-{name}": {**BACKEND_FLAGS[name], "help": f"--gradspec-{name}, for the baseline"}
        for name in ("python", "device", "option")
    },
    "cores": {
        "metavar": "N",
        "type": count,
        "help": f"how many cores benchmarks run on (default: {DEFAULT_CORES}; 0 for all)",
    },
}
