"""Between node ids and files. A shipped file's id is `cases/...`, wherever it is installed."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

import pytest

from gradspec.suite import suite_root
from pytest_gradspec.settings import user_path

SUITE = "cases"


@dataclass(frozen=True)
class Location:
    path: Path
    id: str
    area: str
    """A shipped file's folder under `cases/`; the stem of any other file."""
    shipped: bool
    argument: str
    """What names it on a command line in the same folder."""


def location_of(config: pytest.Config, file: Path) -> Location:
    if file.resolve().is_relative_to(suite_root()):
        inner = file.resolve().relative_to(suite_root())
        id = f"{SUITE}/{inner.as_posix()}"
        area = inner.parts[0] if inner.parent.parts else inner.stem
        shadowed = (find(config, id) or file).resolve() != file.resolve()
        return Location(file, id, area, True, str(file) if shadowed else id)
    id = Path(os.path.relpath(file, config.rootpath)).as_posix()
    return Location(file, id, file.stem, False, os.path.relpath(file, config.invocation_params.dir))


def find(config: pytest.Config, argument: str) -> Path | None:
    """What the path in an argument or in a printed id means.

    pytest prints ids relative to the working folder, as if `cases/` were in the root folder, and
    stores them relative to the root folder. Something that really is at the path comes first.
    """
    text, _, name = argument.partition("::")
    typed, stored = user_path(config, text), Path(os.path.normpath(config.rootpath / text))
    virtual = [config.rootpath / SUITE]
    if name:  # The run that printed the id may have had another root folder.
        virtual += [folder for folder in typed.parents if folder.name == SUITE]
    shipped = [
        suite_root() / path.relative_to(folder)
        for folder in virtual
        for path in (typed, stored)
        if path.is_relative_to(folder)
    ]
    return next((path for path in (typed, *shipped, stored) if path.exists()), None)
