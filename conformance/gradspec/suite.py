"""The shipped suite: where it is, which version it is, and its cases by name."""

from __future__ import annotations

import hashlib
from pathlib import Path

from gradspec.case import Case, Variant
from gradspec.casefile import case_files, load_file
from gradspec.casefile.files import rules, strict_rules, suite_root
from gradspec.documents.document import Document, unknown
from gradspec.errors import LoadError

__all__ = [
    "SUITE_VERSION",
    "case_names",
    "find_case",
    "load_suite",
    "meant_path",
    "rules",
    "strict_rules",
    "suite_hash",
    "suite_root",
]

SUITE_VERSION = 2
"""Raised by each release that adds cases; those cases carry it as `since`."""


def load_suite() -> list[Case]:
    return [case for file in case_files(suite_root()) for case in load_file(file)]


def suite_hash() -> str:
    """A hash of the case files: the same wherever they are installed, with either line end."""
    root, digest = suite_root(), hashlib.sha256()
    for name in sorted(file.relative_to(root).as_posix() for file in case_files(root)):
        content = (root / name).read_bytes().replace(b"\r\n", b"\n")
        digest.update(b"%s\0%s\0" % (name.encode(), content))
    return digest.hexdigest()[:16]


def find_case(id: str) -> tuple[Case, Variant]:
    """The case that `NAME` or `FILE::NAME` means, and its `[VARIANT]` or else its first.

    A bare name is looked up in the shipped suite, as is a file under `cases/` that is not in the
    working directory.
    """
    path, _, item = id.rpartition("::")
    name, _, wanted = item.removesuffix("]").partition("[")
    files = case_files(meant_path(Path(path)) if path else suite_root())
    homes = {key: file for file in files for key in case_names(file)}
    if name not in homes:
        hint = "; write FILE::NAME" if not path and Path(item).suffix else ""
        raise LoadError(unknown("case", name, homes) + hint, file=path or "the shipped suite")
    case = next(case for case in load_file(homes[name]) if case.name == name)
    variants = {variant.name: variant for variant in case.variants}
    if wanted and wanted not in variants:
        cause = f"'{name}' has no variant '{wanted}', only {', '.join(variants)}"
        raise LoadError(cause, file=str(case.file), line=case.line)
    return case, variants[wanted] if wanted else case.variants[0]


def meant_path(path: Path) -> Path:
    """`cases/...` means the shipped suite, unless something is at that path."""
    shipped = suite_root().joinpath(*path.parts[1:])
    return (
        shipped if path.parts[:1] == ("cases",) and not path.exists() and shipped.exists() else path
    )


def case_names(file: Path) -> list[str]:
    """Found without lowering any program, which is most of the cost of loading."""
    data = Document.read(file).data
    if not isinstance(data, dict):
        return [case.name for case in load_file(file)]
    return [name for name, case in data.items() if name != "format" or isinstance(case, dict)]
