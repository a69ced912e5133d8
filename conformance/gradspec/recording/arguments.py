"""What an adapter hands to its engine: the expression for each argument, and the real object."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import zip_longest
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from gradspec.ir.types import Array
from gradspec.recording import literals
from gradspec.recording.journal import TOP, Journal
from gradspec.recording.quoting import Quoter
from gradspec.recording.sources import Sources
from gradspec.recording.stand_in import StandIn

LONG_TEXT = 80
"""Longer text or bytes, such as a model, get a line of their own."""

VAGUE_ROLES = ("", "args", "f", "fn", "fun", "func", "function", "model")
"""Names of an engine's parameters that say less than the name of the adapter's function does."""


class Written(NamedTuple):
    code: str
    real: Any


class Arguments:
    def __init__(
        self, journal: Journal, sources: Sources, stand_in_for: Callable[[Any, str], Any]
    ) -> None:
        self._journal, self._sources, self._stand_in_for = journal, sources, stand_in_for
        self._quoter = Quoter(journal, sources, lambda value: self.write(value, []).code)
        self._functions: dict[Any, Written] = {}
        self.known: dict[int, StandIn] = {}
        """The stand-in for each real object that the adapter holds, by id."""
        self.named_arrays: dict[str, Array] = {}
        """The feed and the initial state, as far as the engine has not had them yet."""

    def write_all(
        self, values: Iterable[Any], roles: Iterable[str] = ()
    ) -> tuple[list[str], list[Any], list[StandIn]]:
        """The expressions, the real objects, and the stand-ins that were among the values."""
        met: list[StandIn] = []
        pairs = zip_longest(values, roles, fillvalue="")
        written = [self.write(value, met, role) for value, role in pairs]
        return [each.code for each in written], [each.real for each in written], met

    def write(self, value: Any, met: list[StandIn], role: str = "") -> Written:
        value = self.known.get(id(value), value)
        if type(value) is StandIn:
            met.append(value)
            return Written(value.code_, value.real_)
        if isinstance(value, np.ndarray):
            return Written(self._array(value), value)
        if hasattr(value, "SerializeToString"):
            content = self.write(value.SerializeToString(), met).code
            return Written(f"{self._imported('onnx')}.load_from_string({content})", value)
        if (code := literals.scalar(value)) is not None:
            is_long = isinstance(value, str | bytes) and len(value) > LONG_TEXT
            return Written(self._named("model", code) if is_long else code, value)
        if isinstance(value, staticmethod):
            code, real = self.write(value.__func__, met, role)
            return Written(f"staticmethod({code})", staticmethod(real))
        if path := self._path(value):
            return Written(path, value)
        if callable(value):
            return self._function(value, role)
        return self._container(value, met, role)

    def _container(self, value: Any, met: list[StandIn], role: str) -> Written:
        if isinstance(value, Mapping):
            pairs = [(self.write(k, met), self.write(v, met)) for k, v in value.items()]
            entries = ", ".join(f"{key.code}: {part.code}" for key, part in pairs)
            return Written(f"{{{entries}}}", {key.real: part.real for key, part in pairs})
        if isinstance(value, slice):
            code, bounds = self._container((value.start, value.stop, value.step), met, role)
            return Written(f"slice{code}", slice(*bounds))
        if not isinstance(value, list | tuple | set | frozenset | Iterator):
            raise self._journal.lost(f"it gives its engine a {type(value).__name__} of its own")
        parts = [self.write(part, met, role) for part in value]
        listed, reals = "".join(f"{part.code}, " for part in parts), [part.real for part in parts]
        if isinstance(value, tuple):
            return Written(f"({listed})", tuple(reals))
        if isinstance(value, list):
            return Written(f"[{listed}]", reals)
        if isinstance(value, Iterator):
            return Written(f"iter([{listed}])", iter(reals))
        return Written(f"{{{listed}}}" if parts else "set()", type(value)(reals))

    def _array(self, array: Array) -> str:
        code, named = literals.array(array), self.named_arrays
        names = [name for name in named if named[name] is array]
        if not names and self._journal.frame == TOP:  # The adapter may have copied it.
            names = [name for name in named if literals.array(named[name]) == code]
        if not names:
            return code
        del named[names[0]]
        self._journal.add("given", variable := self._named(names[0], code))
        return variable

    def _named(self, name: str, code: str) -> str:
        variable = self._journal.let("read", code)
        self._journal.add("name", variable, name)
        return variable

    def _path(self, value: Any) -> str | None:
        """The dotted name of a module, class or function that is neither the adapter's nor ours."""
        if isinstance(value, ModuleType):
            module, path = value.__name__, ""
        else:
            module, name = getattr(value, "__module__", ""), getattr(value, "__name__", "")
            if getattr(sys.modules.get(module), name, None) is not value:
                return None
            if module == "builtins":
                return name
            path = f".{name}"
        is_ours = module.partition(".")[0] == "gradspec" or self._sources.has_module(module)
        return None if is_ours else self._imported(module) + path

    def _imported(self, module: str) -> str:
        self._journal.add("import", module, module, f"import {module}")
        return module

    # Functions

    def _function(self, function: Callable[..., Any], role: str) -> Written:
        """An engine may cache by a function's identity, so each is written only once."""
        function = self._sources.unwrapped.get(id(function), function)
        if function not in self._functions:
            if self._quoter.suits(function):
                variable = self._quoter.quote(function, role)
                self._functions[function] = Written(variable, self._sources.reals[variable])
            else:
                self._functions[function] = self.traced(function, role)
        return self._functions[function]

    def traced(self, function: Callable[..., Any], role: str = "") -> Written:
        """A function whose body is whatever it does when it is called."""
        own = getattr(function, "__name__", "").strip("_")
        is_lambda = not own.isidentifier()
        name = role if role not in VAGUE_ROLES else "function" if is_lambda else own
        variable = self._journal.variable(hint=name)
        self._journal.add("def", self._journal.frame, variable)

        # Paddle's `to_static` rewrites a `def` and all that it calls, but stops at a lambda.
        as_lambda: Any = lambda *args, **named: self._trace(function, variable, args, named)  # noqa: E731

        def as_def(*args: Any, **named: Any) -> Any:
            return as_lambda(*args, **named)

        real: Any = as_lambda if is_lambda else as_def
        with suppress(TypeError, ValueError):
            real.__signature__ = inspect.signature(function)
        self._sources.reals[variable] = real
        return Written(variable, real)

    def _trace(
        self, function: Any, variable: str, args: tuple[Any, ...], named: dict[str, Any]
    ) -> Any:
        journal = self._journal
        parameters = [journal.variable(hint) for hint in _parameter_names(function, len(args))]
        with journal.inside(variable, ", ".join([*parameters, *named])):
            stand_ins = list(map(self._stand_in_for, args, parameters))
            keywords = {k: self._stand_in_for(v, journal.let("read", k)) for k, v in named.items()}
            code, real = self.write(function(*stand_ins, **keywords), [])
            journal.line("return", f"return {code}")
        return real


def _parameter_names(function: Any, count: int) -> list[str]:
    names: list[str] = []
    with suppress(TypeError, ValueError):
        parameters = inspect.signature(function).parameters.values()
        names = [each.name for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
    return [*names, *[""] * count][:count]
