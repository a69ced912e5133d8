"""Lowers statements: assignments, flags, declarations, `unroll` and helpers."""

from __future__ import annotations

import ast
from collections.abc import Mapping, Sequence

from gradspec.errors import suggestion
from gradspec.ir.attributes import is_integer
from gradspec.ir.checks import Mismatch, require
from gradspec.ir.graph import Reader, State, Value
from gradspec.ir.program import Program
from gradspec.language.builder import annotate
from gradspec.language.call_counts import CallCounts
from gradspec.language.declarations import DECLARATIONS
from gradspec.language.expressions import blaming, not_in_language
from gradspec.language.liveness import Liveness, is_unroll
from gradspec.language.regions import Live, RegionLowering
from gradspec.language.terms import (
    Helper,
    Scope,
    Term,
    Unavailable,
    describe,
    is_literal,
)


class Lowering(RegionLowering):
    def __init__(self, float_dtype: str) -> None:
        super().__init__(float_dtype)
        self.call_counts = CallCounts()

    def program(self, tree: ast.Module, outputs: tuple[str, ...], source: str) -> Program:
        builder = self.builder
        self.liveness = Liveness(tree)
        self.statements(tree.body, frozenset(outputs))
        builder.line = 0
        body = builder.block.close([self._output(name) for name in outputs])
        ragged = {n: builder.lengths[v] for n, v in builder.inputs.items() if v in builder.lengths}
        declared = builder.states, builder.readers, ragged
        return Program(body, builder.inputs, outputs, *declared, source, builder.float_dtype)

    def _output(self, name: str) -> Value:
        if name not in self.scope.names:
            values = (n for n, term in self.scope.names.items() if isinstance(term, Value))
            raise Mismatch(f"unknown name '{name}'{suggestion(name, values)}")
        cause = f"'{name}' is a state: check it under `state`, or fetch a read, as in a = {name}"
        require(not isinstance(self.find(name), State), cause)
        value = self.value_of(name)
        require(value.type.kind == "tensor", f"'{name}' is an array; fetch its array_stack")
        return value

    def statements(self, body: Sequence[ast.stmt], live_out: Live) -> None:
        live_after = self.liveness.after_regions(body, live_out)
        for node in body:
            self.builder.line = node.lineno
            work = self.builder.work
            self.attempt(self._statement, node, live_after.get(node, frozenset()))
            if self.builder.work == work:  # Unrolling must end even where it emits nothing.
                self.builder.spend()

    def _statement(self, node: ast.stmt, live: Live) -> None:
        match node:
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name(kind)) as call) if (
                kind in DECLARATIONS and not isinstance(self.find(kind), Helper)
            ):
                self._declare(name, kind, call)
            case ast.Assign(targets, value):
                term = self.evaluate(value)
                if is_literal(term) and all(isinstance(target, ast.Name) for target in targets):
                    term = self.builder.literal(term, inline=False)  # One value for a = b = 1.
                for target in targets:
                    self._store(target, term)
            case ast.AugAssign(ast.Name(name) as target, op, value):
                self._store(target, self.operator(op, self.evaluate(target), self.evaluate(value)))
            case ast.Expr(ast.Call() as call):
                self.call(call)
            case ast.Pass() | ast.Expr(ast.Constant(str())):
                pass
            case ast.Expr():
                raise Mismatch("an expression alone does nothing; assign it to a name")
            case ast.If():
                self.lower_if(node, live)
            case ast.While():
                self.lower_while(node, live)
            case ast.For():
                self._for(node, live)
            case ast.With():
                self.lower_with(node, live)
            case ast.FunctionDef():
                self._define(node)
            case ast.Return():
                raise Mismatch("return must be the last statement of a def, outside any region")
            case _:
                raise not_in_language(node)

    def assign(self, name: str, term: Term) -> None:
        held = self.scope.names.get(name)
        if isinstance(held, State | Reader):
            hint = f"; write it with assign({name}, ...)" if isinstance(held, State) else ""
            raise Mismatch(f"'{name}' is {describe(held)} and cannot be rebound{hint}")
        if isinstance(term, Value) and term.name is None:
            annotate(term, name=name)
        self.scope.names[name] = term

    def _store(self, target: ast.expr, term: Term) -> None:
        match target:
            case ast.Name(name):
                if is_literal(term):
                    term = self.builder.literal(term, inline=False)
                require(isinstance(term, Value), f"'{name}' cannot be bound to {describe(term)}")
                self.assign(name, term)
            case ast.Tuple(targets) | ast.List(targets):
                fits = isinstance(term, list) and len(term) == len(targets)
                given = f"{len(term)} values" if isinstance(term, list) else describe(term)
                require(fits, f"cannot unpack {given} into {len(targets)} names")
                for inner, item in zip(targets, term, strict=True):
                    self._store(inner, item)
            case ast.Attribute(ast.Name() as holder, "stop_gradient"):
                value = self.reference(holder)
                require(isinstance(term, bool), "stop_gradient must be set to True or False")
                require(isinstance(value, Value), f"cannot flag {describe(value)}")
                self.builder.flag(value, term)
            case _:
                raise Mismatch("only names and name.stop_gradient can be assigned")

    def _declare(self, name: str, kind: str, call: ast.Call) -> None:
        form, parameters = DECLARATIONS[kind]
        bound = self.arguments(kind, call, parameters)
        with blaming(kind):
            self.scope.names[name] = form(self.builder, self.scope.qualified(name), **bound)

    def _for(self, node: ast.For, live: Live) -> None:
        match node:
            case ast.For(ast.Name(index), ast.Call(ast.Name("range" | "unroll"), [count], [])):
                lower = self._unroll if is_unroll(node) else self.lower_for
                lower(node, index, self.evaluate(count), live)
            case _:
                raise Mismatch("a for loop is 'for i in range(n):' or 'for i in unroll(n):'")

    def _unroll(self, node: ast.For, index: str, count: Term, live: Live) -> None:
        require(not node.orelse, "a loop has no else")
        require(is_integer(count) and count >= 0, "unroll needs an integer literal from 0 up")
        builder, scope, suffix = self.builder, self.scope, self.scope.suffix
        between_trips = live | self.liveness.of_all(node.body).reads - {index}
        with builder.nested():
            for trip in range(count):
                work, scope.suffix = builder.work, f"{suffix}.{trip}"
                self.assign(index, trip)
                self.statements(node.body, between_trips if trip + 1 < count else live)
                # Refuse now what the remaining trips would cost, rather than after lowering them.
                builder.line = node.lineno
                builder.afford((builder.work - work) * (count - trip - 1))
        scope.suffix = suffix

    def _define(self, node: ast.FunctionDef) -> None:
        args = node.args
        extras = args.vararg, args.kwarg, args.kwonlyargs, args.posonlyargs, node.decorator_list
        require(not any(extras), "a def takes plain parameters, and no decorator")
        names = [arg.arg for arg in args.args]
        require(len(set(names)) == len(names), "a def names a parameter twice")
        defaults = [self.evaluate(default) for default in args.defaults]
        named = dict(zip(names[len(names) - len(defaults) :], defaults, strict=True))
        self.assign(node.name, Helper(node, self.scope, named))

    def inline(self, helper: Helper, arguments: Mapping[str, Term]) -> Term:
        builder, node = self.builder, helper.node
        require(node not in self.scope.calls, f"'{node.name}' calls itself; helpers cannot recurse")
        builder.afford(self.call_counts.least(helper))
        builder.spend()  # A call that emits nothing still takes time.
        # As in Python, a name that the helper assigns is its own from the start.
        unassigned = Unavailable(f"is read before '{node.name}' assigns it", outlasts_region=False)
        names: dict[str, Term] = dict.fromkeys(self.liveness.of_all(node.body).assigns, unassigned)
        prefix = f"{node.name}.{builder.calls[node.name]}."
        builder.calls[node.name] += 1
        caller, line = self.scope, builder.line
        self.scope = Scope(
            {**names, **arguments}, helper.scope, prefix, calls=(*caller.calls, node)
        )
        *body, last = node.body
        with builder.nested():
            if isinstance(last, ast.Return):
                self.statements(body, self.liveness.reads(last))
                builder.line = last.lineno
                returned = last.value and self.evaluate(last.value)
            else:
                self.statements(node.body, frozenset())
                returned = None
        self.scope, builder.line = caller, line
        return returned
