"""The cases and case files that a command's arguments name."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path

from gradspec.casefile import case_files
from gradspec.suite import meant_path, suite_root
from gradspec_cli.main import CommandError


def add_case_id(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "id",
        metavar="ID",
        help="a shipped case's NAME, or FILE::NAME; add [f64] to choose a variant",
    )


def add_paths(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        type=Path,
        metavar="PATH",
        help="case files, or folders of them (default: the shipped suite)",
    )


def files_under(paths: Sequence[Path]) -> list[Path]:
    """Each file once, however many of the paths lead to it. No path means the shipped suite."""
    paths = paths or [suite_root()]
    files = {file.resolve(): file for path in paths for file in case_files(meant_path(path))}
    if not files:
        raise CommandError(f"no case files (.yaml or .yml) in {', '.join(map(str, paths))}")
    return list(files.values())
