"""Carries out what an adapter does with its stand-ins, and writes each act in the journal."""

from __future__ import annotations

import inspect
import re
import string
import sys
from collections.abc import Callable, Sequence
from types import FrameType, ModuleType
from typing import Any

import numpy as np

from gradspec.recording.arguments import VAGUE_ROLES, Arguments
from gradspec.recording.journal import Journal, Kind, is_variable
from gradspec.recording.literals import is_plain
from gradspec.recording.sources import Sources
from gradspec.recording.stand_in import StandIn

WITHHOLDING = {"requires_grad": False, "stop_gradient": True}
"""The attributes by which an engine tells an adapter that a tensor has no gradient."""

CONVERSIONS = ("Ld", "cast", "convert_to_tensor", "to_dense")
"""The functions that have done nothing if they return their operand."""

QUESTIONS = ("get", "has", "in_", "is", "list")
"""How the names of functions begin that only answer."""


class Recorder:
    def __init__(self, journal: Journal, sources: Sources) -> None:
        self.journal, self.sources = journal, sources
        self.arguments = Arguments(journal, sources, self.stand_in_for)
        self._constants: dict[int, StandIn] = {}
        """What an engine's module holds under a name of its own, such as `float32`, by id."""
        self.written_frames: set[FrameType] = set()
        """The calls of the source that the adapter wrote, whose variables have names."""

    def module(self, name: str) -> StandIn:
        module = sys.modules[name]
        if "." not in name:
            for key, value in sorted(vars(module).items(), key=_sized_last):
                if not (callable(value) or is_plain(value) or isinstance(value, ModuleType | str)):
                    self._constants[id(value)] = StandIn(self, value, f"{name}.{key}")
        return StandIn(self, module, name)

    # What stand-ins report

    def apply(self, kind: Kind, form: str, function: Callable[..., Any], *operands: Any) -> Any:
        """`form` is an expression or an assignment, with `{}` for each operand."""
        codes, reals, met = self.arguments.write_all(operands)
        code = form.format(*codes)
        variable = (self.journal.line if " = " in form else self.journal.let)(kind, code)
        return self.stand_in_for(self._run(variable, function, *reals), variable, met)

    def ask(self, question: Callable[[Any], Any], subject: StandIn) -> Any:
        function = question.__name__ if question in (bool, float, int, len) else ""
        variable = self.journal.let("read", f"{function}({subject.code_})")
        answer = self._run(variable, question, subject.real_)
        self.journal.add("answered", variable)
        return answer

    def attribute(self, owner: StandIn, name: str) -> Any:
        code = f"{owner.code_}.{name}"
        if not is_variable(code.partition(".")[0]):
            real = getattr(owner.real_, name)
            return real if is_plain(real) or isinstance(real, str) else StandIn(self, real, code)
        variable = self.journal.let("read", code, hint=name)
        real = self._run(variable, getattr, owner.real_, name)
        if inspect.isroutine(real):
            return StandIn(self, real, code, owner)
        if name in WITHHOLDING and real is WITHHOLDING[name]:
            self.journal.line("guard", f"not {code}" if real else code)
        if name == "shape" and hasattr(real, "as_list"):  # It is plain data in a class of its own.
            self.journal.add("answered", variable)
            return StandIn(self, real, f"{type(real).__module__.partition('.')[0]}.{real!r}")
        if isinstance(real, dict):  # The adapter may write to it.
            return self._variable(real, variable)
        return self.stand_in_for(real, variable)

    def call(self, callee: StandIn, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        roles = [*_parameters(callee.real_, len(args)), *kwargs]
        codes, reals, met = self.arguments.write_all([*args, *kwargs.values()], roles)
        keywords = [f"{key}={code}" for key, code in zip(kwargs, codes[len(args) :], strict=True)]
        code = f"{callee.code_}({', '.join([*codes[: len(args)], *keywords])})"
        name, owner = callee.code_.rpartition(".")[2], callee.owner_
        for role, argument in zip(roles, codes, strict=True):
            if is_variable(argument) and role not in VAGUE_ROLES and len(role) > 2:
                self.journal.add("hint", argument, role)
        met += [] if owner is None else [owner]
        self._look_at_callers([callee, *met])
        converts = name == "numpy" or callee.code_.startswith("numpy.")
        is_read = converts or isinstance(owner, np.ndarray)
        variable = self.journal.let("read" if is_read else "call", code, _hint(name))
        shape = _declared_shape(owner) if name == "set_shape" else None
        named = dict(zip(kwargs, reals[len(args) :], strict=True))
        real = self._run(variable, callee.real_, *reals[: len(args)], **named)
        is_unconverted = name in CONVERSIONS and any(each.real_ is real for each in met)
        if is_unconverted or (shape is not None and shape == _declared_shape(owner)):
            self.journal.add("idle", variable)
        if type(real) in (list, tuple) and all(part in (None, []) for part in map(_plain, real)):
            return self._parts(real, variable, met)
        if is_plain(real) and args and not (converts or name.startswith(QUESTIONS)):
            return real  # It may be the status of a call that has done something.
        return self.stand_in_for(real, variable, () if converts else met)

    def as_array(self, subject: StandIn) -> Any:
        variable = self.journal.let("read", f"numpy.asarray({subject.code_})")
        return self._known_by_id(self._run(variable, np.asarray, subject.real_).view(), variable)

    def enter(self, context: StandIn) -> Any:
        variable = self.journal.variable()
        real = type(context.real_).__enter__(context.real_)
        self.journal.add("enter", self.journal.frame, context.code_, variable)
        return real if is_plain(real) else self._variable(real, variable)

    def exit(self, context: StandIn, *exception: Any) -> Any:
        self.journal.add("exit", self.journal.frame)
        return type(context.real_).__exit__(context.real_, *exception)

    def subclass(self, name: str, bases: tuple[Any, ...], members: dict[str, Any]) -> StandIn:
        own = {key: value for key, value in members.items() if not _is_implicit(key)}
        roles = [*[""] * len(bases), *own]
        codes, reals, _ = self.arguments.write_all([*bases, *own.values()], roles)
        variable = self.journal.variable(hint=name.rstrip(string.digits))
        body = [f"\n    {key} = {code}" for key, code in zip(own, codes[len(bases) :], strict=True)]
        heading = f"class {variable}({', '.join(codes[: len(bases)])}):"
        self.journal.line("read", heading + ("".join(body) or " pass"), variable)
        namespace = dict(zip(own, reals[len(bases) :], strict=True))
        return self._variable(type(reals[0])(name, tuple(reals[: len(bases)]), namespace), variable)

    # Results

    def stand_in_for(self, real: Any, variable: str, operands: Sequence[StandIn] = ()) -> Any:
        """What the adapter gets for the value of a variable. Containers and plain data are real."""
        if real is None:
            return None
        for operand in operands:
            if operand.real_ is real:  # An adapter may ask whether it `is` the operand.
                self.journal.add("same", variable, operand.code_)
                return operand
        if is_plain(real) or id(real) in self._constants:
            self.journal.add("answered", variable)
            return self._constants.get(id(real), real)
        if isinstance(real, str):
            self.journal.add("asked", variable)
            return self._known_by_id("".join(list(real)), variable)
        if type(real) in (list, tuple):
            return self._parts(real, variable, operands)
        if type(real) is dict:
            whole = self._variable(real, variable)
            return {key: whole[key] for key in real}
        return self._variable(real, variable)

    def _parts(self, real: Any, variable: str, operands: Sequence[StandIn]) -> Any:
        names = [self.journal.variable() for _ in real]
        listed = "".join(f"{name}, " for name in names)
        pattern = f"[{listed}]" if type(real) is list else f"({listed})"
        if not names:
            self.journal.line("guard", variable)
            return real
        self.journal.line("read", f"{pattern} = {variable}")
        for name, part in zip(names, real, strict=True):
            if part is None and operands and list not in map(type, real):
                self.journal.line("guard", f"{name} is not None")
        pairs = zip(real, names, strict=True)
        return type(real)(self.stand_in_for(part, name, operands) for part, name in pairs)

    def _variable(self, real: Any, variable: str) -> StandIn:
        self.sources.reals[variable] = real
        return StandIn(self, real, variable)

    def _known_by_id(self, real: Any, variable: str) -> Any:
        """For text and arrays, in place of which Python and NumPy take no stand-in."""
        self.arguments.known[id(real)] = self._variable(real, variable)
        return real

    def _run(self, variable: str, function: Callable[..., Any], /, *args: Any, **named: Any) -> Any:
        try:
            return function(*args, **named)
        except Exception as error:
            self.journal.add("raised", variable, type(error).__name__, str(error))
            raise

    # Names

    def _look_at_callers(self, operands: list[StandIn]) -> None:
        """Note what the adapter calls these objects, as in `self.executor`."""
        frame: FrameType | None = sys._getframe()
        given = set(map(id, operands))
        while frame:
            if self.sources.is_written(frame.f_code) and frame.f_locals is not frame.f_globals:
                self.written_frames.add(frame)
            elif self.sources.is_adapters(frame.f_code) and frame.f_code.co_varnames[:1] == (
                "self",
            ):
                for name, value in getattr(frame.f_locals["self"], "__dict__", {}).items():
                    if id(value) in given:
                        self.journal.add("label", value.code_, name)
            frame = frame.f_back


def _sized_last(item: tuple[str, Any]) -> tuple[bool, bool]:
    """Of the names of one object, `float32` then replaces `float` and `_FLOAT`."""
    return not item[0].startswith("_"), item[0][-1:].isdigit()


def _parameters(function: Any, count: int) -> list[str]:
    """What a function calls its first arguments, as far as it says."""
    try:
        names = list(inspect.signature(function).parameters)
    except (TypeError, ValueError):
        names = []
    return [*names, *[""] * count][:count]


def _hint(function: str) -> str:
    """A name for what a function gives: `session` for `InferenceSession`."""
    if function[:1].isupper():
        return re.sub(r".*(?=[A-Z])", "", function).lower()
    return ""


def _plain(value: Any) -> Any:
    """The value if it is plain data, which can be compared without running the engine."""
    return value if is_plain(value) else ...


def _declared_shape(tensor: StandIn | None) -> str | None:
    shape = None if tensor is None else getattr(tensor.real_, "shape", None)
    return None if shape is None or callable(shape) else repr(shape)


def _is_implicit(member: str) -> bool:
    """Whether Python put a member in a class's namespace, and not the class's author."""
    return member.startswith("__") and member not in ("__init__", "__call__")
