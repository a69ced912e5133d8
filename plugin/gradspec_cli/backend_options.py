"""The options that choose a backend: pytest's, without the `--gradspec-` prefix."""

from __future__ import annotations

import argparse

from pytest_gradspec.flags import BACKEND_FLAGS
from pytest_gradspec.settings import backend_spec

__all__ = ["add_backend_options", "backend_spec"]


def add_backend_options(
    parser: argparse.ArgumentParser, *, default: str | None = None, repeatable: bool = False
) -> None:
    """`backend_spec(args)` reads them. With `repeatable`, use `backend_spec(args, name=...)`."""
    choice = {"action": "append"} if repeatable else {"default": default, "required": not default}
    for name, settings in BACKEND_FLAGS.items():
        parser.add_argument(f"--{name}", **settings | (choice if name == "backend" else {}))
