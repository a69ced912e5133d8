"""The script that a worker starts as, in an interpreter that need not have gradspec installed.

Packages are lent to it one by one. Putting their parent folder on `sys.path` would bring along
everything else in our site-packages, NumPy and torch included.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder


class Lender:
    """Finds the named top-level packages, each in its own parent folder, and no others."""

    def __init__(self, folders: Mapping[str, str]) -> None:
        self.folders = folders

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [self.folders[name]]) if name in self.folders else None


def main() -> None:
    settings = json.loads(sys.argv.pop())
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"a backend needs Python 3.11 or later, and this is {sys.version.split()[0]}")
    if not sys.flags.safe_path:
        del sys.path[0]  # This script's folder, whose modules would shadow the engine's.
    if settings["path"] is not None:
        sys.path[:] = settings["path"]
    # Both ends must run the same gradspec, but the interpreter's own copy of an adapter wins.
    sys.meta_path.insert(0, Lender(settings["ours"]))
    sys.meta_path.append(Lender(settings["adapter"]))

    from gradspec.worker.server import serve

    serve(settings["channel"])


if __name__ == "__main__":
    main()
