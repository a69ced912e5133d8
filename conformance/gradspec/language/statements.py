"""Lowers statements: assignments, flags, declarations and `unroll`."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from gradspec.errors import suggestion
from gradspec.ir.attributes import is_integer
from gradspec.ir.checks import Mismatch, require
from gradspec.ir.functions import with_named_calls
from gradspec.ir.graph import Reader, State, Value
from gradspec.ir.program import Program
from gradspec.language.builder import annotate
from gradspec.language.declarations import DECLARATIONS
from gradspec.language.expressions import blaming, not_in_language
from gradspec.language.helpers import HelperLowering
from gradspec.language.indexing import subscript, updated
from gradspec.language.liveness import Liveness
from gradspec.language.regions import Live
from gradspec.language.terms import Helper, Term, describe, is_literal

_ASSIGNABLE = "only a name, name[i, j] and name.stop_gradient can be assigned"


class Lowering(HelperLowering):
    def program(self, tree: ast.Module, outputs: tuple[str, ...], source: str) -> Program:
        builder = self.builder
        self.liveness = Liveness(tree)
        self.statements(tree.body, frozenset(outputs))
        builder.line = 0
        body = with_named_calls(builder.block.close([self._output(name) for name in outputs]))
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
            case ast.AugAssign(ast.Subscript(ast.Name() as holder, index), op, value):
                x, indices = self._updatable(holder), self.indices(index)
                part = self.operator(op, subscript(self.builder, x, indices), self.evaluate(value))
                self._update(holder, indices, part)
            case ast.AugAssign():
                raise Mismatch(_ASSIGNABLE)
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
                self.define(node)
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
            case ast.Subscript(ast.Name() as holder, index):
                self._update(holder, self.indices(index), term)
            case _:
                raise Mismatch(_ASSIGNABLE)

    def _updatable(self, holder: ast.Name) -> Term:
        term = self.lookup(holder.id)
        cause = f"'{holder.id}' is a state; update a read of it, and write that with assign"
        require(not isinstance(term, State), cause)
        return term

    def _update(self, holder: ast.Name, indices: Sequence[Term], term: Term) -> None:
        x = self._updatable(holder)
        with blaming(f"{holder.id}[...]"):
            self.assign(holder.id, updated(self.builder, x, indices, term))

    def _declare(self, name: str, kind: str, call: ast.Call) -> None:
        form, parameters = DECLARATIONS[kind]
        bound = self.arguments(kind, call, parameters)
        with blaming(kind):
            self.scope.names[name] = form(self.builder, self.scope.qualified(name), **bound)

    def _for(self, node: ast.For, live: Live) -> None:
        match node:
            case ast.For(ast.Name(index), ast.Call(ast.Name("range"), [_] | [_, _] as bounds, [])):
                self.lower_for(node, index, [self.evaluate(bound) for bound in bounds], live)
            case ast.For(ast.Name(index), ast.Call(ast.Name("unroll"), [count], [])):
                self._unroll(node, index, self.evaluate(count), live)
            case _:
                raise Mismatch(
                    "a for loop is 'for i in range(n):', 'for i in range(start, stop):' "
                    "or 'for i in unroll(n):'"
                )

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
