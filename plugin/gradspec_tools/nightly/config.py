"""Which backends a nightly runs, and how: the config file, under the command's flags."""

from __future__ import annotations

import argparse
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, field_validator

from gradspec.documents.document import Document, Strict
from gradspec.documents.storage import check_format
from gradspec.errors import LoadError
from gradspec.harness.runner import (
    DEFAULT_STARTUP_TIMEOUT,
    DEFAULT_TIMEOUT,
    SPEC_FLAGS,
    BackendSpec,
    Isolation,
)
from gradspec_reports.history import short_name

FORMAT = 1
DEFAULT_FILE = Path("gradspec-nightly.yaml")

Seconds = Annotated[float, Field(gt=0, lt=math.inf)]


class WrittenBackend(Strict):
    backend: str | None = None
    python: str | None = None
    device: str | None = None
    options: dict[str, str] = Field(default_factory=dict)
    timeout: Seconds = DEFAULT_TIMEOUT
    startup_timeout: Seconds = DEFAULT_STARTUP_TIMEOUT
    isolation: Isolation = "worker"
    expectations: str | None = None
    baseline: str | None = None
    suite_args: list[str] = Field(default_factory=list)
    benchmark_args: list[str] = Field(default_factory=list)

    @field_validator("options", mode="before")
    @classmethod
    def _as_typed(cls, options: object) -> object:
        """A backend gets its options as text, as it does from a command line."""
        if not isinstance(options, dict):
            return options
        return {k: str(v).lower() if isinstance(v, int | float) else v for k, v in options.items()}


class WrittenConfig(Strict):
    format: Literal[1]
    backends: dict[str, WrittenBackend | None]


@dataclass(frozen=True)
class Target:
    label: str
    spec: BackendSpec
    folder: Path
    """Where pytest runs, and so what relative paths start from."""
    arguments: dict[str, list[str]]
    """All of pytest's arguments, by kind of run."""
    selectors: dict[str, list[str]]
    """Those of them that the user wrote, and that may thus choose the items."""


def read_targets(args: argparse.Namespace) -> list[Target]:
    file = args.config or (DEFAULT_FILE if DEFAULT_FILE.exists() else None)
    listed = _read(file) if file else {}
    names = list(dict.fromkeys(args.backend or listed))
    if not names:
        cause = "no backend to run; list some here, or name a backend with --backend"
        raise LoadError(cause, file=str(file or DEFAULT_FILE))
    targets = []
    for name in names:
        folder = file.parent if file and name in listed else Path()
        label = name if name in listed else _label(name, names)
        written = listed.get(name) or WrittenBackend(backend=name)
        targets.append(_target(label, _under_flags(written, folder, args), folder))
    return targets


def listed_targets(file: Path) -> list[Target]:
    """The backends of a config file, as a nightly with no flags runs them."""
    return [_target(label, written, file.parent) for label, written in _read(file).items()]


def _read(file: Path) -> dict[str, WrittenBackend]:
    document = Document.read(file)
    if isinstance(document.data, dict):
        check_format(document.data.get("format"), FORMAT, str(file))
    backends = document.validate(WrittenConfig).backends
    return {label: written or WrittenBackend() for label, written in backends.items()}


def _label(name: str, names: list[str]) -> str:
    unique = [short_name(other) for other in names].count(short_name(name)) == 1
    return short_name(name) if unique else name


def _under_flags(written: WrittenBackend, folder: Path, args: argparse.Namespace) -> WrittenBackend:
    changes = {key: value for key in SPEC_FLAGS if (value := getattr(args, key))}
    if folder != Path() and "/" in (args.python or "") and not args.python.startswith("~"):
        changes["python"] = str(Path(args.python).absolute())  # It was typed from here.
    changes["options"] = written.options | dict(args.option or ())
    changes["suite_args"] = [*written.suite_args, *args.suite_args]
    changes["benchmark_args"] = [*written.benchmark_args, *args.benchmark_args]
    return written.model_copy(update=changes)


def _target(label: str, written: WrittenBackend, folder: Path) -> Target:
    settings = {key: getattr(written, key) for key in SPEC_FLAGS}
    spec = BackendSpec(written.backend or label, options=written.options, **settings)
    # Timed against itself, the reference would hide its own slow-downs.
    baseline = written.baseline or ("eager" if spec.name == "reference" else "reference")
    shared = spec.pytest_arguments()
    if written.expectations:
        shared.append(f"--gradspec-expectations={written.expectations}")
    timed = ["--benchmark-only", f"--gradspec-baseline={baseline}"]
    selectors = {"conformance": written.suite_args, "benchmarks": written.benchmark_args}
    arguments = {
        "conformance": [*shared, *written.suite_args],
        "benchmarks": [*shared, *timed, *written.benchmark_args],
    }
    return Target(label, spec, folder, arguments, selectors)
