"""Where case files are: the shipped suite's, and those under a path."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from gradspec.documents.document import Document
from gradspec.documents.storage import read_text
from gradspec.errors import LoadError

SUFFIXES = (".yaml", ".yml")
ON_REQUEST = ("benchmarks", "benchmarks/large")


def suite_root() -> Path:
    """The folder of the shipped suite: beside the package if installed, or in the checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "cases" if (package / "cases").is_dir() else package.parents[1] / "cases"


@cache
def rules() -> Mapping[str, str]:
    """The text of each rule of the spec, by its id."""
    return {id: text for id, text in _rules_file().items() if id != "strict"}


@cache
def strict_rules() -> Mapping[str, str]:
    """For each rule that is not core, what an engine may have chosen instead."""
    return dict(_rules_file().get("strict", {}))


def _rules_file() -> dict[str, Any]:
    return dict(Document.read(suite_root() / "rules.yaml").data)


def case_files(path: Path | str) -> list[Path]:
    """The file at `path`, or the case files under that folder, sorted and without hidden ones.

    The shipped benchmarks count only if the path leads into their folder, and so do the large ones
    among them. An expectations file in a folder does not count.
    """
    path, root = Path(path), suite_root()
    passed_by = [
        root / name for name in ON_REQUEST if not path.resolve().is_relative_to(root / name)
    ]
    if not path.exists():
        raise LoadError("no such file or folder", file=str(path))
    if path.is_dir():
        found = [
            file
            for file in path.rglob("*")
            if file.suffix.lower() in SUFFIXES
            and not file.is_dir()
            and not any(part.startswith(".") for part in file.relative_to(path).parts)
            and not any(map(file.resolve().is_relative_to, passed_by))
            and not _holds_expectations(file)
        ]
    else:
        found = [path]
    return sorted(file for file in found if file.resolve() != root / "rules.yaml")


def _holds_expectations(file: Path) -> bool:
    """Whether it has a number under `suite`. One with a program too is loaded, and refused."""
    with suppress(LoadError):  # Loading the file will report the error.
        text = read_text(file)
        has_program = re.search(r"(?m)(^|[{,]) *program:", text)  # As a key, not in a reason.
        return bool(re.search(r"(?m)^suite: +\d", text)) and not has_program
    return False
