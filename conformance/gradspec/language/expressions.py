"""Evaluates expressions to terms, emitting ops on the way, left to right."""

from __future__ import annotations

import ast
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from gradspec.ir.attributes import is_integer
from gradspec.ir.checks import Mismatch, require
from gradspec.ir.graph import State, Value
from gradspec.ir.signature import REQUIRED
from gradspec.ir.types import DTYPES, Type
from gradspec.language import hints
from gradspec.language.builder import SourceBuilder, check_size
from gradspec.language.calls import OP_FORMS, apply, bind
from gradspec.language.declarations import DATA_FORMS, DECLARATIONS
from gradspec.language.gradient_forms import GRADIENT_FORMS, leaf_gradient
from gradspec.language.indexing import sizes, subscript, transposed
from gradspec.language.terms import (
    ARITHMETIC,
    Helper,
    Scope,
    Term,
    Unavailable,
    arithmetic,
    checked_number,
    describe,
    is_literal,
)

FORMS = OP_FORMS | DATA_FORMS | GRADIENT_FORMS

OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.Div: "divide",
    ast.FloorDiv: "floor_divide",
    ast.Mod: "remainder",
    ast.Pow: "pow",
    ast.MatMult: "matmul",
    ast.USub: "negative",
    ast.BitAnd: "logical_and",
    ast.BitOr: "logical_or",
    ast.BitXor: "logical_xor",
    ast.Invert: "logical_not",
    ast.Eq: "equal",
    ast.NotEq: "not_equal",
    ast.Lt: "less",
    ast.LtE: "less_equal",
    ast.Gt: "greater",
    ast.GtE: "greater_equal",
}

# The arguments in which a state's name means the state itself, and is not a read.
_STATE_ARGUMENTS = {
    "assign": ("state",),
    "batch_norm": ("mean", "var"),
    "grad": ("x", "no_grad"),
    "jvp": ("x", "no_grad"),
    "append_backward": ("no_grad",),
    "minimize": ("no_grad",),
}

_INSTEAD: dict[type[ast.AST], str] = {
    ast.BoolOp: "write & or | in place of 'and' or 'or'",
    ast.Not: "write ~ in place of 'not'",
    ast.IfExp: "write an if statement, or where(...), in place of a conditional expression",
    ast.Break: "there is no 'break'; put what ends the loop in the condition of a while",
    ast.Continue: "there is no 'continue'; put the rest of the body under an if",
    ast.Lambda: "write a def in place of a lambda",
    ast.Import: "nothing is imported; ops are plain functions, as in sum(x)",
    ast.ImportFrom: "nothing is imported; ops are plain functions, as in sum(x)",
    ast.Compare: "write (a < b) & (b < c) in place of a chained comparison",
}
HEADERS = {
    "range": "for i in range(n):",
    "unroll": "for i in unroll(n):",
    "parallel_do": "with parallel_do(x, places=2) as xs:",
    "recompute": "with recompute():",
    "vmap": "with vmap(x) as row:",
    "function": "@function",
    "custom_gradient": "@custom_gradient(rule)",
}
_OF_TWO = {"max": "maximum", "min": "minimum"}


def _is_axis(term: Term, x: Term) -> bool:
    """Whether the second argument of a reduction can be meant as its axes, and not as a value."""
    rank = x.type.rank if isinstance(x, Value) else int(isinstance(x, list))
    if is_integer(term):
        return bool(-rank <= term < rank) or not isinstance(x, Value | int | float)
    return not isinstance(term, Value | float)


def not_in_language(node: ast.AST) -> Mismatch:
    return Mismatch(_INSTEAD.get(type(node), f"{type(node).__name__} is not part of the language"))


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Put the op's name in front of what its checks have to say."""
    try:
        yield
    except Mismatch as error:
        raise Mismatch(f"{name}: {error}") from None


class Evaluator(ABC):
    def __init__(self, float_dtype: str) -> None:
        self.builder = SourceBuilder(float_dtype)
        builtins: dict[str, Term] = {dtype: Type(dtype) for dtype in DTYPES}
        builtins |= {"float": Type(float_dtype), "inf": math.inf, "nan": math.nan}
        self.scope = Scope({}, parent=Scope(builtins))

    @abstractmethod
    def call_helper(self, helper: Helper, arguments: Mapping[str, Term]) -> Term:
        """Lower a call of a `def` at the current place, and give what it returns."""

    def find(self, name: str) -> Term:
        return self.scope.find(name)

    def lookup(self, name: str) -> Term:
        term = self.find(name)
        if term is REQUIRED:
            known = (other for scope in self.scope.chain() for other in scope.names)
            raise Mismatch(f"unknown name '{name}'{hints.for_name(name, known)}")
        if isinstance(term, Unavailable):
            raise Mismatch(f"'{name}' {term.cause}")
        return term

    def evaluate(self, node: ast.expr) -> Term:
        match node:
            case ast.Name(id=name):
                term = self.lookup(name)
                if isinstance(term, State):
                    return self.builder.emit("read_state", term.handle)
                return term
            case ast.Constant(value=value):
                return None if value is None else checked_number(value)
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
                return self.operator(op, self.evaluate(left), self.evaluate(right))
            case ast.Call():
                return self.call(node)
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.evaluate(operand)
            case ast.UnaryOp(unary, operand):
                return self.operator(unary, self.evaluate(operand))
            case ast.List(items) | ast.Tuple(items):
                return [self.evaluate(item) for item in items]
            case ast.Subscript(ast.Attribute(target, "shape"), index):
                return sizes(self.builder, self.reference(target), self._index(index))
            case ast.Attribute(target, "shape"):
                return sizes(self.builder, self.reference(target))
            case ast.Attribute(target, "T" | "mT" as attribute):
                return transposed(self.builder, self.evaluate(target), attribute)
            case ast.Subscript(target, index):
                return self.subscript(self.evaluate(target), index)
            case ast.Attribute(target, "grad"):
                return leaf_gradient(self.builder, self.reference(target))
            case ast.Attribute(attr=attribute):
                raise Mismatch(f"'.{attribute}' cannot be read{hints.for_attribute(attribute)}")
        raise not_in_language(node)

    def reference(self, node: ast.expr) -> Term:
        """As `evaluate`, but a state's name gives its handle."""
        if isinstance(node, ast.List | ast.Tuple):
            return [self.reference(item) for item in node.elts]
        if isinstance(node, ast.Name) and isinstance(state := self.lookup(node.id), State):
            return state.handle
        return self.evaluate(node)

    def operator(self, op: ast.AST, *operands: Term) -> Term:
        if type(op) not in OPERATORS:
            raise not_in_language(op)
        name = OPERATORS[type(op)]
        with blaming(name):
            if name in ARITHMETIC and all(map(is_literal, operands)):
                return arithmetic(name, *operands)
            return apply(self.builder, name, *operands)

    def subscript(self, target: Term, index: ast.expr) -> Term:
        indices = self.indices(index)
        if not isinstance(target, Type):
            return subscript(self.builder, target, indices)
        require(not target.shape, f"{target} already has a shape")
        for size in indices:
            is_size = size is None or (is_integer(size) and size >= 0)
            require(is_size, f"a size must be a literal from 0 up, or None, not {describe(size)}")
        shaped = Type(target.dtype, tuple(indices))
        check_size(shaped)
        return shaped

    def indices(self, index: ast.expr) -> list[Term]:
        """What stands in brackets: terms, and Python's own slices and `...`."""
        nodes = index.elts if isinstance(index, ast.Tuple) else [index]
        return [self._index(node) for node in nodes]

    def _index(self, node: ast.expr) -> Term:
        if isinstance(node, ast.Constant) and node.value is ...:
            return ...
        if not isinstance(node, ast.Slice):
            return self.evaluate(node)
        bounds = node.lower, node.upper, node.step
        return slice(*(bound and self.evaluate(bound) for bound in bounds))

    def arguments(
        self,
        name: str,
        node: ast.Call,
        parameters: Mapping[str, Term],
        states: tuple[str, ...] = (),
    ) -> dict[str, Term]:
        def argument(parameter: str | None, node: ast.expr) -> Term:
            return self.reference(node) if parameter in states else self.evaluate(node)

        names = iter(parameters)
        args = [argument(next(names, None), arg) for arg in node.args]
        keywords = {k.arg or "**": argument(k.arg, k.value) for k in node.keywords}
        with blaming(name):
            require(len(keywords) == len(node.keywords), "got a keyword twice")
            return bind(parameters, args, keywords)

    def call(self, node: ast.Call) -> Term:
        if isinstance(node.func, ast.Attribute):
            hint = hints.for_method(node.func.attr, FORMS)
            raise Mismatch(f"'.{node.func.attr}' cannot be called: ops are plain functions{hint}")
        if not isinstance(node.func, ast.Name):
            raise Mismatch("only ops and helpers can be called, by name, as in sum(x)")
        name = node.func.id
        # Values do not hide ops: `mean = mean(x)` leaves the op callable.
        if isinstance(helper := self.find(name), Helper):
            return self.call_helper(helper, self.arguments(name, node, helper.parameters))
        if name not in FORMS:
            raise Mismatch(self._why_not_callable(name))
        form, parameters = FORMS[name]
        bound = self.arguments(name, node, parameters, _STATE_ARGUMENTS.get(name, ()))
        with blaming(name):
            if name in _OF_TWO and len(node.args) > 1 and not _is_axis(bound["axis"], bound["x"]):
                raise Mismatch(f"reduces one tensor; for two values, write {_OF_TWO[name]}(a, b)")
            return form(self.builder, **bound)

    def _why_not_callable(self, name: str) -> str:
        if name in DECLARATIONS:
            return f"{name}(...) must be assigned to one name, as in x = {name}(...)"
        if name in HEADERS:
            return f"{name}(...) stands only in a header, as in '{HEADERS[name]}'"
        if isinstance(term := self.find(name), Unavailable):
            return f"'{name}' {term.cause}"
        if isinstance(term, Type):
            return f"'{name}' is a type; convert with astype(x, {name})"
        helpers = (n for s in self.scope.chain() for n, t in s.names.items() if type(t) is Helper)
        return f"unknown op '{name}'{hints.for_op(name, [*FORMS, *DECLARATIONS, *helpers])}"

    def value_of(self, name: str) -> Value:
        """The tensor or array that a name holds, for a region to yield or the program to give."""
        term = self.lookup(name)
        if is_literal(term):
            return self.builder.literal(term, inline=False)
        if not isinstance(term, Value):
            raise Mismatch(f"'{name}' is {describe(term)}, not a value")
        return term
