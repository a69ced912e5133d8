"""The adapter's own code: its modules, and the source that it writes and executes."""

from __future__ import annotations

import ast
import itertools
import linecache
import sys
from collections.abc import Callable, Collection
from pathlib import Path
from types import CodeType
from typing import Any, TypeAlias

Definition: TypeAlias = ast.FunctionDef | ast.Lambda

_SERIAL_NUMBERS = itertools.count()


class Sources:
    def __init__(self, backend: type, engines: Collection[str]) -> None:
        self.engines = engines
        self._homes: set[str] = set()
        """The adapter's packages. One that lives in its engine's package has only its modules."""
        for ancestor in backend.__mro__:
            package = ancestor.__module__.partition(".")[0]
            if package not in ("abc", "builtins", "gradspec", "typing"):
                self._homes.add(ancestor.__module__ if package in engines else package)
        home = sys.modules[backend.__module__]
        self._folder = None if home.__package__ else Path(str(home.__file__)).parent
        """Where the neighbours are of an adapter that is a single file."""
        self._trees: dict[str, ast.Module] = {}
        self._written: set[str] = set()
        self.names: dict[str, str] = {}
        """What the case calls each variable of the source that the adapter wrote."""
        self.reals: dict[str, Any] = {}
        """The real object of each of the journal's variables."""
        self.unwrapped: dict[int, Callable[..., Any]] = {}
        """The written function behind each wrapper that the adapter got for one, by id."""

    def has_module(self, name: str) -> bool:
        if any(f"{name}.".startswith(f"{home}.") for home in self._homes):
            return True
        file = getattr(sys.modules.get(name), "__file__", None)
        is_neighbour = file is not None and Path(file).parent == self._folder
        return is_neighbour and name not in self.engines

    def is_adapters(self, code: CodeType) -> bool:
        return code.co_filename in self._trees

    def is_written(self, code: CodeType) -> bool:
        return code.co_filename in self._written

    def read(self, file: str) -> ast.Module:
        tree = self._trees[file] = ast.parse(Path(file).read_bytes(), file)
        return tree

    def compile_written(self, source: str, mode: str = "exec") -> CodeType:
        code = compile_visibly(source, mode)
        self._trees[code.co_filename] = ast.parse(source)
        self._written.add(code.co_filename)
        return code

    def definition(self, code: CodeType) -> Definition:
        """The syntax of a function. Of several lambdas on one line, it is the one with its code."""
        tree = self._trees.get(code.co_filename) or ast.parse(Path(code.co_filename).read_bytes())
        spans = [span for span in code.co_positions() if span[2] or span[3]]
        found: list[Definition] = []
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
                if code.co_firstlineno in (node.lineno, *(d.lineno for d in node.decorator_list)):
                    return node
            elif isinstance(node, ast.Lambda) and node.lineno == code.co_firstlineno:
                found += [node] if all(_covers(node.body, span) for span in spans) else []
        return found[-1]


def compile_visibly(source: str, mode: str = "exec") -> CodeType:
    """Compile text so that `inspect.getsource` finds it, as an engine that reads source needs."""
    name = f"<written {next(_SERIAL_NUMBERS)}>"
    linecache.cache[name] = (len(source), None, f"{source}\n".splitlines(keepends=True), name)
    code: CodeType = compile(source, name, mode, dont_inherit=True)
    return code


def _covers(node: ast.expr, span: tuple[Any, ...]) -> bool:
    first_line, last_line, first_column, last_column = span
    start, end = (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)
    return start <= (first_line, first_column) and (last_line, last_column) <= end
