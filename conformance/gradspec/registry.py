"""Finds a backend by entry point, `module:Class` or `path/to/file.py:Class`."""

from __future__ import annotations

import hashlib
import importlib
import importlib.util
import os
import sys
from functools import reduce
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from gradspec.backend import Backend
from gradspec.errors import suggestion

ENTRY_POINT_GROUP = "gradspec.backends"


class UnknownBackend(LookupError):
    """A name that leads to no backend class."""


def load_backend(name: str, /, **options: Any) -> Backend:
    """Construct a backend in this process. `options` go to its constructor."""
    return backend_class(locate(name))(**options)


def installed_backends() -> dict[str, str]:
    """Name -> `module:Class`, without importing any of them."""
    from importlib.metadata import entry_points  # Slow to import, and workers never need it.

    points = entry_points(group=ENTRY_POINT_GROUP)
    return dict(sorted((point.name, f"{point.module}:{point.attr}") for point in points))


def locate(name: str) -> str:
    """`module:Class` or `/absolute/file.py:Class`: a form that needs no entry point to load."""
    module, colon, attribute = name.rpartition(":")
    if name.endswith(".py") or (colon and not (module and attribute)):
        raise UnknownBackend(f"'{name}' must have the form module:Class or path/to/file.py:Class")
    if not colon:
        installed = installed_backends()
        if name not in installed:
            raise UnknownBackend(
                f"no backend is named '{name}'{suggestion(name, installed) or '.'} "
                f"Installed: {', '.join(installed)}. "
                "module:Class and path/to/file.py:Class work too."
            )
        return installed[name]
    if module.endswith(".py"):
        file = Path(os.path.expanduser(module)).absolute()  # noqa: PTH111 (Path's may raise.)
        if not file.is_file():
            raise UnknownBackend(f"there is no file {file}")
        return f"{file}:{attribute}"
    return name


def backend_class(target: str) -> type[Backend]:
    """Import what `locate` gave."""
    source, _, attribute = target.rpartition(":")
    module = _import_file(Path(source)) if source.endswith(".py") else import_module(source)
    try:
        found: object = reduce(getattr, attribute.split("."), module)
    except AttributeError:
        hint = suggestion(attribute, dir(module))
        raise UnknownBackend(f"{source} has no '{attribute}'{hint}") from None
    if not (isinstance(found, type) and issubclass(found, Backend)):
        raise UnknownBackend(f"{target} is not a subclass of gradspec.Backend")
    return found


def import_module(name: str) -> ModuleType:
    """An installed module, or else one in the working directory."""
    package, here = name.partition(".")[0], str(Path.cwd())
    installed = package in sys.modules or importlib.util.find_spec(package)
    if not installed and PathFinder.find_spec(package, [here]):
        sys.path.append(here)
    return importlib.import_module(name)


def _import_file(file: Path) -> ModuleType:
    # An adapter is often named after its engine, so the file's own name would shadow the engine.
    name = f"gradspec_adapter_{hashlib.sha256(bytes(file)).hexdigest()[:12]}"
    if name in sys.modules:
        return sys.modules[name]
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec is not None and spec.loader is not None
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))  # For its neighbours; last, so that they shadow nothing.
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module
