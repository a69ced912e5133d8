"""Gives variables the case's names, and the engine's modules those that the adapter imports."""

from __future__ import annotations

import ast
import builtins
import itertools
import keyword
import math
import re
import sys
from collections.abc import Iterator
from typing import Any

from gradspec.recording.journal import is_variable
from gradspec.recording.literals import MODULES
from gradspec_tools.repro import syntax
from gradspec_tools.repro.reading import Recording
from gradspec_tools.repro.syntax import is_load, loads, name_of

SCOPES = (ast.FunctionDef, ast.Lambda, ast.ClassDef)
OWN_MODULES = ("contextlib", "faulthandler", "itertools", "os", "subprocess", "sys", *MODULES)
RESERVED = {*vars(builtins), *keyword.kwlist, "_", "error"}


class Imports(ast.NodeTransformer):
    """Shortens each dotted name to the longest import that covers it."""

    def __init__(self, recording: Recording) -> None:
        own = [(module, module, f"import {module}") for module in OWN_MODULES]
        listed = [("numpy", "np", "import numpy as np"), *own, *recording.imports]
        packages = dict.fromkeys(path.partition(".")[0] for path, _, _ in listed)
        self._imports: dict[str, tuple[str, str]] = {}
        for path, name, statement in [*listed, *((p, p, f"import {p}") for p in packages)]:
            is_taken = any(name == other for other, _ in self._imports.values())
            if not (is_taken or (name != path and name in packages)):
                self._imports.setdefault(path, (name, statement))
        self._used: dict[str, str] = {}

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.Attribute | ast.Name) and isinstance(node.ctx, ast.Load):
            if (path := _dotted(node)) in self._imports:
                name, self._used[path] = self._imports[path]
                return ast.parse(name, mode="eval").body
            if path.startswith("sys.exit("):
                self._used["sys"] = "import sys"
        return self.generic_visit(node)

    @property
    def names(self) -> set[str]:
        return {self._imports[path][0].partition(".")[0] for path in self._used}

    def lines(self) -> tuple[list[str], list[str]]:
        """The imports of the standard library, and the others."""
        order = sorted(self._used, key=lambda path: (self._used[path].startswith("from"), path))
        standard = [path for path in order if path.partition(".")[0] in sys.stdlib_module_names]
        others = [path for path in order if path not in standard]
        joined: dict[str, str] = {}
        for path in others:
            source, _, name = self._used[path].partition(" import ")
            joined[source] = f"{joined[source]}, {name}" if source in joined else self._used[path]
        return [self._used[path] for path in standard], list(joined.values())


def _dotted(node: ast.AST) -> str:
    return (
        f"{_dotted(node.value)}.{node.attr}" if isinstance(node, ast.Attribute) else name_of(node)
    )


def pass_names_on(recording: Recording) -> None:
    """A tensor that is made of `x` is `x` too, and `jit(step)` is `step`."""
    lines = [line for line in ast.walk(recording.module) if isinstance(line, ast.Assign)]
    unpacked = {name_of(line.value) for line in lines}
    functions = {name_of(node) for node in ast.walk(recording.module) if isinstance(node, SCOPES)}
    notes = recording.notes
    for line in lines:
        match line:
            case ast.Assign([ast.Name(made)], ast.Call() as call) if made not in unpacked:
                source = name_of(call.args[0]) if call.args else "".join(loads(call.func))
                if source in notes["given"] and made not in notes["name"] and _converts(call):
                    notes["given"][made], notes["name"][made] = [], notes["name"][source]
                elif source in functions and source in notes["hint"]:
                    notes["hint"].setdefault(made, notes["hint"][source])


def _converts(call: ast.Call) -> bool:
    """Whether it is a function of the engine's, or a method that takes only keywords."""
    return not (call.args and loads(call.func))


def name_variables(recording: Recording, reserved: set[str]) -> None:
    """A name is used again once nothing needs its variable, as in `h = h * x`."""
    names: dict[str, str] = {}

    def name_scope(scope: ast.AST) -> None:
        nodes = list(_own_nodes(scope))
        fixed = {name_of(node) for node in nodes if not is_variable(name_of(node))}
        ends = {name_of(node): float(k) for k, node in enumerate(nodes) if is_load(node)}
        inner = [node for node in nodes if isinstance(node, SCOPES)]
        for function in inner:
            ends |= dict.fromkeys(loads(function), math.inf)
        busy = {names[variable]: math.inf for variable in loads(scope) if variable in names}
        for position, node in enumerate(nodes):
            if is_variable(variable := name_of(node)) and variable not in names:
                users = (function for function in inner if variable in loads(function))
                hidden = {name_of(part) for function in users for part in ast.walk(function)}
                names[variable] = name = next(
                    name
                    for name in _candidates(recording, variable)
                    if busy.get(name, -1) < position
                    and not any(name in each for each in (RESERVED, reserved, fixed, hidden))
                )
                # Two parameters, or two targets of one line, must differ even if neither is used.
                later = range(position, len(nodes))
                whole = ast.arguments if isinstance(node, ast.arg) else ast.stmt
                end = next((k for k in later if isinstance(nodes[k], whole)), len(nodes))
                busy[name] = max(ends.get(variable, end), end)
        for function in inner:
            name_scope(function)

    name_scope(recording.module)
    syntax.rename(recording.module, names)


def _own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    """The nodes of one scope in the order of evaluation, each after its parts."""
    children = list(ast.iter_child_nodes(scope))
    for child in children[::-1] if isinstance(scope, ast.Assign) else children:
        if not isinstance(child, SCOPES):
            yield from _own_nodes(child)
        yield child


def _candidates(recording: Recording, variable: str) -> Iterator[str]:
    kinds = ["name"] if variable in recording.notes["kept"] else ["name", "label", "hint"]
    said = next(filter(None, (recording.note(kind, variable) for kind in kinds)), "")
    name = re.sub(r"^[\d_]+|_+$", "", re.sub(r"\W+", "_", said, flags=re.ASCII))
    if not name:
        return (f"t{k}" for k in itertools.count(1))
    return itertools.chain([name], (f"{name}_{k}" for k in itertools.count(2)))
