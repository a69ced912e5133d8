"""Imports a private copy of an adapter, in which its engine's modules are stand-ins."""

from __future__ import annotations

import ast
import builtins
import importlib
import importlib.util
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

from gradspec.recording.recorder import Recorder
from gradspec.recording.stand_in import StandIn

SHARED = ("ctypes", "numpy")
"""The modules whose functions are recorded only when they are given one of the engine's objects."""


class Importer:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder, self._sources = recorder, recorder.sources
        self._copies: dict[str, ModuleType] = {}
        self._builtins = vars(builtins) | {
            "__import__": self._import,
            "compile": lambda source, file, mode: self._sources.compile_written(source, mode),
            "exec": self._exec,
        }

    def copy_of(self, backend: type) -> Any:
        return reduce(getattr, backend.__qualname__.split("."), self._module(backend.__module__))

    def _import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: object = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        if level:
            name = importlib.util.resolve_name("." * level + name, (globals or {})["__package__"])
        __import__(name, fromlist=fromlist or ())
        module = self._module(name)
        if name in self._copies:
            for part in fromlist or ():
                if f"{name}.{part}" in sys.modules and not hasattr(module, part):
                    setattr(module, part, self._module(f"{name}.{part}"))
        return module if fromlist else self._module(name.partition(".")[0])

    def _module(self, name: str) -> Any:
        """What the adapter gets for a module that has been imported."""
        if self._sources.has_module(name):
            return self._copies.get(name) or self._copy(sys.modules[name])
        if name.partition(".")[0] in self._sources.engines:
            return self._recorder.module(name)
        if name in SHARED:
            return SharedModule(self._recorder, name)
        if name == "importlib":
            return SimpleNamespace(**vars(importlib) | {"import_module": self._import_module})
        if name == "os":
            environ = StandIn(self._recorder, os.environ, "os.environ")
            return SimpleNamespace(**vars(os) | {"environ": environ})
        return sys.modules[name]

    def _import_module(self, name: str) -> Any:
        importlib.import_module(name)
        self._recorder.journal.add("import", name, name, f"import {name}")
        return self._module(name)

    def _copy(self, original: ModuleType) -> ModuleType:
        assert original.__spec__ is not None
        name = original.__name__
        module = self._copies[name] = importlib.util.module_from_spec(original.__spec__)
        vars(module)["__builtins__"] = self._builtins
        if original.__file__:
            tree = self._sources.read(original.__file__)
            self._note_imports(tree)
            exec(compile(tree, original.__file__, "exec", dont_inherit=True), vars(module))
        package, _, last = name.rpartition(".")
        if package in self._copies:
            setattr(self._copies[package], last, module)
        return module

    def _note_imports(self, tree: ast.Module) -> None:
        """A script imports the engine in the adapter's words, such as `import jax.numpy as jnp`."""
        for node in ast.walk(tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                module = getattr(node, "module", None)
                for alias in node.names:
                    path = f"{module}.{alias.name}" if module else alias.name
                    if path.partition(".")[0] in self._sources.engines:
                        words = f"import {ast.unparse(alias)}"
                        statement = f"from {module} {words}" if module else words
                        bound = alias.asname or alias.name
                        self._recorder.journal.add("import", path, bound, statement)

    def _exec(self, source: str | CodeType, names: dict[str, Any]) -> None:
        """The functions of the source that an adapter writes stay functions in the script."""
        code = self._sources.compile_written(source) if isinstance(source, str) else source
        namespace = dict(names)
        exec(code, namespace)
        for name, value in namespace.items():
            is_new = type(value) is FunctionType and value.__globals__ is namespace
            names[name] = self._as_own_function(value) if is_new else value

    def _as_own_function(self, function: FunctionType) -> Callable[..., Any]:
        recorder, journal = self._recorder, self._recorder.journal
        code, real = recorder.arguments.traced(function)

        def call(*args: Any) -> Any:
            try:
                return StandIn(recorder, real, code)(*args)
            finally:
                while recorder.written_frames:
                    for local, value in recorder.written_frames.pop().f_locals.items():
                        if type(value) is StandIn:
                            journal.add("kept", value.code_)
                            journal.add("name", value.code_, self._sources.names.get(local))

        self._sources.unwrapped[id(call)] = function
        return call


class SharedModule(ModuleType):
    def __init__(self, recorder: Recorder, name: str) -> None:
        super().__init__(name)
        self._recorder = recorder

    def __getattr__(self, name: str) -> Any:
        real = getattr(sys.modules[self.__name__], name)
        if isinstance(real, type) or not callable(real):
            return real
        recorded = StandIn(self._recorder, real, f"{self.__name__}.{name}")

        def function(*args: Any, **named: Any) -> Any:
            return (recorded if _holds_stand_in([args, *named.values()]) else real)(*args, **named)

        return function


def _holds_stand_in(value: Any) -> bool:
    is_sequence = type(value) in (list, tuple)
    return any(map(_holds_stand_in, value)) if is_sequence else type(value) is StandIn
