"""What an expression can stand for at load time, beside a `Value` and a `Type`."""

from __future__ import annotations

import ast
import math
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from gradspec import limits
from gradspec.ir.checks import Mismatch, require
from gradspec.ir.graph import Reader, State, Value
from gradspec.ir.signature import REQUIRED
from gradspec.ir.types import FLOATS, INTEGERS, Array, Type, numpy_dtype

Term: TypeAlias = Any
"""A `Value`, `Type`, `State` or `Reader`, a record below, None, a number or a list of terms."""


@dataclass(frozen=True)
class Helper:
    """A `def`, and the names of the scope that it stands in."""

    node: ast.FunctionDef
    scope: Scope
    defaults: dict[str, Term]
    op: str | None = None
    """The op that a call of it becomes. Without a decorator there is none, and it is inlined."""
    rule: Helper | None = None

    @property
    def parameters(self) -> dict[str, Term]:
        return {arg.arg: REQUIRED for arg in self.node.args.args} | self.defaults


@dataclass(frozen=True)
class Normal:
    seed: int
    scale: float

    def draw(self, shape: tuple[int, ...]) -> Array:
        return np.random.RandomState(self.seed).standard_normal(shape) * self.scale


@dataclass(frozen=True)
class Optimizer:
    learning_rate: Term
    attrs: dict[str, Any]


@dataclass(frozen=True)
class Unavailable:
    """A name that cannot be read, and why. It is an error only if something does read it."""

    cause: str
    outlasts_region: bool = True
    """Whether the cause still explains the name after the region that it arose in."""


@dataclass
class Scope:
    """The names of the program or of one helper call."""

    names: dict[str, Term]
    parent: Scope | None = None
    prefix: str = ""
    suffix: str = ""
    calls: tuple[ast.FunctionDef, ...] = ()
    """The helpers that are being inlined here, outermost first."""

    def chain(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def find(self, name: str) -> Term:
        """What the name stands for here or in an enclosing scope, or REQUIRED."""
        return next((scope.names[name] for scope in self.chain() if name in scope.names), REQUIRED)

    def qualified(self, name: str) -> str:
        """A declaration's name: `w`, `w.2` under `unroll`, `dense.0.w` in a helper's first call."""
        return f"{self.prefix}{name}{self.suffix}"


_DESCRIPTIONS: dict[type, str] = {
    Type: "a type",
    State: "a state",
    Reader: "a reader",
    Helper: "a helper",
    Normal: "an initialiser",
    Optimizer: "an optimizer",
    list: "a list",
    slice: "a slice",
    type(None): "None",
    type(...): "'...'",
}


def describe(term: Term) -> str:
    if isinstance(term, Value):
        return f"a value of type {term.type}"
    return _DESCRIPTIONS.get(type(term)) or repr(term)


def is_literal(term: Term) -> bool:
    if isinstance(term, list):
        return all(map(is_literal, term))
    return isinstance(term, int | float)


def _numbers(literal: Term) -> Iterator[int | float]:
    if isinstance(literal, list):
        for item in literal:
            yield from _numbers(item)
    else:
        yield literal


def natural_dtype(literal: Term, float_dtype: str) -> str:
    """The dtype of a literal with no tensor beside it."""
    kinds = set(map(type, _numbers(literal)))
    if kinds == {bool}:
        return "bool"
    return "i64" if kinds == {int} else float_dtype


def _regular(literal: Term, dtype: Any) -> Array:
    try:
        return np.array(literal, dtype)
    except ValueError:
        raise Mismatch("the rows of a literal differ in length, or nest too deeply") from None


def literal_array(literal: Term, dtype: str) -> Array:
    """A literal as a read-only array, if `dtype` can hold it."""
    for number in _numbers(literal):
        if isinstance(number, bool) != (dtype == "bool"):
            raise Mismatch(f"{number} cannot stand for {dtype}; convert the tensor with astype")
        if dtype in INTEGERS:
            whole = math.isfinite(number) and number == int(number)
            require(whole, f"{number} is a fraction beside {dtype}; convert the tensor with astype")
            bounds = np.iinfo(numpy_dtype(dtype))
            require(bounds.min <= number <= bounds.max, f"{number} does not fit in {dtype}")
    return _frozen(_regular(literal, np.float64 if dtype in FLOATS else np.int64), dtype)


def _frozen(array: Array, dtype: str) -> Array:
    with np.errstate(over="ignore"):
        converted = np.array(array, numpy_dtype(dtype))
    converted.setflags(write=False)
    return converted


def checked_number(number: Any) -> int | float:
    require(isinstance(number, int | float), f"{number!r} is not a real number")
    require(isinstance(number, float) or abs(number) <= 2**63, "an integer does not fit in i64")
    return number  # type: ignore[no-any-return]


def _power(base: float, exponent: float) -> Any:
    float(base) ** exponent  # Overflows at once, where the exact integer would take hours.
    return base**exponent


ARITHMETIC: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "floor_divide": operator.floordiv,
    "remainder": operator.mod,
    "pow": _power,
    "negative": operator.neg,
}


def arithmetic(name: str, *literals: Term) -> Term:
    """An operator on literals alone, which is a literal again."""
    require(not any(isinstance(n, bool) for n in _numbers(list(literals))), "needs numbers")

    def apply(*numbers: float) -> int | float:
        try:
            return checked_number(ARITHMETIC[name](*numbers))
        except (ZeroDivisionError, OverflowError):
            raise Mismatch(f"{name} of {numbers} has no finite value") from None

    if not any(isinstance(literal, list) for literal in literals):
        return apply(*literals)
    shapes = [_regular(literal, np.float64).shape for literal in literals]
    try:
        size = math.prod(np.broadcast_shapes(*shapes))
    except (ValueError, RuntimeError):
        raise Mismatch(f"literals of shapes {shapes} do not broadcast") from None
    require(size <= limits.MAX_LITERAL_ELEMENTS, f"a literal of {size:,} elements is too large")
    arrays = [np.array(literal, object) for literal in literals]
    return np.frompyfunc(apply, len(arrays), 1)(*arrays).tolist()
