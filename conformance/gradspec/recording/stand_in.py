"""The object that an adapter holds in place of one of its engine's."""

from __future__ import annotations

import inspect
import operator
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Protocol

import numpy as np

from gradspec.recording.journal import Kind

# fmt: off
ARITHMETIC = {
    "add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%", "pow": "**",
    "matmul": "@", "and": "&", "or": "|", "xor": "^",
}
# fmt: on
COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
UNARY = {"neg": "-{}", "pos": "+{}", "invert": "~{}", "abs": "abs({})"}
QUESTIONS: dict[str, Callable[[Any], object]] = {
    "bool": bool,
    "float": float,
    "index": operator.index,
    "int": int,
    "len": len,
    "str": str,
}


class Listener(Protocol):
    """What a stand-in reports to."""

    def apply(self, kind: Kind, form: str, function: Callable[..., Any], *operands: Any) -> Any: ...
    def ask(self, question: Callable[[Any], Any], subject: StandIn) -> Any: ...
    def attribute(self, owner: StandIn, name: str) -> Any: ...
    def call(self, callee: StandIn, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any: ...
    def as_array(self, subject: StandIn) -> Any: ...
    def enter(self, context: StandIn) -> Any: ...
    def exit(self, context: StandIn, *exception: Any) -> Any: ...
    def subclass(self, name: str, bases: tuple[Any, ...], members: dict[str, Any]) -> Any: ...


class StandIn:
    """`code_` is the expression for `real_`: a variable, or a path such as `jax.lax.cond`.

    Its own attributes end in an underscore, so that they hide none of the engine's.
    """

    __slots__ = ("code_", "listener_", "owner_", "real_")
    listener_: Listener
    real_: Any
    code_: str
    owner_: StandIn | None
    """The object of which it is a method."""

    __array_ufunc__ = None  # NumPy then leaves `array * stand_in` to the stand-in.

    def __init__(
        self, listener: Listener, real: Any, code: str, owner: StandIn | None = None
    ) -> None:
        for name, value in zip(StandIn.__slots__, (code, listener, owner, real), strict=True):
            object.__setattr__(self, name, value)

    @property  # type: ignore[misc]
    def __class__(self) -> type:  # For `isinstance`.
        return StandIn if callable(self.real_) else type(self.real_)

    @property
    def __signature__(self) -> inspect.Signature:
        return inspect.signature(self.real_)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__array_") or name == "__wrapped__":
            raise AttributeError(name)  # Either would lead to the real object unseen.
        if name.startswith("__"):
            return getattr(self.real_, name)
        return self.listener_.attribute(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        self.listener_.apply(
            "call", f"{{}}.{name} = {{}}", lambda x, new: setattr(x, name, new), self, value
        )

    def __getitem__(self, index: Any) -> Any:
        return self.listener_.apply("read", "{}[{}]", operator.getitem, self, index)

    def __setitem__(self, index: Any, value: Any) -> None:
        self.listener_.apply("call", "{}[{}] = {}", operator.setitem, self, index, value)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self.listener_.call(self, args, kwargs)

    def __iter__(self) -> Iterator[Any]:
        if isinstance(self.real_, Mapping):
            return iter(list(self.listener_.apply("read", "list({})", list, self)))
        if hasattr(self.real_, "__getitem__") and hasattr(self.real_, "__len__"):
            return (self[position] for position in range(len(self)))
        iterator: Iterator[Any] = self.listener_.apply("call", "iter({})", iter, self)
        return iterator

    def __next__(self) -> Any:
        return self.listener_.apply("call", "next({})", next, self)

    def __contains__(self, part: Any) -> bool:
        return bool(self.listener_.ask(lambda whole: real_of(part) in whole, self))

    def __enter__(self) -> Any:
        return self.listener_.enter(self)

    def __exit__(self, *exception: Any) -> Any:
        return self.listener_.exit(self, *exception)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.asarray(self.listener_.as_array(self), dtype)

    def __hash__(self) -> int:
        # A cache of functions outlives a recording, and must not compare them across two.
        return id(self) if callable(self.real_) else hash(self.real_)

    def __repr__(self) -> str:
        return repr(self.real_)

    def __instancecheck__(self, instance: object) -> bool:
        return isinstance(real_of(instance), self.real_)

    def __mro_entries__(self, bases: tuple[Any, ...]) -> tuple[type]:
        """A class statement that has a stand-in as a base gives a stand-in for the new class."""
        listener = self.listener_

        class Subclassing(type):
            def __new__(cls, name: str, _: object, members: dict[str, Any]) -> Any:
                return listener.subclass(name, bases, members)

        return (type.__new__(Subclassing, "Base", (), {}),)


def real_of(value: Any) -> Any:
    return value.real_ if type(value) is StandIn else value


def _define_operator(name: str, form: str, function: Any, reflected: bool = False) -> None:
    def method(self: StandIn, *other: Any) -> Any:
        operands = (*other, self) if reflected else (self, *other)
        return self.listener_.apply("call", form, function, *operands)

    setattr(StandIn, f"__{name}__", method)


def _define_question(name: str, question: Callable[[Any], object]) -> None:
    setattr(StandIn, f"__{name}__", lambda self: self.listener_.ask(question, self))


for _name, _symbol in (ARITHMETIC | COMPARISONS).items():
    _form, _function = f"({{}}) {_symbol} ({{}})", getattr(operator, f"__{_name}__")
    _define_operator(_name, _form, _function)
    if _name in ARITHMETIC:
        _define_operator(f"r{_name}", _form, _function, reflected=True)
        _define_operator(f"i{_name}", f"operator.i{_name}({{}}, {{}})", vars(operator)[f"i{_name}"])
for _name, _form in UNARY.items():
    _define_operator(_name, _form, getattr(operator, _name))
for _name, _question in QUESTIONS.items():
    _define_question(_name, _question)
