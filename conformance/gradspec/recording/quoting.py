"""Copies a function's source, for an engine that reads functions where others call them.

Each name that the function takes from outside is replaced by what it stands for, and each call of
a small helper by the helper's expression.
"""

from __future__ import annotations

import ast
import builtins
import copy
import dis
import inspect
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeGuard

from gradspec.recording.folding import Unfoldable, bind_arguments, fold, is_atom, returned
from gradspec.recording.journal import Journal, is_variable
from gradspec.recording.sources import Sources, compile_visibly
from gradspec.recording.stand_in import StandIn

UNKNOWN = object()


class Quoter:
    def __init__(self, journal: Journal, sources: Sources, code_of: Callable[[Any], str]) -> None:
        self.journal, self.sources, self._code_of = journal, sources, code_of
        self._quoted: dict[FunctionType, str] = {}

    def suits(self, function: Any) -> TypeGuard[FunctionType]:
        """Whether a function is part of what the adapter wrote, or needs only the engine.

        Any other is traced, since it may use the whole adapter.
        """
        if type(function) is not FunctionType or not self.sources.is_adapters(function.__code__):
            return False
        outer = outer_names(function).values()
        functions = [function, *(each for each in outer if type(each) is FunctionType)]
        if any(self.sources.is_written(each.__code__) for each in functions):
            return True
        return all(type(each) is StandIn and not is_variable(each.code_) for each in outer)

    def quote(self, function: FunctionType, role: str = "") -> str:
        """Write a function's definition, and return its variable."""
        if function in self._quoted:
            return self._quoted[function]
        node = copy.deepcopy(self.sources.definition(function.__code__))
        name = node.name if isinstance(node, ast.FunctionDef) else role or "function"
        variable = self._quoted[function] = self.journal.variable(name.strip("_0123456789"))
        if isinstance(node, ast.FunctionDef):
            node.name, node.decorator_list = variable, []
        outer = outer_names(function)
        if self.sources.is_written(function.__code__):
            self._rename_locals(node, outer)
        elif isinstance(node, ast.FunctionDef) and not function.__closure__:
            self.journal.add("global", variable)
        source = ast.unparse(Resolver(self, outer).visit(node))
        source = source if isinstance(node, ast.FunctionDef) else f"{variable} = {source}"
        self.journal.line("read", source, variable)
        # The engine gets the copy, in which no stand-in is left.
        names = {each.id for each in ast.walk(ast.parse(source)) if isinstance(each, ast.Name)}
        known = sys.modules | self.sources.reals
        # Dynamo looks for a function's globals in the module that it names, so that must exist.
        home = sys.modules[f"{__name__}{variable}"] = ModuleType(f"{__name__}{variable}")
        vars(home).update({name: known[name] for name in names & known.keys()})
        exec(compile_visibly(source), vars(home))
        self.sources.reals[variable] = getattr(home, variable)
        return variable

    def expression(self, value: Any, name: str) -> ast.expr:
        code = self.quote(value, name) if self.is_helper(value) else self._code_of(value)
        return ast.parse(code, mode="eval").body

    def is_helper(self, value: Any) -> bool:
        if type(value) is not FunctionType:
            return False
        return self.sources.is_adapters(value.__code__) or value.__module__.startswith("gradspec.")

    def _rename_locals(self, function: ast.AST, outer: dict[str, Any]) -> None:
        """Give the locals of written source the journal's variables, and so the case's names."""
        classes = [node for node in ast.walk(function) if isinstance(node, ast.ClassDef)]
        members = {
            id(part)
            for node in classes
            for member in node.body
            for part in (member, *getattr(member, "targets", ()))
        }
        fields = {ast.Name: "id", ast.arg: "arg", ast.FunctionDef: "name", ast.ClassDef: "name"}
        nodes = [n for n in ast.walk(function) if type(n) in fields and id(n) not in members]
        variables: dict[str, str] = {}
        for node in nodes:
            name = getattr(node, fields[type(node)])
            is_load = isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
            if not (is_load or is_variable(name) or name in variables or name in outer):
                is_function = isinstance(node, ast.FunctionDef | ast.ClassDef)
                hint = name if is_function or name.isalpha() else ""
                variables[name] = self.journal.variable(hint.rstrip("0123456789"))
                if name in self.sources.names:
                    self.journal.add("name", variables[name], self.sources.names[name])
        for node in nodes:
            name = getattr(node, fields[type(node)])
            setattr(node, fields[type(node)], variables.get(name, name))


class Resolver(ast.NodeTransformer):
    """Rewrites one function's syntax. `given` holds the arguments, if it is being inlined."""

    def __init__(self, quoter: Quoter, outer: dict[str, Any]) -> None:
        self.quoter, self.outer = quoter, outer
        self.given: dict[str, ast.expr] = {}
        self.uses: Counter[int] = Counter()
        """How often each of the given expressions has been copied, by id."""

    def visit(self, node: Any) -> Any:
        if isinstance(node, ast.Name) and node.id in self.given:
            self.uses[id(self.given[node.id])] += 1
            return copy.deepcopy(self.given[node.id])
        if (value := self._value(node)) is not UNKNOWN:
            return self.quoter.expression(value, getattr(node, "id", ""))
        if isinstance(node, ast.Call) and self.quoter.is_helper(helper := self._value(node.func)):
            node.args = [self.visit(argument) for argument in node.args]
            node.keywords = [self.visit(keyword) for keyword in node.keywords]
            node = fold(node)
            with suppress(Unfoldable):
                return self._inlined(helper, node)
            node.func = self.visit(node.func)
            return node
        if isinstance(node, ast.arg):
            node.annotation = None
        if isinstance(node, ast.FunctionDef):
            node.returns = None
            node.body = node.body[1:] if ast.get_docstring(node) and node.body[1:] else node.body
        if isinstance(node, ast.AnnAssign) and node.value:
            node = ast.Assign([node.target], node.value, lineno=node.lineno)
        return fold(self.generic_visit(node))

    def _value(self, node: ast.AST) -> Any:
        """What an expression such as `runtime.scan` or `DTYPES["f32"]` stands for, if known."""
        match node:
            case ast.Name(name, ast.Load()):
                return self.outer.get(name, UNKNOWN)
            case ast.Attribute(owner, name) if type(module := self._value(owner)) is ModuleType:
                if self.quoter.sources.has_module(module.__name__):
                    return getattr(module, name)
            case ast.Subscript(owner, key) if type(table := self._value(owner)) is dict:
                key = self.given.get(key.id, key) if isinstance(key, ast.Name) else key
                if isinstance(key, ast.Constant):
                    return table[key.value]
        return UNKNOWN

    def _inlined(self, helper: FunctionType, call: ast.Call) -> ast.expr:
        """The helper's result as one expression, in which each computation still happens once."""
        if self.quoter.sources.is_written(helper.__code__):
            raise Unfoldable
        node = copy.deepcopy(self.quoter.sources.definition(helper.__code__))
        inner = Resolver(self.quoter, outer_names(helper))
        inner.given = bind_arguments(helper, node, call, self.quoter.expression)
        computed = list(inner.given.values())
        result = returned(node, inner.visit, inner.given, computed)
        if any(inner.uses[id(each)] != 1 for each in computed if not is_atom(each)):
            raise Unfoldable
        return result


def outer_names(function: FunctionType) -> dict[str, Any]:
    """The closure and the globals that a function uses. A name that is not set yet is UNKNOWN."""
    names: dict[str, Any] = {}
    for name in _loaded_globals(function.__code__):
        if name in function.__globals__ or not hasattr(builtins, name):
            names[name] = function.__globals__.get(name, UNKNOWN)
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        names[name] = UNKNOWN
        with suppress(ValueError):
            names[name] = cell.cell_contents
    return names


def _loaded_globals(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME") and instruction.argval[:2] != "__":
            yield instruction.argval
    for constant in filter(inspect.iscode, code.co_consts):
        yield from _loaded_globals(constant)
