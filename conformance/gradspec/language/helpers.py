"""Lowers a `def` where it is called: inline, or as the body of a `call` or a `custom_gradient`."""

from __future__ import annotations

import ast
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gradspec.ir.checks import Mismatch, require
from gradspec.ir.graph import Block, Value
from gradspec.ir.transforms import floats
from gradspec.language.call_counts import CallCounts
from gradspec.language.calls import bind
from gradspec.language.expressions import blaming
from gradspec.language.terms import Helper, Scope, Term, Unavailable, describe, is_literal
from gradspec.language.withs import WithLowering


class _Body(NamedTuple):
    block: Block
    returned: Term
    """None, a value or a list of values: the form in which the caller gets the results."""


def _listed(returned: Term) -> list[Value]:
    return returned if isinstance(returned, list) else [] if returned is None else [returned]


class HelperLowering(WithLowering):
    def __init__(self, float_dtype: str) -> None:
        super().__init__(float_dtype)
        self.call_counts = CallCounts()

    def define(self, node: ast.FunctionDef) -> None:
        args = node.args
        extras = args.vararg, args.kwarg, args.kwonlyargs, args.posonlyargs
        require(not any(extras), "a def takes plain parameters")
        names = [arg.arg for arg in args.args]
        require(len(set(names)) == len(names), "a def names a parameter twice")
        op, rule = self._decorator(node)
        defaults = [self.evaluate(default) for default in args.defaults]
        named = dict(zip(names[len(names) - len(defaults) :], defaults, strict=True))
        self.assign(node.name, Helper(node, self.scope, named, op, rule))

    def _decorator(self, node: ast.FunctionDef) -> tuple[str | None, Helper | None]:
        match node.decorator_list:
            case []:
                return None, None
            case [ast.Name("function")]:
                return "call", None
            case [ast.Call(ast.Name("custom_gradient"), [ast.Name(name)], [])]:
                rule = self.lookup(name)
                require(isinstance(rule, Helper), f"a rule must be a def, not {describe(rule)}")
                return "custom_gradient", rule
        raise Mismatch("a def takes one decorator at most: @function or @custom_gradient(rule)")

    def call_helper(self, helper: Helper, arguments: Mapping[str, Term]) -> Term:
        if helper.op is None:
            return self._inline(helper, arguments)
        builder, name = self.builder, helper.node.name
        with blaming(name):
            operands = [self._passed(term, f"'{key}'") for key, term in arguments.items()]
        args = [Value(x.type, key) for x, key in zip(operands, arguments, strict=True)]
        if helper.rule:
            body = self._body(helper.op, helper, args)
            self._check_closed(helper, body.block)
            results = [Value(value.type) for value in body.block.results]
            rule = self._rule(helper.rule, operands, results)
            builder.append(helper.op, operands, results, [body.block, rule])
        else:
            for x, arg in zip(operands, args, strict=True):
                if x in builder.lengths:
                    builder.lengths[arg] = builder.lengths[x]
            body = self._body(helper.op, helper, args)
            results = [Value(value.type) for value in body.block.results]
            self.append_keeping_sequences(helper.op, operands, results, body.block, function=name)
        return results if isinstance(body.returned, list) else next(iter(results), None)

    def _passed(self, term: Term, what: str) -> Value:
        """An argument or a result. A literal is typed as if it were bound to a name."""
        if is_literal(term):
            return self.builder.literal(term, inline=False)
        return self.builder.value(term, what)

    def _body(self, parent: str, helper: Helper, args: Sequence[Value]) -> _Body:
        arguments = dict(zip(helper.parameters, args, strict=True))
        with self.builder.region(parent, args) as block:
            returned = self._returned(helper, self._inline(helper, arguments))
        return _Body(block.close(_listed(returned)), returned)

    def _returned(self, helper: Helper, term: Term) -> Term:
        """`return 1, 2` gives two results, and `return [1, 2]` one."""
        if term is None:
            return None
        is_tuple = isinstance(getattr(helper.node.body[-1], "value", None), ast.Tuple)
        what = f"what '{helper.node.name}' returns"
        if isinstance(term, list) and (is_tuple or not is_literal(term)):
            return [self._passed(item, what) for item in term]
        return self._passed(term, what)

    def _rule(self, rule: Helper, operands: Sequence[Value], results: Sequence[Value]) -> Block:
        name, taken = rule.node.name, (*floats(results), *results, *operands)
        parameters = list(rule.parameters)
        require(
            len(parameters) - len(rule.defaults) <= len(taken) <= len(parameters),
            f"the rule '{name}' must take {len(taken)} arguments: "
            "a seed for each float result, then all results, then all arguments",
        )
        args = [Value(value.type, key) for value, key in zip(taken, parameters, strict=False)]
        with self.builder.region("custom_gradient", args) as region:
            returned = self.call_helper(rule, bind(rule.parameters, args, {}))
            block = region.close(_listed(self._returned(rule, returned)))
        self._check_closed(rule, block)
        wanted = floats(operands)
        cause = (
            f"the rule '{name}' must return {len(wanted)} gradients, one for each float argument"
        )
        require(len(block.results) == len(wanted), f"{cause}, not {len(block.results)}")
        for gradient, x in zip(block.results, wanted, strict=True):
            fits = gradient.type.join(x.type) and x.type.admits(gradient.type.shape)
            require(fits, f"the rule '{name}' gives {gradient.type} as the gradient of {x.type}")
        return block

    def _check_closed(self, helper: Helper, block: Block) -> None:
        name = helper.node.name
        for value in (*block.args, *block.results):
            cause = f"'{name}' takes or gives {value.type}, but a @custom_gradient needs tensors"
            require(value.type.kind == "tensor", cause)
        for value in floats(block.captures()):
            require(
                value in self.builder.literals and value.stop_gradient is not False,
                f"'{name}' captures '{value.name or value.type}', which would get no gradient "
                "from the rule; pass it as an argument",
            )

    def _inline(self, helper: Helper, arguments: Mapping[str, Term]) -> Term:
        """Lower a helper's body at the current place, and give what it returns."""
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
